package rowlife

import (
	"bytes"
	"errors"
	"slices"
	"strings"

	"logdump/trail"
	"logdump/trail/format"
	"logdump/trail/row"
	"logdump/trail/tablename"
)

// asked stands for the key asked for, however a definition encodes it. It is too short to be any other key.
const asked = "?"

type mentionKind uint8

const (
	changesRow mentionKind = iota
	removesAll             // a truncate, or DDL that empties the table
	mayRemove              // DDL that may have moved rows
	piece                  // of a large value of the row before
	redefines
	unreadable
)

// mention is a record that concerns the table.
type mention struct {
	trail.Change
	kind     mentionKind
	tableKey *tableKey
	why      error // it is unreadable
	// The old key is the bytes from start to middle, and the new one those up to end.
	start, middle, end int
	// These say that several rows may have the old key, and the new one.
	oldHasTwins, newHasTwins bool
}

// mentions is what a chunk holds.
type mentions struct {
	all      []mention
	keyBytes []byte

	// These are all that the first pass needs.
	tableKeys  []*tableKey
	otherZones zoneKeys
	// hasRows says that some row of the table changes, hasOurs the one asked for, and endsInOurs that this comes last.
	hasRows, hasOurs, endsInOurs bool
	// moves says that an update gives the key or takes it away, and movesIn the former.
	moves, movesIn bool
	matters        bool // as in chunkNote
}

// keys returns a change's key before and after, nil where there is no such row.
func (f *mentions) keys(t *mention) (old, now []byte) {
	if t.start < t.middle {
		old = f.keyBytes[t.start:t.middle]
	}
	if t.middle < t.end {
		now = f.keyBytes[t.middle:t.end]
	}
	return old, now
}

type worker struct {
	*Search
	reader *row.KeyReader
	// tableKeys has nil for other tables.
	tableKeys trail.TableCache[*tableKey]
	found     *mentions
}

var (
	errLostName  = errors.New("the definition that names its table is lost")
	errNoDecoder = errors.New("its key is in a character set that cannot be decoded; see CHARSET")
)

func (s *Search) newWorker() trail.Work[mentions] {
	w := &worker{Search: s, reader: row.NewKeyReader(s.Decoding)}
	return func(c *trail.Chunk, found *mentions) error {
		*found, w.found = mentions{all: found.all[:0], keyBytes: found.keyBytes[:0], tableKeys: found.tableKeys[:0]}, found
		for i := range c.Records {
			rec := &c.Records[i]
			var k *tableKey
			if rec.Table != nil && rec.Type != trail.DDL {
				if k = w.keyOf(rec); k == nil {
					continue
				}
			}
			change := rec.Change()
			switch {
			case rec.Type == trail.Metadata && k != nil:
				w.add(mention{Change: change, kind: redefines, tableKey: k})
			case !rec.IsChange() || rec.Transaction().Ending == trail.Abandon:
			case change.Record != rec && !change.Outside(): // the second half of an update
			case k != nil:
				w.readChange(change, k)
			case rec.Type == trail.DDL:
				w.readDDL(change)
			case rec.LostName():
				w.add(mention{Change: change, kind: unreadable, why: errLostName})
			}
		}
		return nil
	}
}

func (w *worker) keyOf(rec *trail.Record) *tableKey {
	k, known := w.tableKeys.Get(rec.Table)
	if known && k == nil || !known && !w.Match(rec.Table.Name) {
		if !known {
			w.tableKeys.Put(rec.Table, nil)
		}
		return nil
	}
	if schema, err := w.reader.Schema(rec); !known || schema != k.schema {
		k = w.newTableKey(rec.Table.Name, schema, err)
		w.tableKeys.Put(rec.Table, k)
	}
	if tableKeys := w.found.tableKeys; len(tableKeys) == 0 || tableKeys[len(tableKeys)-1] != k {
		w.found.tableKeys = append(tableKeys, k)
	}
	return k
}

func (w *worker) add(t mention) {
	w.found.matters = w.found.matters || t.kind != changesRow && t.kind != piece && t.kind != redefines
	if w.Table != "" {
		w.found.all = append(w.found.all, t)
	}
}

func (w *worker) readChange(change trail.Change, k *tableKey) {
	t := mention{Change: change, tableKey: k}
	switch {
	case change.Type == trail.Truncate:
		t.kind = removesAll
	case change.IsPiece():
		t.kind = piece
	case k.misfit != nil:
		t.kind, t.why = unreadable, k.misfit
	default:
		if t.why = w.readKeys(&t); t.why != nil {
			t.kind = unreadable
		}
	}
	w.add(t)
}

func (w *worker) readKeys(t *mention) error {
	old, now, err := w.reader.Read(t.Change)
	if err != nil {
		return err
	} else if w.reader.Change.NoDecoder != "" {
		return errNoDecoder
	}
	f := w.found
	t.start = len(f.keyBytes)
	was := f.addKey(t.tableKey, old)
	t.middle = len(f.keyBytes)
	is := f.addKey(t.tableKey, now)
	t.end = len(f.keyBytes)
	if w.Table != "" { // the first pass has no use for it
		schema := t.tableKey.schema
		t.oldHasTwins, t.newHasTwins = old != nil && schema.MayHaveTwins(old), now != nil && schema.MayHaveTwins(now)
	}
	f.hasRows, f.endsInOurs, f.hasOurs, f.matters = true, was || is, f.hasOurs || was || is, f.matters || was || is
	if was != is && old != nil && now != nil {
		f.moves, f.movesIn = true, f.movesIn || is
	}
	return nil
}

// addKey adds a key, and reports whether it is the one asked for.
func (f *mentions) addKey(k *tableKey, key row.Row) bool {
	start := len(f.keyBytes)
	if f.keyBytes = k.schema.AppendKey(f.keyBytes, key); !bytes.Equal(f.keyBytes[start:], k.encoded) {
		if k.differsByZone(key) {
			f.otherZones.add(zoneKey{string(f.keyBytes[start:]), k.named(key)})
		}
		return false
	}
	f.keyBytes = append(f.keyBytes[:start], asked...)
	return true
}

// readDDL takes the statements that remove rows with no record for each.
func (w *worker) readDDL(change trail.Change) {
	if w.Table == "" {
		w.found.matters = true
		return
	}
	tags, _ := change.DDL() // with no tags it names no table
	if kind := string(tags.Get(format.TagObjectType)); tags.Object() != tablename.WithoutCatalog(w.Table) || kind != "" && !strings.EqualFold(kind, "TABLE") {
		return
	}
	words := strings.Fields(strings.ToUpper(string(tags.Get(format.TagOperation)) + " " + string(tags.Get(format.TagStatement))))
	has := func(wanted ...string) bool {
		return slices.ContainsFunc(words, func(word string) bool { return slices.Contains(wanted, word) })
	}
	empties := len(words) > 0 && (words[0] == "TRUNCATE" || words[0] == "DROP")
	switch inPart := has("PARTITION", "SUBPARTITION", "PARTITIONS", "SUBPARTITIONS"); {
	case empties && !inPart && !w.hasNamesake:
		w.add(mention{Change: change, kind: removesAll})
	case empties, inPart && has("TRUNCATE", "DROP", "EXCHANGE", "DETACH", "SWITCH"), has("FLASHBACK"), has("RENAME") && !has("COLUMN", "CONSTRAINT") && !inPart:
		w.add(mention{Change: change, kind: mayRemove})
	}
}
