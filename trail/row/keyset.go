package row

import (
	"bytes"
	"hash/maphash"
	"math/bits"
	"slices"
)

// KeySet numbers byte strings. It is a hash table with linear probing, in which a miss touches only
// one byte of each slot. With a million keys, a Go map would be several times larger and slower.
// The zero value is empty. The keys must total under 4 GB. Any number of goroutines may read the set.
type KeySet struct {
	seed    maphash.Seed
	tags    []byte   // of each slot: a part of the hash, or 0 if it is empty
	numbers []uint32 // of the key in each slot
	ends    []uint32 // by number: where the key ends in text
	text    []byte
}

// Size returns the sum of the keys' lengths.
func (s *KeySet) Size() int { return len(s.text) }

// Key returns the key with that number.
func (s *KeySet) Key(number int) []byte {
	if number == 0 {
		return s.text[:s.ends[0]]
	}
	return s.text[s.ends[number-1]:s.ends[number]]
}

// Has reports whether the set holds the key.
func (s *KeySet) Has(key []byte) bool {
	if s.tags == nil {
		return false
	}
	slot, _ := s.find(key)
	return s.tags[slot] != 0
}

// Add puts in the key if it is new, and returns its number. Keys are numbered from 0 as they come.
func (s *KeySet) Add(key []byte) int {
	if 2*len(s.ends) >= len(s.tags) {
		s.rehash(len(s.tags) + 1)
	}
	slot, tag := s.find(key)
	if s.tags[slot] == 0 {
		s.tags[slot], s.numbers[slot] = tag, uint32(len(s.ends))
		s.text = append(s.text, key...)
		s.ends = append(s.ends, uint32(len(s.text)))
	}
	return int(s.numbers[slot])
}

// Reserve makes room for n keys of that size in all.
func (s *KeySet) Reserve(n, size int) {
	s.ends, s.text = slices.Grow(s.ends, n), slices.Grow(s.text, size)
	s.rehash(2 * (len(s.ends) + n))
}

// rehash makes at least that many slots.
func (s *KeySet) rehash(slots int) {
	size := 1 << bits.Len(uint(max(slots, 64)-1))
	s.seed = maphash.MakeSeed()
	s.tags, s.numbers = make([]byte, size), make([]uint32, size)
	for number := range s.ends {
		slot, tag := s.find(s.Key(number))
		s.tags[slot], s.numbers[slot] = tag, uint32(number)
	}
}

// find returns the slot that holds the key, or the empty one where it belongs.
func (s *KeySet) find(key []byte) (slot int, tag byte) {
	hash, mask := maphash.Bytes(s.seed, key), len(s.tags)-1
	tag = max(byte(hash>>56), 1)
	for slot = int(hash) & mask; s.tags[slot] != 0; slot = (slot + 1) & mask {
		if s.tags[slot] == tag && bytes.Equal(s.Key(int(s.numbers[slot])), key) {
			break
		}
	}
	return slot, tag
}
