package mask

import (
	"crypto/aes"
	"crypto/cipher"
	"crypto/hmac"
	"crypto/rand"
	"crypto/sha256"
	"encoding/binary"
	"hash"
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

// secret is the keys of one mask, and the shuffled tables that follow from them.
type secret struct {
	ff1Key  cipher.Block
	hmacKey [sha256.Size]byte

	mutex  sync.Mutex
	tables map[space][]uint32
}

func newSecret() *secret {
	s := &secret{tables: map[space][]uint32{}}
	var key [32]byte
	rand.Read(key[:])
	s.ff1Key, _ = aes.NewCipher(key[:]) // fails only for a key of another size
	rand.Read(s.hmacKey[:])
	return s
}

// scrambler uses a secret on one goroutine: to permute short values, and to hash long ones.
type scrambler struct {
	secret       *secret
	permutations map[space]*permutation

	hmac   hash.Hash
	stream *mathrand.ChaCha8
	// random gives numbers that depend on nothing but the secret and the last seed.
	random *mathrand.Rand

	// These are scratch space.
	sum     [sha256.Size]byte
	message []byte
}

func (s *secret) newScrambler() *scrambler {
	stream := new(mathrand.ChaCha8)
	return &scrambler{
		secret:       s,
		permutations: map[space]*permutation{},
		hmac:         hmac.New(sha256.New, s.hmacKey[:]),
		stream:       stream,
		random:       mathrand.New(stream),
	}
}

// seed starts the random numbers at a value's HMAC. Go's ChaCha8 stretches that to any length.
func (s *scrambler) seed(d domain, value []byte) {
	s.hmac.Reset()
	s.hmac.Write(binary.BigEndian.AppendUint16(s.sum[:0], uint16(d)))
	s.hmac.Write(value)
	s.hmac.Sum(s.sum[:0])
	s.stream.Seed(s.sum)
}

// hashToBytes fills out with a keyed hash of value.
func (s *scrambler) hashToBytes(out []byte, d domain, value []byte) {
	s.seed(d, value)
	_, _ = s.stream.Read(out) // it never fails
}

// hashToLetters is hashToBytes in letters and digits.
func (s *scrambler) hashToLetters(out, value []byte) {
	if len(out) > 0 {
		s.seed(ofText, value)
		s.fillWithLetters(out)
	}
}

// fillWithLetters takes eight letters from each random number.
func (s *scrambler) fillWithLetters(out []byte) {
	const alphabet = "0123456789ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz"
	var random, place uint64
	for i := range out {
		if i%8 == 0 {
			random = s.stream.Uint64()
		}
		place, random = bits.Mul64(random, uint64(len(alphabet)))
		out[i] = alphabet[place]
	}
}

// hashDigits replaces digits by a keyed hash of them, in the same radixes.
func (s *scrambler) hashDigits(digits []digit, d domain) {
	s.message = s.message[:0]
	for _, digit := range digits {
		s.message = binary.AppendUvarint(s.message, uint64(digit.radix))
		s.message = binary.AppendUvarint(s.message, uint64(digit.value))
	}
	s.seed(d, s.message)
	for i := range digits {
		digits[i].value = s.random.Uint32N(digits[i].radix)
	}
}
