package mask

import (
	"encoding/binary"
	"math/bits"
)

const (
	rounds = 10 // as in NIST's FF1, whose Feistel network this is
	// maxHalf keeps each half of the network well inside 64 bits. A value
	// that does not fit has over 2^96 others, so that a hash does not collide.
	maxHalf          = 1 << 56
	maxPermutedBytes = 14
	// maxCycle is the number of values up to which a Feistel network is weak, and a table is small.
	maxCycle = 1 << 16
	// likelyFixed is the number of values up to which one might by chance stay as it is.
	likelyFixed = 1 << 32
	// maxTabled is the sum of the halves' sizes up to which the rounds are worked out in advance.
	maxTabled = 1 << 15
)

// digit is one place of a value, which can hold radix different things.
type digit struct{ value, radix uint32 }

// permute replaces digits by others of the same radixes, one to one. Where not
// every result will do, the caller repeats it until one does, which is still one to one.
func (c *cipher) permute(digits []digit, d domain) {
	// The halves grow from both ends, the smaller first.
	var left, right, overflow uint64
	n, middle := network{cipher: c, leftSize: 1, rightSize: 1, domain: d}, 0
	for end := len(digits); middle < end; {
		if n.leftSize <= n.rightSize {
			left = left*uint64(digits[middle].radix) + uint64(digits[middle].value)
			overflow, n.leftSize = bits.Mul64(n.leftSize, uint64(digits[middle].radix))
			middle++
		} else {
			end--
			right += n.rightSize * uint64(digits[end].value)
			overflow, n.rightSize = bits.Mul64(n.rightSize, uint64(digits[end].radix))
		}
		if overflow > 0 || max(n.leftSize, n.rightSize) > maxHalf {
			c.hashDigits(digits, d)
			return
		}
	}
	left, right = n.permute(left, right)
	spell(digits[:middle], left)
	spell(digits[middle:], right)
}

func spell(digits []digit, n uint64) {
	for i := len(digits) - 1; i >= 0; i-- {
		radix := uint64(digits[i].radix)
		digits[i].value, n = uint32(n%radix), n/radix
	}
}

// network permutes the pairs of a number below leftSize and one below rightSize.
type network struct {
	*cipher
	leftSize, rightSize uint64
	domain
	tweak, stride uint64
	tabled        []uint16 // the result of every round for every input, or nil
}

func (n *network) permute(left, right uint64) (uint64, uint64) {
	const sizeBits = 48 // and the domain has the rest
	huge, size := bits.Mul64(n.leftSize, n.rightSize)
	n.tweak = uint64(n.domain)<<sizeBits | (size+n.leftSize)%(1<<sizeBits-1)
	switch {
	case huge > 0 || size > likelyFixed:
		return n.encrypt(left, right)
	case size <= maxCycle:
		next := uint64(n.table((*network).newCycle)[left*n.rightSize+right])
		return next / n.rightSize, next % n.rightSize
	case n.leftSize+n.rightSize <= maxTabled:
		n.stride = max(n.leftSize, n.rightSize)
		n.tabled = n.table((*network).newRounds)
	}
	// This is the next value in a secret order, which is never the same.
	left, right = n.encrypt(left, right)
	if right = addBelow(right, 1, n.rightSize); right == 0 {
		left = addBelow(left, 1, n.leftSize)
	}
	return n.decrypt(left, right)
}

func (n *network) encrypt(left, right uint64) (uint64, uint64) {
	for i := uint64(0); i < rounds; i += 2 {
		left = addBelow(left, n.round(i, right, n.leftSize), n.leftSize)
		right = addBelow(right, n.round(i+1, left, n.rightSize), n.rightSize)
	}
	return left, right
}

func (n *network) decrypt(left, right uint64) (uint64, uint64) {
	for i := uint64(rounds); i > 0; i -= 2 {
		right = addBelow(right, n.rightSize-n.round(i-1, left, n.rightSize), n.rightSize)
		left = addBelow(left, n.leftSize-n.round(i-2, right, n.leftSize), n.leftSize)
	}
	return left, right
}

func addBelow(a, b, size uint64) uint64 { return min(a+b, a+b-size) }

// round returns a keyed number below size, which is that of the other half.
func (n *network) round(i, half, size uint64) uint64 {
	if n.tabled != nil {
		return uint64(n.tabled[i*n.stride+half])
	}
	return n.encryptHalf(i, half, size)
}

func (n *network) encryptHalf(i, half, size uint64) uint64 {
	block := n.roundBlock[:]
	binary.LittleEndian.PutUint64(block, half<<8|i)
	binary.LittleEndian.PutUint64(block[8:], n.tweak)
	n.forRounds.Encrypt(block, block)
	below, _ := bits.Mul64(binary.LittleEndian.Uint64(block), size)
	return below
}

// id tells apart the networks that are small enough to have a table.
func (n *network) id() uint64 { return uint64(n.domain)<<48 | n.leftSize<<24 | n.rightSize }

// table returns the network's one table, which all goroutines share.
func (n *network) table(build func(*network) []uint16) []uint16 {
	table := n.usedTables[n.id()]
	if table == nil {
		shared, known := n.tables.Load(n.id())
		if !known {
			shared, _ = n.tables.LoadOrStore(n.id(), build(new(*n))) // a copy, so that n stays off the heap
		}
		table = shared.([]uint16)
		n.usedTables[n.id()] = table
	}
	return table
}

// newCycle returns a random permutation that is one cycle, so that no value stays as it is.
func (n *network) newCycle() []uint16 {
	table := make([]uint16, n.leftSize*n.rightSize)
	n.seed(ofTable, binary.BigEndian.AppendUint64(nil, n.id()))
	for i := 1; i < len(table); i++ { // Sattolo's shuffle
		other := n.random.IntN(i)
		table[i], table[other] = table[other], uint16(i)
	}
	return table
}

func (n *network) newRounds() []uint16 {
	table, sizes := make([]uint16, rounds*n.stride), [...]uint64{n.leftSize, n.rightSize}
	for at := range uint64(len(table)) {
		table[at] = uint16(n.encryptHalf(at/n.stride, at%n.stride, sizes[at/n.stride%2]))
	}
	return table
}
