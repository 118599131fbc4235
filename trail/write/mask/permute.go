package mask

import (
	"encoding/binary"
	"math"
	"math/bits"
)

// A short value is masked by its rank among all the values of its type and length,
// which make up its space. The rank goes through a keyed permutation of that space:
//
//   - A small space has a shuffled table, as FF1 is not safe with under a million values.
//   - A larger one uses FF1, on the smallest set of numeral strings that covers the space and has a million values.
//     A result outside the space is permuted again until it is inside. This "cycle walking" stays one to one.
//   - A space too large for our FF1 is hashed. Two of its values are too unlikely to collide.
const (
	// maxTable lets a table take 1 MB, and keeps the walks above it to four steps on average.
	maxTable = 1 << 18
	minFF1   = 1_000_000
	// maxSizeBits bounds a space, so that FF1's halves stay under 56 bits. Text of 16 ASCII characters has 106.
	maxSizeBits = 110
	// maxCycle is the size up to which a value might by chance be replaced by itself.
	// Such a space is permuted in a single cycle, where that cannot happen.
	maxCycle = 1 << 32
)

// digit is one place of a value, which can hold radix different things.
type digit struct{ value, radix uint32 }

// space is all the values of one type and length.
type space struct {
	size   uint128
	domain domain
}

// permute replaces digits by others of the same radixes, one to one. A caller that
// cannot use every result permutes again until it can, which is cycle walking too.
func (s *scrambler) permute(digits []digit, d domain) {
	rank, size := uint128{}, uint128{low: 1}
	for _, digit := range digits {
		rank = rank.mulAdd(uint64(digit.radix), uint64(digit.value))
		size = size.mulAdd(uint64(digit.radix), 0)
		if size.high >= 1<<(maxSizeBits-64) {
			s.hashDigits(digits, d)
			return
		}
	}
	rank = s.permutationOf(space{size, d}).apply(rank)
	for i := len(digits) - 1; i >= 0; i-- {
		var value uint64
		rank, value = rank.divide(uint64(digits[i].radix))
		digits[i].value = uint32(value)
	}
}

// permutation has either a table or a cipher, whose halves are of one size.
type permutation struct {
	size   uint128
	table  []uint32
	cipher *ff1
}

func (s *scrambler) permutationOf(of space) *permutation {
	const maxCached = 4096 // text that mixes alphabets has ever more spaces
	p := s.permutations[of]
	if p != nil {
		return p
	}
	p = &permutation{size: of.size}
	if of.size.atMost(maxTable) {
		p.table = s.table(of)
	} else {
		radix, length := numeralsFor(of.size)
		p.cipher = newFF1(s.secret.ff1Key, radix, length, of.tweak())
	}
	if len(s.permutations) == maxCached {
		clear(s.permutations)
	}
	s.permutations[of] = p
	return p
}

// tweak is short enough for FF1 to take one block of AES a round. Its six bytes of
// the size tell apart the spaces that are covered by the same numerals.
func (of space) tweak() []byte {
	return binary.BigEndian.AppendUint64(nil, of.size.low<<16|uint64(of.domain))
}

// numeralsFor returns a radix and an even length, such that radix^length is just over size and minFF1.
func numeralsFor(size uint128) (radix uint64, length int) {
	const maxRadix = 1 << 16 // the standard's
	values := max(size.float(), minFF1)
	for length = 2; ; length += 2 {
		// Rounding down and adding one errs on the safe side, as a float is not exact.
		radix = uint64(math.Pow(values, 1/float64(length))+0.001) + 1
		if radix <= maxRadix {
			return radix, length
		}
	}
}

// table returns the shuffled table of a space, which all goroutines share. It is a single cycle, by Sattolo's shuffle.
func (s *scrambler) table(of space) []uint32 {
	s.secret.mutex.Lock()
	defer s.secret.mutex.Unlock()
	table := s.secret.tables[of]
	if table != nil {
		return table
	}
	table = make([]uint32, of.size.low)
	s.seed(ofTable, of.tweak())
	for i := 1; i < len(table); i++ {
		other := s.random.IntN(i)
		table[i] = table[other]
		table[other] = uint32(i)
	}
	s.secret.tables[of] = table
	return table
}

func (p *permutation) apply(rank uint128) uint128 {
	if p.table != nil {
		return uint128{low: uint64(p.table[rank.low])}
	}
	half := p.cipher.sizes[1]
	join := func(a, b uint64) uint128 { return uint128{low: a}.mulAdd(half, b) }
	quotient, remainder := rank.divide(half)
	a, b := p.cipher.encrypt(quotient.low, remainder)
	if !p.size.atMost(maxCycle) {
		for !join(a, b).less(p.size) {
			a, b = p.cipher.encrypt(a, b)
		}
		return join(a, b)
	}

	// To make a single cycle, all values are put in the order of their
	// encryptions, and each is replaced by the next that is in the space.
	for {
		b = reduce(b+1, half)
		if b == 0 {
			a = reduce(a+1, half)
		}
		if next := join(p.cipher.decrypt(a, b)); next.less(p.size) {
			return next
		}
	}
}

// uint128 is the little arithmetic that ranks need. math/big would cost more than the cipher.
type uint128 struct{ high, low uint64 }

func (n uint128) mulAdd(factor, term uint64) uint128 {
	high, low := bits.Mul64(n.low, factor)
	low, carry := bits.Add64(low, term, 0)
	return uint128{n.high*factor + high + carry, low}
}

func (n uint128) divide(divisor uint64) (quotient uint128, remainder uint64) {
	if n.high > 0 {
		quotient.high, remainder = n.high/divisor, n.high%divisor
	}
	quotient.low, remainder = bits.Div64(remainder, n.low, divisor)
	return quotient, remainder
}

func (n uint128) less(other uint128) bool {
	return n.high < other.high || n.high == other.high && n.low < other.low
}

func (n uint128) atMost(limit uint64) bool { return n.high == 0 && n.low <= limit }

func (n uint128) float() float64 { return math.Ldexp(float64(n.high), 64) + float64(n.low) }
