package mask

import (
	"crypto/aes"
	blocks "crypto/cipher"
	"crypto/hmac"
	"crypto/sha256"
	"encoding/binary"
	"hash"
	"math/bits"
	"math/rand/v2"
	"sync"
)

const (
	keySize = 32
	rounds  = 10 // as in NIST's FF1, whose Feistel network this is
	// maxHalf keeps each half of the network well inside 64 bits. A value
	// that does not fit has over 2^96 others, so that a hash does not collide.
	maxHalf          = 1 << 56
	maxPermutedBytes = 14
	// maxTable is the number of values up to which a Feistel network is weak, and a table is small.
	maxTable = 1 << 16
	// likelyFixed is the number of values up to which one might by chance stay as it is.
	likelyFixed = 1 << 32
	recentBits  = 12
)

// digit is one place of a value, which can hold radix different things.
type digit struct{ value, radix uint32 }

// domain keeps the permutations of different types apart.
type domain uint16

const (
	ofBytes domain = iota
	ofText
	ofOrder
	ofTime
	ofZone
	ofInterval
	ofGUID
	ofNumber // plus the number of decimal places
)

// secret is the key, and the tables that follow from it.
type secret struct {
	block   blocks.Block
	hashKey []byte
	tables  sync.Map // tableID to []uint16
}

type tableID struct {
	size uint32
	domain
}

func newSecret(key [2 * keySize]byte) *secret {
	block, _ := aes.NewCipher(key[:keySize]) // fails only for a key of another size
	return &secret{block: block, hashKey: key[keySize:]}
}

// cipher uses a secret on one goroutine.
type cipher struct {
	*secret
	hash    hash.Hash
	stream  *rand.ChaCha8
	random  *rand.Rand // of the stream
	seen    map[tableID][]uint16
	recent  *[1 << recentBits]permuted
	in, out [aes.BlockSize]byte
	message []byte
	inRight []bool
}

func (s *secret) newCipher() cipher {
	stream := new(rand.ChaCha8)
	return cipher{
		secret: s, hash: hmac.New(sha256.New, s.hashKey), stream: stream, random: rand.New(stream),
		seen: map[tableID][]uint16{}, recent: new([1 << recentBits]permuted),
	}
}

// seed makes the stream a keyed function of a value.
func (c *cipher) seed(d domain, value []byte) {
	c.hash.Reset()
	c.hash.Write(binary.BigEndian.AppendUint16(c.in[:0], uint16(d)))
	c.hash.Write(value)
	c.message = c.hash.Sum(c.message[:0])
	c.stream.Seed([sha256.Size]byte(c.message))
}

func (c *cipher) seedWith(d domain, digits []digit) {
	c.message = c.message[:0]
	for _, digit := range digits {
		c.message = binary.BigEndian.AppendUint64(c.message, uint64(digit.radix)<<32|uint64(digit.value))
	}
	c.seed(d, c.message)
}

// bytes fills out with a keyed hash of value.
func (c *cipher) bytes(out, value []byte) {
	c.seed(ofBytes, value)
	_, _ = c.stream.Read(out) // never fails
}

// letters is bytes in letters and digits.
func (c *cipher) letters(out, value []byte) {
	c.seed(ofText, value)
	c.moreLetters(out)
}

func (c *cipher) moreLetters(out []byte) {
	const alphabet = "0123456789ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz"
	var random, place uint64
	for i := range out {
		if i%8 == 0 {
			random = c.stream.Uint64()
		}
		place, random = bits.Mul64(random, uint64(len(alphabet)))
		out[i] = alphabet[place]
	}
}

// permute replaces digits by others of the same radixes, one to one. Where not
// every result will do, the caller repeats it until one does, which is still one to one.
func (c *cipher) permute(digits []digit, d domain) {
	left, right, leftSize, rightSize := uint64(0), uint64(0), uint64(1), uint64(1)
	c.inRight = c.inRight[:0]
	for _, digit := range digits {
		half, size, inRight := &left, &leftSize, rightSize < leftSize
		if inRight {
			half, size = &right, &rightSize
		}
		overflow, grown := bits.Mul64(*size, uint64(digit.radix))
		if overflow > 0 || grown > maxHalf {
			c.hashDigits(digits, d)
			return
		}
		*half, *size, c.inRight = *half*uint64(digit.radix)+uint64(digit.value), grown, append(c.inRight, inRight)
	}
	// Most values come again soon: in the other image, or in the next row.
	in := pair{left, right, leftSize, rightSize, d}
	recent := &c.recent[(left*31+right+leftSize)*0x9e3779b97f4a7c15>>(64-recentBits)]
	if recent.in != in {
		recent.in = in
		recent.left, recent.right = (&network{c, in}).permute()
	}
	left, right = recent.left, recent.right
	for i := len(digits) - 1; i >= 0; i-- {
		half, radix := &left, uint64(digits[i].radix)
		if c.inRight[i] {
			half = &right
		}
		digits[i].value, *half = uint32(*half%radix), *half/radix
	}
}

func (c *cipher) hashDigits(digits []digit, d domain) {
	c.seedWith(d, digits)
	for i := range digits {
		digits[i].value = c.random.Uint32N(digits[i].radix)
	}
}

// table returns a random permutation that is one cycle, so that no value stays as it is.
func (c *cipher) table(id tableID) []uint16 {
	if table := c.seen[id]; table != nil {
		return table
	}
	shared, known := c.tables.Load(id)
	if !known {
		table := make([]uint16, id.size)
		c.seedWith(id.domain, []digit{{0, id.size}})
		for i := 1; i < len(table); i++ { // Sattolo's shuffle
			other := c.random.IntN(i)
			table[i], table[other] = table[other], uint16(i)
		}
		shared, _ = c.tables.LoadOrStore(id, table)
	}
	c.seen[id] = shared.([]uint16)
	return c.seen[id]
}

// pair is a value as two numbers, each below its size.
type pair struct {
	left, right, leftSize, rightSize uint64
	domain
}

type permuted struct {
	in          pair
	left, right uint64
}

// network is a Feistel network on a pair, with AES for its rounds.
type network struct {
	*cipher
	pair
}

func (n *network) permute() (left, right uint64) {
	switch huge, size := bits.Mul64(n.leftSize, n.rightSize); {
	case huge > 0 || size > likelyFixed:
		return n.encrypt(n.left, n.right)
	case size > maxTable: // the next value in a secret order, which is never the same
		left, right = n.encrypt(n.left, n.right)
		next := (left*n.rightSize + right + 1) % size
		return n.decrypt(next/n.rightSize, next%n.rightSize)
	default:
		next := uint64(n.table(tableID{uint32(size), n.domain})[n.left*n.rightSize+n.right])
		return next / n.rightSize, next % n.rightSize
	}
}

func (n *network) encrypt(left, right uint64) (uint64, uint64) {
	for i := byte(0); i < rounds; i += 2 {
		left = addBelow(left, n.round(i, right, n.leftSize), n.leftSize)
		right = addBelow(right, n.round(i+1, left, n.rightSize), n.rightSize)
	}
	return left, right
}

func (n *network) decrypt(left, right uint64) (uint64, uint64) {
	for i := byte(rounds); i > 0; i -= 2 {
		right = addBelow(right, n.rightSize-n.round(i-1, left, n.rightSize), n.rightSize)
		left = addBelow(left, n.leftSize-n.round(i-2, right, n.leftSize), n.leftSize)
	}
	return left, right
}

// round returns a keyed number below size.
func (n *network) round(i byte, half, size uint64) uint64 {
	const sizeBits = 48 // and the domain has the rest
	binary.LittleEndian.PutUint64(n.in[:], half<<8|uint64(i))
	binary.LittleEndian.PutUint64(n.in[8:], uint64(n.domain)<<sizeBits|(n.leftSize*n.rightSize+n.leftSize)%(1<<sizeBits-1))
	n.block.Encrypt(n.out[:], n.in[:])
	below, _ := bits.Mul64(binary.LittleEndian.Uint64(n.out[:]), size)
	return below
}

func addBelow(a, b, size uint64) uint64 { return min(a+b, a+b-size) }
