package mask

import (
	"crypto/aes"
	blocks "crypto/cipher"
	"crypto/rand"
	"encoding/binary"
	"math/bits"
	mathrand "math/rand/v2"
	"sync"
)

// domain keeps the replacements of different types apart.
type domain uint16

const (
	ofBytes domain = iota
	ofText
	ofOrder
	ofTime
	ofZone
	ofInterval
	ofGUID
	ofTable
	ofNumber // plus the number of decimal places
)

// secret is a key for each use of AES, and the tables that follow from them.
type secret struct {
	forRounds, forHashes, forStreams blocks.Block
	tables                           sync.Map // a network's id to []uint16
}

func newSecret() *secret {
	newKey := func() blocks.Block {
		var key [32]byte
		rand.Read(key[:])
		block, _ := aes.NewCipher(key[:]) // fails only for a key of another size
		return block
	}
	return &secret{forRounds: newKey(), forHashes: newKey(), forStreams: newKey()}
}

// cipher uses a secret on one goroutine. After seed it is a stream of random
// numbers that depends on nothing but the secret and the seed.
type cipher struct {
	*secret
	random     *mathrand.Rand // reads the stream
	usedTables map[uint64][]uint16

	counter, block [aes.BlockSize]byte // the stream is AES in counter mode
	unread         []byte              // of block
	roundBlock     [aes.BlockSize]byte
	message        []byte
}

func (s *secret) newCipher() *cipher {
	c := &cipher{secret: s, usedTables: map[uint64][]uint16{}}
	c.random = mathrand.New(c)
	return c
}

// seed starts the stream at a keyed hash of a value: its CBC-MAC, which is sound only because the length comes first.
func (c *cipher) seed(d domain, value []byte) {
	var next [aes.BlockSize]byte
	binary.LittleEndian.PutUint16(next[:], uint16(d))
	binary.LittleEndian.PutUint32(next[2:], uint32(len(value)))
	value = value[copy(next[6:], value):]
	c.counter, c.unread = next, nil
	for {
		if c.forHashes.Encrypt(c.counter[:], c.counter[:]); len(value) == 0 {
			return
		}
		clear(next[:])
		value = value[copy(next[:], value):]
		for at := 0; at < aes.BlockSize; at += 8 {
			binary.LittleEndian.PutUint64(c.counter[at:], binary.LittleEndian.Uint64(c.counter[at:])^binary.LittleEndian.Uint64(next[at:]))
		}
	}
}

// Uint64 returns the next number of the stream.
func (c *cipher) Uint64() uint64 {
	if len(c.unread) == 0 {
		c.forStreams.Encrypt(c.block[:], c.counter[:])
		binary.LittleEndian.PutUint64(c.counter[:], binary.LittleEndian.Uint64(c.counter[:])+1)
		c.unread = c.block[:]
	}
	n := binary.LittleEndian.Uint64(c.unread)
	c.unread = c.unread[8:]
	return n
}

// hashToBytes fills out with a keyed hash of value.
func (c *cipher) hashToBytes(out []byte, d domain, value []byte) {
	var random [8]byte
	for c.seed(d, value); len(out) > 0; out = out[copy(out, random[:]):] {
		binary.LittleEndian.PutUint64(random[:], c.Uint64())
	}
}

// hashToLetters is hashToBytes in letters and digits.
func (c *cipher) hashToLetters(out, value []byte) {
	c.seed(ofText, value)
	c.fillWithLetters(out)
}

func (c *cipher) fillWithLetters(out []byte) {
	const alphabet = "0123456789ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz"
	var random, place uint64
	for i := range out {
		if i%8 == 0 {
			random = c.Uint64()
		}
		place, random = bits.Mul64(random, uint64(len(alphabet)))
		out[i] = alphabet[place]
	}
}

// hashDigits replaces digits by a keyed hash of them, in the same radixes.
func (c *cipher) hashDigits(digits []digit, d domain) {
	c.message = c.message[:0]
	for _, digit := range digits {
		c.message = binary.BigEndian.AppendUint64(c.message, uint64(digit.radix)<<32|uint64(digit.value))
	}
	c.seed(d, c.message)
	for i := range digits {
		digits[i].value = c.random.Uint32N(digits[i].radix)
	}
}
