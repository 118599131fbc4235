package mask

import (
	"crypto/aes"
	"encoding/hex"
	"math/big"
	"math/rand/v2"
	"slices"
	"strconv"
	"testing"
)

// These are the nine samples that NIST publishes for FF1.
func TestFF1GivesTheSamplesOfNIST(t *testing.T) {
	key, _ := hex.DecodeString("2B7E151628AED2A6ABF7158809CF4F3CEF4359D8D580AA4F7F036D6F04FC6A94")
	inputs := []struct {
		radix        int
		tweak, plain string
	}{{10, "", "0123456789"}, {10, "9876543210", "0123456789"}, {36, "7777pqrs777", "0123456789abcdefghi"}}
	for keySize, results := range map[int][]string{
		16: {"2433477484", "6124200773", "a9tv40mll9kdu509eum"},
		24: {"2830668132", "2496655549", "xbj3kv35jrawxv32ysr"},
		32: {"6657667009", "1001623463", "xs8a0azh2avyalyzuwd"},
	} {
		block, err := aes.NewCipher(key[:keySize])
		if err != nil {
			t.Fatal(err)
		}
		for i, in := range inputs {
			halves := func(s string) (a, b uint64) {
				a, _ = strconv.ParseUint(s[:len(s)/2], in.radix, 64)
				b, _ = strconv.ParseUint(s[len(s)/2:], in.radix, 64)
				return a, b
			}
			f := newFF1(block, uint64(in.radix), len(in.plain), []byte(in.tweak))
			plainA, plainB := halves(in.plain)
			wantA, wantB := halves(results[i])
			if a, b := f.encrypt(plainA, plainB); a != wantA || b != wantB {
				t.Errorf("%s: encrypted to %d, %d", results[i], a, b)
			}
			if a, b := f.decrypt(wantA, wantB); a != plainA || b != plainB {
				t.Errorf("%s: decrypted to %d, %d", results[i], a, b)
			}
		}
	}
}

func TestSmallSpacesAreOneCycle(t *testing.T) {
	s := newSecret().newScrambler()
	for _, radixes := range [][2]uint32{{9, 1}, {512, 512}, {513, 512}} {
		digits := []digit{{0, radixes[0]}, {0, radixes[1]}}
		size, steps := radixes[0]*radixes[1], uint32(0)
		for steps == 0 || digits[0].value+digits[1].value > 0 && steps <= size {
			s.permute(digits, ofBytes)
			steps++
		}
		if steps != size {
			t.Errorf("%d: back after %d steps", radixes, steps)
		}
	}
}

func TestTheNumeralsCoverTheSpaceWithinTheStandardsLimits(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	for range 20_000 {
		// Exact powers are where a float's rounding would show.
		size := new(big.Int).Exp(big.NewInt(2+random.Int64N(1<<random.IntN(17))), big.NewInt(1+random.Int64N(16)), nil)
		size.Add(size, big.NewInt(random.Int64N(3)-1))
		if size.BitLen() > maxSizeBits {
			continue
		}
		high, low := new(big.Int).DivMod(size, new(big.Int).Lsh(big.NewInt(1), 64), new(big.Int))
		radix, length := numeralsFor(uint128{high.Uint64(), low.Uint64()})
		covered := new(big.Int).Exp(new(big.Int).SetUint64(radix), big.NewInt(int64(length)), nil)
		if covered.Cmp(size) < 0 || covered.Cmp(big.NewInt(minFF1)) < 0 || covered.BitLen() > 112 || radix > 1<<16 {
			t.Fatalf("%d: %d numerals of radix %d", size, length, radix)
		}
	}
}

func TestLargeSpacesArePermutedWithinTheirRadixes(t *testing.T) {
	s, random := newSecret().newScrambler(), rand.New(rand.NewPCG(2, 2))
	for range 2000 {
		var digits []digit
		for range 4 + random.IntN(20) {
			radix := []uint32{95, 256, 65536}[random.IntN(3)]
			digits = append(digits, digit{radix - 1, radix})
		}
		masked, again, neighbour := slices.Clone(digits), slices.Clone(digits), slices.Clone(digits)
		neighbour[random.IntN(len(digits))].value--
		s.permute(masked, ofText)
		s.secret.newScrambler().permute(again, ofText)
		s.permute(neighbour, ofText)
		outside := slices.ContainsFunc(masked, func(d digit) bool { return d.value >= d.radix })
		if outside || slices.Equal(masked, digits) || slices.Equal(masked, neighbour) || !slices.Equal(masked, again) {
			t.Fatalf("%v gives %v and %v, and its neighbour %v", digits, masked, again, neighbour)
		}
	}
}
