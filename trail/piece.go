package trail

// A large value or row does not fit one record. The row's record comes first
// and the pieces follow it, each but the last with Continued set. The layout of
// a piece is not known, so pieces can be counted but not joined.

// IsPiece reports whether the record holds part of a large value or row.
func (r *Record) IsPiece() bool {
	if r.Type == LargeObject || r.Type == RecordFragment {
		return true
	}
	return r.isContinued() && !r.HasColumns()
}

// HasPieces reports whether the record is a row whose large values follow it in pieces.
func (r *Record) HasPieces() bool { return r.flags&mayHaveColumns != 0 && r.isContinuedRow() }

func (r *Record) isContinued() bool { return r.IsChange() && r.fields()[atContinued] != 0 }

// isContinuedRow tells a row with Continued set from the first piece of a row
// that is itself cut up, which has the same type: only the row's list is sound.
func (r *Record) isContinuedRow() bool {
	if r.flags&mayHaveColumns == 0 || r.Len() == 0 {
		return false
	}
	return r.isSoundIn(r.file.columnOrder)
}

// PieceCounter numbers pieces by counting their neighbours, as RecCount is not known to
// hold the number. It remembers the last large value, so that a walk in either direction stays
// linear. The zero value is ready. It belongs to one goroutine.
type PieceCounter struct {
	file        *File
	first, last int64 // the RBAs of the value's pieces at either end
	total       int   // 0 unless the file shows both ends
	at          int64 // the piece that was asked for last
	number      int   // of that piece
}

// Count returns a piece's number, from 1, and how many its value has. Both
// are 0 where some may lie in another file, or beyond damage.
func (p *PieceCounter) Count(piece *Record) (number, total int) {
	if piece.file != p.file || piece.RBA < p.first || piece.RBA > p.last {
		p.findEnds(piece)
	}
	if p.total == 0 {
		return 0, 0
	}
	var rec Record
	for p.at < piece.RBA && p.file.read(p.at, &rec) {
		p.at = rec.End().RBA
		p.number++
	}
	for p.at > piece.RBA {
		p.at = p.file.recordBefore(p.at)
		p.number--
	}
	return p.number, p.total
}

// findEnds walks from a piece to the first and to the last of its value.
func (p *PieceCounter) findEnds(piece *Record) {
	f := piece.file
	*p = PieceCounter{file: f, first: piece.RBA, last: piece.RBA, at: piece.RBA, number: 1}

	hasFirst := true
	for rec := *piece; !rec.Begins(); p.number++ {
		previous := f.recordBefore(p.first)
		hasFirst = previous != NoRBA && f.read(previous, &rec) && rec.IsChange()
		if !hasFirst || !rec.IsPiece() || !rec.isContinued() {
			break
		}
		p.first = previous
	}

	total := p.number
	for rec := *piece; rec.isContinued(); total++ {
		if !f.read(rec.End().RBA, &rec) || !rec.IsPiece() || rec.Begins() {
			return
		}
		p.last = rec.RBA
	}
	if hasFirst {
		p.total = total
	}
}
