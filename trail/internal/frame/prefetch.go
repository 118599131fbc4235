package frame

// Prefetcher reads a byte of each cache line ahead of a walk. A record's place is known
// only from its neighbour, so the processor would otherwise wait for memory at each.
type Prefetcher struct {
	to   int64 // how far it has read for a walk forward
	from int64 // and from where, for one in reverse
	sum  byte  // keeps the compiler from dropping the loads
}

const prefetchDistance, prefetchBlock = 8 << 10, 512

// KeepAhead is for a walk forward.
func (p *Prefetcher) KeepAhead(data []byte, at int64) {
	if p.to < at+prefetchDistance {
		p.to = p.fetch(data, max(p.to, at), at+prefetchDistance)
	}
}

// KeepBehind is for a walk in reverse. It fetches a larger stretch at a time, front to back, as memory is faster in that direction.
func (p *Prefetcher) KeepBehind(data []byte, at int64) {
	const step = 8 * prefetchDistance
	if at <= p.from || at > p.from+step {
		p.from = max(at-step, 0)
		p.fetch(data, p.from, at)
	}
}

// Jump starts the fetching anew if the walk has moved far back.
func (p *Prefetcher) Jump(at int64) {
	if at+2*prefetchDistance < p.to {
		p.to = 0
	}
}

func (p *Prefetcher) fetch(data []byte, from, to int64) (end int64) {
	sum := p.sum
	for ; from < to && from+prefetchBlock <= int64(len(data)); from += prefetchBlock {
		b := (*[prefetchBlock]byte)(data[from:])
		sum ^= b[0] ^ b[64] ^ b[128] ^ b[192] ^ b[256] ^ b[320] ^ b[384] ^ b[448]
	}
	p.sum = sum
	return from
}
