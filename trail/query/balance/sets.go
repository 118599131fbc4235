package balance

// Sets is a union-find structure over the numbers from 0 on.
type Sets struct{ parents []int }

// Find returns the number that stands for n's set.
func (s *Sets) Find(n int) int {
	for n >= len(s.parents) {
		s.parents = append(s.parents, len(s.parents))
	}
	for s.parents[n] != n {
		s.parents[n] = s.parents[s.parents[n]]
		n = s.parents[n]
	}
	return n
}

// Join merges the sets of a and b.
func (s *Sets) Join(a, b int) {
	a, b = s.Find(a), s.Find(b)
	s.parents[max(a, b)] = min(a, b)
}

// joinFirst joins n to the first number that came with the same key.
func joinFirst[K comparable](sets *Sets, firsts map[K]int, key K, n int) {
	if first, ok := firsts[key]; ok {
		sets.Join(first, n)
	} else {
		firsts[key] = n
	}
}
