package rowlife

import (
	"bytes"
	"errors"
	"slices"
	"strings"

	"logdump/trail"
	"logdump/trail/format"
	"logdump/trail/row"
)

// asked stands for the key asked for, however a definition spells it. It is too short to be any other key.
const asked = "?"

type touchKind uint8

const (
	changesRow touchKind = iota
	removesAll           // a truncate, or DDL that empties the table
	mayRemove            // DDL that may have moved rows
	piece                // of a large value of the row before
	redefines
	unreadable
)

// touch is a record that bears on the table.
type touch struct {
	trail.Change
	kind  touchKind
	shape *shape
	why   error // it is unreadable
	// The old key is the bytes from start to middle, and the new one those up to end.
	start, middle, end int
}

// touches is what a chunk holds.
type touches struct {
	all      []touch
	spelling []byte

	// These are all that the first pass needs.
	shapes                                       []*shape
	matters, moves, movesIn, hasRows, endsInOurs bool
}

// keys returns a change's key before and after, nil where there is no such row.
func (f *touches) keys(t *touch) (old, now []byte) {
	if t.start < t.middle {
		old = f.spelling[t.start:t.middle]
	}
	if t.middle < t.end {
		now = f.spelling[t.middle:t.end]
	}
	return old, now
}

type worker struct {
	*Search
	reader *row.KeyReader
	// shapes has nil for other tables.
	shapes trail.TableCache[*shape]
	found  *touches
}

var (
	errLostName  = errors.New("the definition that names its table is lost")
	errNoDecoder = errors.New("its key is in a character set that cannot be decoded; see CHARSET")
)

func (s *Search) newWorker() trail.Work[touches] {
	w := &worker{Search: s, reader: row.NewKeyReader(s.Decoding)}
	return func(c *trail.Chunk, found *touches) error {
		*found, w.found = touches{all: found.all[:0], spelling: found.spelling[:0], shapes: found.shapes[:0]}, found
		for i := range c.Records {
			rec := &c.Records[i]
			var sh *shape
			if rec.Table != nil && rec.Type != trail.DDL {
				if sh = w.shapeOf(rec); sh == nil {
					continue
				}
			}
			change := rec.Change()
			switch {
			case rec.Type == trail.Metadata && sh != nil:
				w.add(touch{Change: change, kind: redefines, shape: sh})
			case !rec.IsChange() || rec.Transaction().Ending == trail.Abandon:
			case change.Record != rec && !change.Outside(): // the second half of an update
			case sh != nil:
				w.readChange(change, sh)
			case rec.Type == trail.DDL:
				w.readDDL(change)
			case rec.LostName():
				w.add(touch{Change: change, kind: unreadable, why: errLostName})
			}
		}
		return nil
	}
}

func (w *worker) shapeOf(rec *trail.Record) *shape {
	sh, known := w.shapes.Get(rec.Table)
	if known && sh == nil || !known && !w.Match(rec.Table.Name) {
		if !known {
			w.shapes.Put(rec.Table, nil)
		}
		return nil
	}
	if schema, err := w.reader.Schema(rec); !known || schema != sh.schema {
		sh = w.newShape(rec.Table.Name, schema, err)
		w.shapes.Put(rec.Table, sh)
	}
	if shapes := w.found.shapes; len(shapes) == 0 || shapes[len(shapes)-1] != sh {
		w.found.shapes = append(shapes, sh)
	}
	return sh
}

func (w *worker) add(t touch) {
	w.found.matters = w.found.matters || t.kind != changesRow && t.kind != piece
	if w.Table != "" {
		w.found.all = append(w.found.all, t)
	}
}

func (w *worker) readChange(change trail.Change, sh *shape) {
	t := touch{Change: change, shape: sh}
	switch {
	case change.Type == trail.Truncate:
		t.kind = removesAll
	case change.IsPiece():
		t.kind = piece
	case sh.misfit != nil:
		t.kind, t.why = unreadable, sh.misfit
	default:
		if t.why = w.readKeys(&t); t.why != nil {
			t.kind = unreadable
		}
	}
	w.add(t)
}

func (w *worker) readKeys(t *touch) error {
	old, now, err := w.reader.Read(t.Change)
	if err != nil {
		return err
	} else if w.reader.Change.NoDecoder != "" {
		return errNoDecoder
	}
	f := w.found
	t.start = len(f.spelling)
	was := f.spell(t.shape, old)
	t.middle = len(f.spelling)
	is := f.spell(t.shape, now)
	t.end = len(f.spelling)
	f.hasRows, f.endsInOurs, f.matters = true, was || is, f.matters || was || is
	if was != is && old != nil && now != nil {
		f.moves, f.movesIn = true, f.movesIn || is
	}
	return nil
}

// spell adds a key, and reports whether it is the one asked for.
func (f *touches) spell(sh *shape, key row.Row) bool {
	start := len(f.spelling)
	if f.spelling = sh.schema.AppendKey(f.spelling, key); !bytes.Equal(f.spelling[start:], sh.spelt) {
		return false
	}
	f.spelling = append(f.spelling[:start], asked...)
	return true
}

// readDDL takes the statements that remove rows with no record for each.
func (w *worker) readDDL(change trail.Change) {
	if w.Table == "" {
		w.found.matters = true
		return
	}
	tags, _ := change.DDL() // with no tags it names no table
	if kind := string(tags.Get(format.TagObjectType)); tags.Object() != trail.WithoutCatalog(w.Table) || kind != "" && !strings.EqualFold(kind, "TABLE") {
		return
	}
	words := strings.Fields(strings.ToUpper(string(tags.Get(format.TagOperation)) + " " + string(tags.Get(format.TagStatement))))
	has := func(wanted ...string) bool {
		return slices.ContainsFunc(words, func(word string) bool { return slices.Contains(wanted, word) })
	}
	empties := len(words) > 0 && (words[0] == "TRUNCATE" || words[0] == "DROP")
	switch inPart := has("PARTITION", "SUBPARTITION", "PARTITIONS", "SUBPARTITIONS"); {
	case empties && !inPart && !w.twin:
		w.add(touch{Change: change, kind: removesAll})
	case empties, inPart && has("TRUNCATE", "DROP", "EXCHANGE", "DETACH", "SWITCH"), has("FLASHBACK"), has("RENAME") && !has("COLUMN", "CONSTRAINT") && !inPart:
		w.add(touch{Change: change, kind: mayRemove})
	}
}
