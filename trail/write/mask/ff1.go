package mask

import (
	"crypto/aes"
	"crypto/cipher"
	"encoding/binary"
	"math/bits"
)

const ff1Rounds = 10

// ff1 is the format-preserving cipher FF1 of NIST Special Publication 800-38G, section 5.1,
// for one key, radix, length and tweak. The letters in the comments are the standard's.
//
// It takes a string of numerals as two numbers, those of its halves A and B. Neither may
// have over 56 bits. So only the last block of Q changes from round to round, and S lies within R.
type ff1 struct {
	aes cipher.Block
	// sizes is how many values each half has: radix^u and radix^v.
	sizes [2]uint64
	// halfBytes is b.
	halfBytes int
	// high and low are what PRF encrypts last, but for the round's number and its half.
	high, low uint64
	block     [aes.BlockSize]byte // scratch space
}

func newFF1(key cipher.Block, radix uint64, length int, tweak []byte) *ff1 {
	u := length / 2
	f := &ff1{aes: key, sizes: [2]uint64{power(radix, u), power(radix, length-u)}}
	f.halfBytes = (bits.Len64(f.sizes[1]-1) + 7) / 8

	// P, and then Q with zeros for the round's number and its half.
	message := []byte{1, 2, 1, byte(radix >> 16), byte(radix >> 8), byte(radix), 10, byte(u)}
	message = binary.BigEndian.AppendUint32(message, uint32(length))
	message = binary.BigEndian.AppendUint32(message, uint32(len(tweak)))
	message = append(message, tweak...)
	padding := (-len(tweak) - f.halfBytes - 1) & (aes.BlockSize - 1)
	message = append(message, make([]byte, padding+1+f.halfBytes)...)

	// PRF is CBC with a zero IV, so the last block is combined with the encryption of the one before.
	lastAt := len(message) - aes.BlockSize
	cipher.NewCBCEncrypter(key, make([]byte, aes.BlockSize)).CryptBlocks(message[:lastAt], message[:lastAt])
	chained, last := message[lastAt-aes.BlockSize:], message[lastAt:]
	f.high = binary.BigEndian.Uint64(chained) ^ binary.BigEndian.Uint64(last)
	f.low = binary.BigEndian.Uint64(chained[8:]) ^ binary.BigEndian.Uint64(last[8:])
	return f
}

func power(base uint64, exponent int) uint64 {
	result := uint64(1)
	for range exponent {
		result *= base
	}
	return result
}

// encrypt is Algorithm 7.
func (f *ff1) encrypt(a, b uint64) (uint64, uint64) {
	for i := range uint64(ff1Rounds) {
		size := f.sizes[i%2]
		a, b = b, reduce(a+f.round(i, b, size), size)
	}
	return a, b
}

// decrypt is Algorithm 8.
func (f *ff1) decrypt(a, b uint64) (uint64, uint64) {
	for left := uint64(ff1Rounds); left > 0; left-- {
		i := left - 1
		size := f.sizes[i%2]
		a, b = reduce(b+size-f.round(i, a, size), size), a
	}
	return a, b
}

// round returns y mod size.
func (f *ff1) round(i, half, size uint64) uint64 {
	r := f.block[:]
	binary.BigEndian.PutUint64(r, f.high)
	binary.BigEndian.PutUint64(r[8:], f.low^(i<<(8*f.halfBytes)|half))
	f.aes.Encrypt(r, r)
	if f.halfBytes <= 4 { // d is 8
		return binary.BigEndian.Uint64(r) % size
	}
	return bits.Rem64(uint64(binary.BigEndian.Uint32(r)), binary.BigEndian.Uint64(r[4:]), size) // d is 12
}

// reduce returns n mod size, for an n below twice the size.
func reduce(n, size uint64) uint64 {
	if n >= size {
		return n - size
	}
	return n
}
