package mask

import (
	"bytes"
	blocks "crypto/cipher"
	"encoding/binary"
	"math/rand/v2"
	"testing"
)

func TestTheHashIsCBCOverTheLengthAndTheValue(t *testing.T) {
	c := newSecret().newCipher()
	for length := range 60 {
		value := bytes.Repeat([]byte("abcdefg"), 9)[:length]
		message := append(binary.LittleEndian.AppendUint32([]byte{byte(ofText), 0}, uint32(length)), value...)
		message = append(message, make([]byte, -len(message)&15)...)
		blocks.NewCBCEncrypter(c.forHashes, make([]byte, 16)).CryptBlocks(message, message)
		if c.seed(ofText, value); !bytes.HasSuffix(message, c.counter[:]) {
			t.Errorf("%d bytes: got %x, want the end of %x", length, c.counter, message)
		}
	}
}

func TestEverySizeOfNetworkIsOneCycle(t *testing.T) {
	c := newSecret().newCipher()
	for _, sizes := range [][2]uint64{{9, 1}, {256, 256}, {300, 250}, {2, maxTabled + 9}} {
		n, steps := network{cipher: c, leftSize: sizes[0], rightSize: sizes[1]}, uint64(1)
		for left, right := n.permute(0, 0); left+right > 0 && steps <= sizes[0]*sizes[1]; steps++ {
			left, right = n.permute(left, right)
		}
		if steps != sizes[0]*sizes[1] {
			t.Errorf("%d: back after %d steps", sizes, steps)
		}
	}
}

func TestTabledRoundsAreThoseOfAES(t *testing.T) {
	n, random := network{cipher: newSecret().newCipher(), leftSize: 900, rightSize: 10_000}, rand.New(rand.NewPCG(1, 1))
	n.permute(0, 0)
	plain := n
	plain.tabled = nil
	for range 1000 {
		left, right := random.Uint64N(n.leftSize), random.Uint64N(n.rightSize)
		a, b := n.encrypt(left, right)
		if x, y := plain.encrypt(left, right); n.tabled == nil || a != x || b != y {
			t.Fatalf("%d, %d: got %d, %d, want %d, %d", left, right, a, b, x, y)
		}
	}
}
