package format

import (
	"cmp"
	"math"
	"math/bits"
	"strings"
	"unique"
)

// CSN is a commit sequence number, in the notation of the source database.
type CSN string

// Valid reports whether c has the shape of a CSN.
func (c CSN) Valid() bool { return ParseCSN(c).Valid() }

// Compare is ParsedCSN.Compare for two texts: c is the trail's.
func (c CSN) Compare(other CSN) (order int, ok bool) { return ParseCSN(c).Compare(ParseCSN(other)) }

// ParsedCSN is a CSN that is quick to compare, and can be a map's key. The
// zero value stands for text that is not a CSN.
type ParsedCSN struct {
	form csnForm
	n    uint128               // the number, or a part in each half
	text unique.Handle[string] // only of otherForm; as a handle, two values fit in registers
}

type csnForm uint8

const (
	notCSN        csnForm = iota
	numberForm            // 7824137832 or 0x1D25B: Oracle, Db2 z/OS, and SQL Server as one number
	sqlServerForm         // 0Xd7e:36b:1bd or 3454:875:445, kept as the one number 3454000000087500445
	dottedForm            // 6644.12345: Db2 LUW, or an SCN as GGSCI prints it
	postgresForm          // 00000000/0500B4D0
	mysqlForm             // 000007:000012041
	otherForm             // any other run of numbers, which is compared only with its like
)

// SQL Server's LSN file:block:slot, as one number, is file*lsnFile + block*lsnBlock + slot.
const (
	lsnFile  = 1e15
	lsnBlock = 1e5
)

// ParseCSN reads a CSN. It allocates nothing for the forms of the known databases.
func ParseCSN[S ~string | ~[]byte](text S) ParsedCSN {
	if n, ok := shortDecimal(text); ok {
		return ParsedCSN{form: numberForm, n: uint128{low: n}}
	}
	hasPrefix := len(text) > 2 && text[0] == '0' && lower(text[1]) == 'x'
	if hasPrefix {
		text = text[2:]
	}
	run, ok := splitCSN(text)
	if !ok {
		return ParsedCSN{}
	}
	base := uint64(10)
	if hasPrefix || run.looksHex() {
		base = 16
	}
	if known := run.knownForm(base); known.Valid() {
		return known
	}
	return ParsedCSN{form: otherForm, text: unique.Make(strings.ToLower(string(text)))}
}

// numberRun is a text of numbers with separators between them.
type numberRun[S ~string | ~[]byte] struct {
	parts     [3]S // no known form has more
	count     int
	separator byte
	isMixed   bool // the separators differ
	hasLetter bool
}

func splitCSN[S ~string | ~[]byte](text S) (run numberRun[S], ok bool) {
	start := 0
	for i := range len(text) {
		c := text[i]
		if hexDigit(c) != notHex {
			run.hasLetter = run.hasLetter || !isDigit(c)
			continue
		}
		if i == start || strings.IndexByte(csnSeparators, c) < 0 {
			return run, false
		}
		if run.count > 0 && c != run.separator {
			run.isMixed = true
		}
		run.separator = c
		run.add(text[start:i])
		start = i + 1
	}
	run.add(text[start:])
	return run, start < len(text)
}

func (r *numberRun[S]) add(part S) {
	r.parts[min(r.count, len(r.parts)-1)] = part
	r.count++
}

// looksHex is for a run that has no 0x.
func (r *numberRun[S]) looksHex() bool {
	if r.separator == '/' {
		return true
	}
	if r.count != 3 {
		return false
	}
	// SQL Server itself prints its hex parts with these widths, and no prefix.
	hasWidths := len(r.parts[0]) == 8 && len(r.parts[1]) == 8 && len(r.parts[2]) == 4
	isPadded := r.parts[0][0] == '0' || r.parts[1][0] == '0' || r.parts[2][0] == '0'
	return r.hasLetter || hasWidths && isPadded
}

// knownForm returns the zero value for a run that no known database writes.
func (r *numberRun[S]) knownForm(base uint64) ParsedCSN {
	if r.isMixed || r.count > len(r.parts) {
		return ParsedCSN{}
	}
	var numbers [3]uint128
	for i, part := range r.parts[:r.count] {
		n, ok := parseUint128(part, base)
		if !ok || r.count > 1 && n.high != 0 {
			return ParsedCSN{}
		}
		numbers[i] = n
	}
	pair := uint128{numbers[0].low, numbers[1].low}
	block, slot := numbers[1].low, numbers[2].low // of an LSN
	fitsLSN := block < lsnFile/lsnBlock && slot < lsnBlock
	switch {
	case r.count == 1:
		return ParsedCSN{form: numberForm, n: numbers[0]}
	case r.count == 2 && r.separator == '.':
		return ParsedCSN{form: dottedForm, n: pair}
	case r.count == 2 && r.separator == '/':
		return ParsedCSN{form: postgresForm, n: pair}
	case r.count == 2 && r.separator == ':':
		return ParsedCSN{form: mysqlForm, n: pair}
	case r.count == 3 && r.separator == ':' && fitsLSN:
		n, _ := numbers[0].timesPlus(lsnFile, block*lsnBlock+slot)
		return ParsedCSN{form: sqlServerForm, n: n}
	}
	return ParsedCSN{}
}

// Valid reports whether the text had the shape of a CSN.
func (c ParsedCSN) Valid() bool { return c.form != notCSN }

// Compare orders a trail's CSN against another, which may have been typed. It
// reports false when the two cannot be of one database.
//
// Only other can be an SCN as wrap.base: in a trail, that form is Db2's.
func (c ParsedCSN) Compare(other ParsedCSN) (order int, ok bool) {
	switch {
	case c.form == otherForm && other.form == otherForm:
		return compareParts(c.text.Value(), other.text.Value())
	case c.form == other.form && c.Valid(), c.mayBeLSN() && other.mayBeLSN():
		return c.n.compare(other.n), true
	case c.form == numberForm && other.form == dottedForm && other.n.high|other.n.low <= math.MaxUint32: // wrap.base, 32 bits each
		return c.n.compare(uint128{low: other.n.high<<32 | other.n.low}), true
	}
	return 0, false
}

// mayBeLSN is false for a number too small to hold the first part of an LSN.
func (c ParsedCSN) mayBeLSN() bool {
	return c.form == sqlServerForm || c.form == numberForm && c.n.compare(uint128{low: lsnFile}) >= 0
}

const csnSeparators = ":/.,-"

// compareParts orders two runs of numbers that have the same separators.
func compareParts(a, b string) (order int, ok bool) {
	for {
		i, j := strings.IndexAny(a+":", csnSeparators), strings.IndexAny(b+":", csnSeparators) // the colon ends the last part
		// With leading zeros gone, this order is the same in either base.
		x, y := strings.TrimLeft(a[:i], "0"), strings.TrimLeft(b[:j], "0")
		order = cmp.Or(order, cmp.Compare(len(x), len(y)), cmp.Compare(x, y))
		a, b = a[i:], b[j:]
		switch {
		case a == "" && b == "":
			return order, true
		case a == "" || b == "" || a[0] != b[0]:
			return 0, false
		}
		a, b = a[1:], b[1:]
	}
}

// shortDecimal is the quick way for Oracle's form.
func shortDecimal[S ~string | ~[]byte](text S) (n uint64, ok bool) {
	for i := range len(text) {
		digit := text[i] - '0'
		if digit > 9 {
			return 0, false
		}
		n = n*10 + uint64(digit)
	}
	const maxDigits = 19 // that always fit 64 bits
	return n, 0 < len(text) && len(text) <= maxDigits
}

// notHex is what hexDigit returns for any other character. It is too high for a digit in either base.
const notHex = 16

func hexDigit(c byte) uint64 {
	switch {
	case isDigit(c):
		return uint64(c - '0')
	case 'a' <= lower(c) && lower(c) <= 'f':
		return uint64(lower(c)-'a') + 10
	}
	return notHex
}

func isDigit(c byte) bool { return '0' <= c && c <= '9' }

// lower is for comparing with a letter in lower case.
func lower(c byte) byte { return c | 0x20 }

type uint128 struct{ high, low uint64 }

func parseUint128[S ~string | ~[]byte](digits S, base uint64) (n uint128, ok bool) {
	for i := range len(digits) {
		digit := hexDigit(digits[i])
		n, ok = n.timesPlus(base, digit)
		if !ok || digit >= base {
			return n, false
		}
	}
	return n, true
}

// timesPlus returns n × factor + term, and whether that fits.
func (n uint128) timesPlus(factor, term uint64) (uint128, bool) {
	over, high := bits.Mul64(n.high, factor)
	middle, low := bits.Mul64(n.low, factor)
	low, carry := bits.Add64(low, term, 0)
	high, carry = bits.Add64(high, middle, carry)
	return uint128{high, low}, over|carry == 0
}

func (n uint128) compare(other uint128) int {
	if n.high != other.high {
		return cmp.Compare(n.high, other.high)
	}
	return cmp.Compare(n.low, other.low)
}
