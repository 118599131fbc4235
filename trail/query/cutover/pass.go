package cutover

import (
	"context"
	"fmt"
	"io"
	"slices"

	"logdump/trail"
)

// pass keeps running totals from the oldest checkpoint on, and notes them at each
// checkpoint. What lies between two points is then a difference, so the number
// of readers adds nothing to the work for a record.
type pass struct {
	trail *trail.Trail
	// checkpoints has one for each reader, oldest first.
	checkpoints []*checkpoint
	// reached counts those that the walk has come to, and begun those whose first change it has seen.
	reached, begun int

	totals
	tables     []tableTotal       // by Table.ID
	last       trail.Timestamp    // of the last change
	end        trail.Position     // of the last record
	lastTx     *trail.Transaction // if it does not commit
	damages    []*trail.Damage    // the first after each checkpoint, and those of whole files
	unfinished *trail.Damage
}

type totals struct {
	records, transactions, ddl int64
	// unnamed counts the changes of no known table, DDL among them. Any reader may apply those.
	unnamed int64
}

type tableTotal struct {
	name    string
	records int64
}

type checkpoint struct {
	*Standing
	// before is the totals on reaching it, and mapped how many of those changes its reader may apply.
	before totals
	mapped int64
	first  trail.Timestamp // of its first pending change
	// onBoundary says that a record starts or ends at the checkpoint.
	onBoundary bool
}

func newPass(t *trail.Trail, readers []*Standing) *pass {
	p := &pass{trail: t}
	for _, s := range readers {
		p.checkpoints = append(p.checkpoints, &checkpoint{Standing: s})
	}
	slices.SortStableFunc(p.checkpoints, func(a, b *checkpoint) int { return t.Compare(a.Checkpoint, b.Checkpoint) })
	p.end = p.checkpoints[0].Checkpoint
	return p
}

func (p *pass) run(ctx context.Context) error {
	for _, s := range p.checkpoints {
		if err := p.checkFile(s); err != nil {
			return err
		}
	}
	if err := p.checkBoundary(ctx, p.checkpoints[0]); err != nil {
		return err
	}
	scan := trail.Scan{Trail: p.trail, From: trail.At(p.end), Need: trail.NeedOutcomes}
	if err := trail.Walk(ctx, scan, p.add); err != nil {
		return err
	}
	for p.reached < len(p.checkpoints) {
		p.reach(p.end)
	}
	for i, s := range p.checkpoints {
		if !s.onBoundary {
			if err := p.checkBoundary(ctx, s); err != nil {
				return err
			}
		}
		s.Records, s.Transactions = p.records-s.before.records, s.Transactions+p.transactions-s.before.transactions
		if s.Records > 0 {
			s.Behind = max(p.last.Time().Sub(s.first.Time()), 0)
		}
		if i >= p.begun && p.lastTx != nil && p.lastTx.Ending == trail.Unfinished {
			s.Inside = p.lastTx
		}
		if i := slices.IndexFunc(p.damages, func(d *trail.Damage) bool { return p.liesAfter(d, s.Checkpoint) }); i >= 0 {
			s.Hidden = p.damages[i]
		}
	}
	return nil
}

func (p *pass) checkFile(s *checkpoint) error {
	if _, err := p.trail.Path(s.Checkpoint.Seqno); err == nil {
		return nil
	} else if start := p.trail.Start(); p.trail.Compare(s.Checkpoint, start.Position) < 0 {
		return fmt.Errorf("the checkpoint of %s, %s, lies in a purged file: the oldest of %s is number %d", s.Name, s.Checkpoint, p.trail.Name(), start.Seqno)
	}
	return fmt.Errorf("the checkpoint of %s, %s, lies in a file that %s lacks", s.Name, s.Checkpoint, p.trail.Name())
}

// checkBoundary looks at a checkpoint that the walk does not vouch for.
func (p *pass) checkBoundary(ctx context.Context, s *checkpoint) error {
	r := p.trail.Reader(trail.WithoutProgress(ctx), trail.At(s.Checkpoint))
	defer r.Close()
	err := trail.Guard(func() error {
		_, err := r.Next()
		return err
	})
	d := trail.AsDamage(err)
	switch {
	case err == nil || err == io.EOF:
	case d == nil:
		return fmt.Errorf("the checkpoint of %s, %s: %w", s.Name, s.Checkpoint, err)
	case d.Kind == trail.InsideRecord:
		return fmt.Errorf("the checkpoint of %s, %s, is not the start of a record: it lies inside the one at RBA %d", s.Name, s.Checkpoint, d.Previous)
	case !d.OfWholeFile() && p.trail.Compare(d.Position, s.Checkpoint) < 0:
		return fmt.Errorf("the checkpoint of %s, %s, lies in damage: %w", s.Name, s.Checkpoint, d)
	}
	s.onBoundary = true
	return nil
}

func (p *pass) add(c *trail.Chunk) error {
	for i := range c.Records {
		rec := &c.Records[i]
		for p.reached < len(p.checkpoints) && p.trail.Compare(p.checkpoints[p.reached].Checkpoint, rec.Position) <= 0 {
			p.reach(rec.Position)
		}
		if p.end = rec.End(); rec.IsChange() {
			p.addChange(rec)
		}
	}
	if n := len(c.Parts); n > 0 {
		if p.lastTx = nil; c.Parts[n-1].Ending != trail.Commit {
			p.lastTx = c.Parts[n-1].Clone()
		}
	}
	if c.Damage != nil {
		p.addDamage(c.Damage)
	}
	p.unfinished = c.Unfinished
	return nil
}

// reach notes the totals at the next checkpoint. The next record starts at next.
func (p *pass) reach(next trail.Position) {
	s := p.checkpoints[p.reached]
	s.before, s.onBoundary = p.totals, s.onBoundary || s.Checkpoint == next || s.Checkpoint == p.end
	s.mapped = p.mappedBy(s)
	if p.reached++; p.reached < len(p.checkpoints) {
		return
	}
	for _, s := range p.checkpoints {
		s.Owed, s.OwedDDL = p.mappedBy(s)-s.mapped, p.ddl-s.before.ddl
	}
}

// mappedBy counts the changes so far that a reader may apply.
func (p *pass) mappedBy(s *checkpoint) int64 {
	if s.Maps == nil {
		return p.records
	}
	n := p.unnamed
	for _, table := range p.tables {
		if table.records > 0 && s.Maps(table.name) {
			n += table.records
		}
	}
	return n
}

func (p *pass) addChange(rec *trail.Record) {
	tx := rec.Transaction()
	abandoned, opens := tx.Ending == trail.Abandon, rec.Position == tx.Start
	for ; p.begun < p.reached; p.begun++ {
		s := p.checkpoints[p.begun]
		s.first = rec.Time()
		// After damage, a missing start says nothing of the checkpoint.
		if !opens || !tx.HasStart && len(p.damages) == 0 {
			s.Inside = tx.Clone()
		}
		if !opens && !abandoned {
			s.Transactions = 1
		}
	}
	if abandoned {
		return
	}
	p.records++
	if opens {
		p.transactions++
	}
	p.last = tx.LastTime
	switch {
	case p.reached == len(p.checkpoints):
	case rec.Type == trail.DDL:
		p.ddl++
		p.unnamed++
	case rec.Table == nil:
		p.unnamed++
	default:
		if id := rec.Table.ID; id >= len(p.tables) {
			p.tables = append(p.tables, make([]tableTotal, id+1-len(p.tables))...)
		}
		table := &p.tables[rec.Table.ID]
		table.name, table.records = rec.Table.Name, table.records+1
	}
}

// addDamage keeps what can change an answer, so that memory does not grow with the damage.
func (p *pass) addDamage(d *trail.Damage) {
	n := len(p.damages)
	if n == 0 || d.OfWholeFile() ||
		slices.ContainsFunc(p.checkpoints, func(s *checkpoint) bool {
			return p.liesAfter(d, s.Checkpoint) && !p.liesAfter(p.damages[n-1], s.Checkpoint)
		}) {
		p.damages = append(p.damages, d)
	}
}

// liesAfter reports whether damage may hide something at or after a position.
func (p *pass) liesAfter(d *trail.Damage, at trail.Position) bool {
	return p.trail.Compare(d.Position, at) >= 0
}

// mayLieBefore reports whether any damage may lie from one position up to another.
func (p *pass) mayLieBefore(from, to trail.Position) bool {
	return slices.ContainsFunc(p.damages, func(d *trail.Damage) bool {
		start := d.Position
		if d.OfWholeFile() {
			start.RBA = 0
		}
		return p.liesAfter(d, from) && p.trail.Compare(start, to) < 0
	})
}
