package txn

import (
	"context"
	"fmt"
	"sort"

	"logdump/trail"
	"logdump/trail/format"
)

const (
	// maxLate bounds the late transactions that one history remembers, and maxDepth the histories that take the rest.
	maxLate, maxDepth = 50_000, 4
	// maxLoaded is the size of history.loaded beyond which it is emptied.
	maxLoaded = 20_000
	// lookupChunk keeps a scan that will soon be stopped from reading far ahead.
	lookupChunk = 128 << 10
)

// ErrTooManyLate is why [Account.Find] cannot tell that a transaction is not there.
// In such a trail, the second copy of a late transaction may be called late too.
var ErrTooManyLate = fmt.Errorf("a trail has over %d transactions whose CSNs are in no order", maxLate*maxDepth)

// history tells the transactions that commit apart: whole, a second copy, or late.
//
// It cannot remember them all, and need not. The CSNs of the whole ones never fall, so their
// range in each chunk is enough to find the one chunk that can hold a first copy, and to read that
// again. Copies come in runs, so what was read is kept for the next. Only the late ones, which
// lie anywhere, are remembered one by one. Where those are very many they are mostly one long
// stretch, which is in order in itself. So the rest of them go into a history of their own.
type history struct {
	ctx    context.Context
	series *trail.Trail

	order     csnOrder
	highestAt trail.Position // the start of the first transaction with the highest CSN
	// unread is the highest CSN of the files that are known only by their headers.
	unread format.ParsedCSN
	// last is the CSN of the last transaction, and lastWhole the last that came in its order.
	// inRepeat says that second copies have come since that one, and have not reached it yet.
	last      format.ParsedCSN
	lastWhole Identity
	inRepeat  bool

	chunks          []chunkSpan // the CSNs of each chunk's whole transactions
	hasCurrentChunk bool        // the last of chunks is the one being read

	late      map[uint64]oneCopy // by Identity.Key
	moreLate  *history           // or nil
	depth     int                // the number of histories that this is the moreLate of
	forgotten bool               // a late one was dropped, as maxDepth was reached

	// loaded is where each transaction first starts in chunks[loadedFrom:loadedTo].
	loaded               map[uint64]oneCopy
	loadedFrom, loadedTo int
}

// oneCopy is a place where a transaction commits, and its size there.
type oneCopy struct {
	start   trail.Position
	records int64
}

func copyOf(tx *trail.Transaction) oneCopy { return oneCopy{tx.Start, tx.Records} }

type chunkSpan struct {
	Span
	mark trail.Mark
}

func newHistory(ctx context.Context, series *trail.Trail) *history {
	return &history{ctx: ctx, series: series, late: map[uint64]oneCopy{}, loaded: map[uint64]oneCopy{}}
}

func (h *history) startChunk() {
	for ; h != nil; h = h.moreLate {
		h.hasCurrentChunk = false
	}
}

func (h *history) hasForgotten() bool { return h != nil && (h.forgotten || h.moreLate.hasForgotten()) }

// needsUnread reports whether a file that was not read may hold that CSN, or a higher one.
func (h *history) needsUnread(csn format.ParsedCSN) bool {
	if !h.unread.Valid() {
		return false
	}
	order, ok := csn.Compare(h.unread)
	return ok && order <= 0
}

// add takes in the next transaction that commits, and sets its fate.
func (h *history) add(c *trail.Chunk, this oneCopy, e *Entry) error {
	highest := h.order.highest
	h.last = e.CSN
	if !h.order.goesBack(&e.Identity) {
		e.Fate = Whole
		h.lastWhole, h.inRepeat = e.Identity, false
		h.addWhole(c, e.CSN)
		if e.CSN != highest {
			h.highestAt = this.start
		}
		return nil
	}
	first, found, err := h.findBefore(&e.Identity, this.start)
	if found || err != nil {
		e.Fate, e.Other = SecondCopy, first.start
		e.IsLonger = this.records > first.records
		h.inRepeat = e.Identity != h.lastWhole
		return err
	}
	if !h.mayHold(0, e.CSN) && h.series.Start().Seqno != 0 { // its first copy may be in a purged file
		h.inRepeat = true
	}
	e.Fate, e.Other = Late, h.highestAt
	return h.addLate(c, this, e.Identity)
}

func (h *history) addLate(c *trail.Chunk, this oneCopy, id Identity) error {
	switch {
	case len(h.late) < maxLate:
		h.late[id.Key()] = this
		return nil
	case h.depth+1 == maxDepth:
		h.forgotten = true
		return nil
	case h.moreLate == nil:
		h.moreLate = newHistory(h.ctx, h.series)
		h.moreLate.depth = h.depth + 1
	}
	return h.moreLate.add(c, this, &Entry{Identity: id})
}

func (h *history) addWhole(c *trail.Chunk, csn format.ParsedCSN) {
	if h.hasCurrentChunk {
		h.chunks[len(h.chunks)-1].High = csn
		return
	}
	h.chunks = append(h.chunks, chunkSpan{Span{csn, csn}, c.Mark()})
	h.hasCurrentChunk = true
}

// findBefore is find for a copy that starts before a position. Plain find also sees the rest of the chunk being read.
func (h *history) findBefore(id *Identity, before trail.Position) (first oneCopy, found bool, err error) {
	first, found, err = h.find(id)
	return first, found && h.series.Compare(first.start, before) < 0, err
}

// find returns where a transaction first commits.
func (h *history) find(id *Identity) (first oneCopy, found bool, err error) {
	if len(h.late) > 0 { // which saves a hash
		if first, found = h.late[id.Key()]; found {
			return first, true, nil
		}
	}
	first, found, err = h.findInChunks(id)
	if found || err != nil || h.moreLate == nil {
		return first, found, err
	}
	return h.moreLate.find(id)
}

// findInChunks looks among the whole transactions. It loads the chunks that may hold the CSN, one by one.
func (h *history) findInChunks(id *Identity) (first oneCopy, found bool, err error) {
	i := h.firstChunkReaching(id.CSN)
	if !h.mayHold(i, id.CSN) {
		return first, false, nil
	}
	isFull := i > h.loadedFrom && len(h.loaded) > maxLoaded
	if i < h.loadedFrom || i > h.loadedTo || isFull {
		clear(h.loaded)
		h.loadedFrom, h.loadedTo = i, i
	}
	for {
		if first, found = h.loaded[id.Key()]; found {
			return first, true, nil
		}
		if !h.mayHold(h.loadedTo, id.CSN) {
			return first, false, nil
		}
		if err := h.loadNext(); err != nil {
			return first, false, err
		}
	}
}

// firstChunkReaching returns the index of the first chunk whose CSNs reach as high as csn.
func (h *history) firstChunkReaching(csn format.ParsedCSN) int {
	return sort.Search(len(h.chunks), func(i int) bool {
		order, ok := h.chunks[i].High.Compare(csn)
		return ok && order >= 0 // one that cannot be compared is an earlier database's
	})
}

func (h *history) mayHold(i int, csn format.ParsedCSN) bool {
	if i == len(h.chunks) {
		return false
	}
	order, ok := h.chunks[i].Low.Compare(csn)
	return ok && order <= 0
}

func (h *history) loadNext() error {
	scan := trail.Scan{Trail: h.series, Need: trail.NeedChanges, Again: []trail.Mark{h.chunks[h.loadedTo].mark}}
	h.loadedTo++
	return trail.Walk(h.ctx, scan, func(c *trail.Chunk) error {
		for i := range c.Parts {
			part := &c.Parts[i]
			if part.State() != trail.StateCommitted {
				continue
			}
			id := IdentityOf(part.Transaction)
			key := id.Key()
			if _, known := h.loaded[key]; !known {
				h.loaded[key] = copyOf(part.Transaction)
			}
		}
		return nil
	})
}

// readByHeaders takes in what lies before a position, without reading the files whose headers
// give their highest CSN. The position's file and the one before it are read in any case:
// a writer sends again from about where it stopped, so that is where the first copies lie.
func (h *history) readByHeaders(until trail.Position) error {
	var unread Span
	paths := h.series.Paths()
	from := h.startOf(paths[0]) // the start of a run of files that must be read
	for i := 0; i+1 < len(paths); i++ {
		start, next := h.startOf(paths[i]), h.startOf(paths[i+1])
		if h.series.Compare(next, trail.Position{Seqno: until.Seqno}) >= 0 {
			break
		}
		bounds, known := trail.BoundsOnDisk(paths[i])
		if !known {
			continue
		}
		unread.Include(bounds.LastCSN)
		if from != start {
			if err := h.read(from, &start); err != nil {
				return err
			}
		}
		from = next
	}
	h.unread = unread.High
	return h.read(from, &until)
}

func (h *history) startOf(path string) trail.Position {
	seqno, numbered := trail.SeqnoOf(path)
	if !numbered {
		return h.series.Start().Position
	}
	return trail.Position{Seqno: seqno}
}

// read takes in the transactions that start from one position up to another, or to the end if that is nil.
func (h *history) read(from trail.Position, until *trail.Position) error {
	defer h.startChunk()
	scan := trail.Scan{Trail: h.series, From: trail.Between(from), Need: trail.NeedChanges}
	_, err := trail.Read(h.ctx, scan, newFiller, func(c *trail.Chunk, entries *Entries) error {
		h.startChunk()
		for i := range c.Parts {
			part, e := &c.Parts[i], &(*entries)[i]
			if until != nil && h.series.Compare(part.Start, *until) >= 0 {
				return trail.ErrStop
			}
			if !part.Commits() || !e.CSN.Valid() || h.series.Compare(part.Start, from) < 0 {
				continue
			}
			if err := h.add(c, copyOf(part.Transaction), e); err != nil {
				return err
			}
		}
		return nil
	})
	return err
}
