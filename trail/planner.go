package trail

import (
	"context"
	"slices"

	"logdump/trail/internal/source"
)

// planner cuts files into ranges, in order. It only saves the stitcher work: a file that it
// cannot open, or one that is written later, the stitcher reads or reports by itself.
type planner struct {
	size    int64
	files   []source.Member // from the current one on
	at      int64           // in the current one
	current *source.Source
	// unpacking has the compressed files that other cores are unpacking ahead.
	unpacking map[string]*source.Source
	cores     int

	again *Trail // if set, marks are planned in place of files
	marks []Mark
	seqno int // of the last mark's file, which is the current one
}

// plan gives b the next stretch, if there is one. Its source must be released.
func (p *planner) plan(ctx context.Context, b *byteRange) {
	b.source = nil
	b.from, b.to = 0, 0
	if len(p.marks) > 0 {
		p.planMark(ctx, b)
	}
	for len(p.files) > 0 {
		if p.current == nil && !p.open(ctx, p.files) {
			p.close()
			p.files = nil // the stitcher goes on alone, one file at a time, or says why it cannot
			return
		}
		if p.current != nil && p.at < int64(len(p.current.Data)) {
			b.source, b.seqno = p.current.Hold(), p.files[0].Seqno
			b.from, b.to = p.at, min(p.at+p.size, int64(len(p.current.Data)))
			p.at = b.to
			return
		}
		p.leaveFile()
		p.files = p.files[1:]
		p.at = 0
	}
}

// open makes the first of files the current one. It is false if the scan is cancelled, or the host lacks room for the file.
func (p *planner) open(ctx context.Context, files []source.Member) bool {
	p.unpackAhead(files)
	path := files[0].Path
	var err error
	p.current, err = source.Shared.Open(ctx, path) // the stitcher reports one that cannot be read
	p.unpacking[path].Release()
	delete(p.unpacking, path)
	return ctx.Err() == nil && !source.IsRefusal(err)
}

// unpackAhead has other cores unpack the files that come next, as one compressed stream cannot be split among cores.
func (p *planner) unpackAhead(files []source.Member) {
	for _, m := range files[:min(len(files), p.cores, source.MaxCopies)] {
		if source.Suffix(m.Path) != "" && p.unpacking[m.Path] == nil {
			p.unpacking[m.Path] = source.Shared.Prepare(m.Path)
		}
	}
}

// planMark gives b the next mark's bytes. If they span files it gives those in the last, and the stitcher reads the rest.
func (p *planner) planMark(ctx context.Context, b *byteRange) {
	b.mark, p.marks = &p.marks[0], p.marks[1:]
	b.isLastMark = len(p.marks) == 0
	start, end := b.mark.start, b.mark.end
	place, err := p.again.series.Place(end.Seqno)
	if err != nil || start == end {
		return // the stitcher says why
	}
	if p.current == nil || p.seqno != end.Seqno {
		files := p.again.series.Files
		next := files[place:]
		if len(p.marks) > 0 && p.again.Compare(p.marks[0].start, start) < 0 { // the marks run backwards
			next = slices.Clone(files[max(place+1-source.MaxCopies, 0) : place+1])
			slices.Reverse(next)
		}
		p.leaveFile()
		p.open(ctx, next)
		p.seqno = end.Seqno
	}
	b.source = p.current.Hold()
	if b.source == nil {
		return
	}
	b.seqno, b.to = end.Seqno, min(end.RBA, int64(len(b.source.Data)))
	if start.Seqno == end.Seqno {
		b.from = start.RBA
	}
}

func (p *planner) close() {
	p.leaveFile()
	for _, ahead := range p.unpacking {
		ahead.Release()
	}
	clear(p.unpacking)
}

func (p *planner) leaveFile() {
	p.current.Release()
	p.current = nil
}
