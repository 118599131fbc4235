package filter

import (
	"encoding/binary"
	"encoding/hex"
	"fmt"
	"slices"
	"sort"
	"strings"

	"logdump/trail"
	"logdump/trail/format"
)

const noStart trail.Doubt = "the start of the transaction is missing"

// CommitNumber compares the CSN of a change's transaction, with several as Field does.
func CommitNumber(comparison Comparison, csns ...format.CSN) Criterion {
	texts := make([]string, len(csns))
	for i, csn := range csns {
		texts[i] = string(csn)
	}
	return Criterion{
		Kind: CSN, Text: fmt.Sprintf("%s %s", comparison, strings.Join(texts, ", ")), condition: CSNIs(comparison, csns...),
		comparison: comparison, alternative: inInclude.ifEqual(comparison), bound: texts[0],
	}
}

// CSNIs is the condition of CommitNumber. It fails on a CSN that has no order with the trail's.
func CSNIs(comparison Comparison, csns ...format.CSN) Condition {
	if len(csns) == 0 {
		return joinFor(comparison)
	}
	// The list is sorted for a binary search. CSNs that have no order with the first get a condition of their own, at the end.
	first := csns[0]
	csns, others := partition(csns, func(csn format.CSN) bool {
		_, forth := csn.Compare(first)
		_, back := first.Compare(csn)
		return forth && back || csn == first
	})
	sorted := make([]format.ParsedCSN, len(csns))
	for i, csn := range csns {
		sorted[i] = format.ParseCSN(csn)
	}
	slices.SortFunc(sorted, func(a, b format.ParsedCSN) int {
		order, _ := a.Compare(b)
		return order
	})
	accepted := comparison.accepted()
	c := onTransaction(func(m *matcher, tx *trail.Transaction) verdict {
		if tx.CSN() == "" {
			return m.doubts("the transaction has no CSN")
		}
		stored := format.ParseCSN(tx.CSN())
		at := sort.Search(len(sorted)-1, func(i int) bool {
			order, _ := stored.Compare(sorted[i])
			return order <= 0
		})
		order, ok := stored.Compare(sorted[at])
		if !ok {
			return m.fails(otherForm(first, tx.CSN()))
		}
		return accepted.of(order)
	})
	c.csns = sorted[:1] // only the lowest can lie before the trail's start
	c = c.onStretch(comparison, func(b trail.Bounds) bool {
		return slices.ContainsFunc(sorted, func(typed format.ParsedCSN) bool {
			low, ordered := b.FirstCSN.Compare(typed)
			high, closed := b.LastCSN.Compare(typed)
			if !closed {
				high = 1 // with no last CSN, that end is open
			}
			return !ordered || comparison.mayHoldBetween(low, high)
		})
	})
	if others == nil {
		return c
	}
	return joinFor(comparison, c, CSNIs(comparison, others...))
}

// joinFor joins the parts of a list: a value equals one of any part, and differs from those of all.
func joinFor(comparison Comparison, parts ...Condition) Condition {
	if comparison == Equal {
		return Any(parts...)
	}
	return All(parts...)
}

func otherForm(typed, stored format.CSN) error {
	return fmt.Errorf("CSN %s cannot be compared with those of the trail, such as %s; type it in that form", typed, stored)
}

// TransactionID holds for every change of those transactions or, with NotEqual, of all others.
func TransactionID(comparison Comparison, ids ...string) Criterion {
	c := Criterion{Kind: TransID, Text: strings.Join(ids, ", "), comparison: comparison, alternative: inInclude.ifEqual(comparison)}
	if comparison == NotEqual {
		c.Text = "<> " + c.Text
	}
	c.condition = TransactionIDIs(comparison, ids...)
	return c
}

// TransactionIDIs is the condition of TransactionID.
func TransactionIDIs(comparison Comparison, ids ...string) Condition {
	wanted := make(map[string]bool, len(ids))
	for _, id := range ids {
		id = strings.ToLower(id)
		wanted[id] = true
		// V$TRANSACTION and LogMiner show the three parts as eight bytes, in the order of the database's host.
		if raw, err := hex.DecodeString(strings.TrimPrefix(id, "0x")); err == nil && len(raw) == 8 {
			for _, order := range []binary.ByteOrder{binary.LittleEndian, binary.BigEndian} {
				wanted[fmt.Sprintf("%d.%d.%d", order.Uint16(raw), order.Uint16(raw[2:]), order.Uint32(raw[4:]))] = true
			}
		}
		if !strings.HasPrefix(id, "0x") {
			continue
		}
		var segment, slot, sequence uint64 // Oracle's dumps show them in hex, and trails in decimal
		if _, err := fmt.Sscanf(id+"\n", "0x%x.%x.%x\n", &segment, &slot, &sequence); err == nil {
			wanted[fmt.Sprintf("%d.%d.%d", segment, slot, sequence)] = true
		}
	}
	return onTransaction(func(m *matcher, tx *trail.Transaction) verdict {
		stored := tx.ID()
		if stored == "" {
			return m.doubts("the transaction has no id")
		}
		return verdictOf(wanted[strings.ToLower(stored)] == (comparison == Equal))
	})
}

// onTransaction judges each transaction once. Only a cannotTell is judged again, as each record needs the reason.
func onTransaction(judge func(*matcher, *trail.Transaction) verdict) Condition {
	return newCondition(trail.NeedChanges, func(m *matcher) test {
		var last struct {
			file    *trail.File
			start   trail.Position
			verdict verdict
		}
		return func(rec *trail.Record) verdict {
			tx := rec.Transaction()
			switch {
			case tx == nil:
				return no
			case !tx.HasStart:
				return m.doubts(noStart)
			case last.start != tx.Start || last.file != rec.File() || last.verdict == cannotTell:
				last.file, last.start = rec.File(), tx.Start
				last.verdict = judge(m, tx)
			}
			return last.verdict
		}
	})
}
