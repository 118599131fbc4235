package row

import "encoding/binary"

// The tests here look at eight bytes at once, as the lanes of one word. Subtracting c*ones from a word sets the
// top bit of a lane that is below c, so x^(c*ones) - ones sets it in a lane that equals c. The tests read
// blocks of 16 bytes whatever the text's length, and mask out the rest: the processor would mispredict the end of a loop
// over bytes for nearly every value. They return false for text whose slice lacks the capacity for its last block.
const ones, tops = 0x0101010101010101, 0x8080808080808080

const block = 16

// firstTops has, for each n, the top bits of the first n bytes of a block.
var firstTops = func() (masks [block + 1][2]uint64) {
	for n := range block {
		masks[n+1] = masks[n]
		masks[n+1][n/8] |= 0x80 << (n % 8 * 8)
	}
	return masks
}()

// readBlock returns the first block of b as two words, and for each a mask of the bytes that lie within len(b).
func readBlock(b []byte) (x, y uint64, mask *[2]uint64) {
	words := (*[block]byte)(b[:block])
	return binary.LittleEndian.Uint64(words[:8]), binary.LittleEndian.Uint64(words[8:]), &firstTops[min(uint(len(b)), block)]
}

// isBare reports whether text is printable ASCII with no quote or backslash.
func isBare(b []byte) bool {
	for ; cap(b) > block; b = b[block:] {
		x, y, mask := readBlock(b)
		if notBare(x)&mask[0]|notBare(y)&mask[1] != 0 {
			return false
		}
		if len(b) <= block {
			return true
		}
	}
	return false
}

// notBare sets the top bit of each lane that is, in the order of the terms: beyond ASCII, a control character, DEL,
// a quote, a backslash. An OR with 5 turns " into ', so one term finds both. It also marks # and &, which does no harm.
func notBare(x uint64) uint64 {
	return x | (x - ' '*ones) | (x + ones) | ((x | 5*ones) ^ '\''*ones - ones) | (x ^ '\\'*ones - ones)
}

func isASCIIWithoutNUL(b []byte) bool {
	var marks uint64
	for ; cap(b) > block; b = b[block:] {
		x, y, mask := readBlock(b)
		marks |= (x|(x-ones))&mask[0] | (y|(y-ones))&mask[1]
		if len(b) <= block {
			return marks == 0
		}
	}
	return false
}
