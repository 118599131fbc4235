package filter

import (
	"fmt"
	"slices"
	"strings"

	"logdump/trail"
	"logdump/trail/format"
)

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
	type typedCSN struct {
		format.ParsedCSN
		text format.CSN
	}
	// Each form is sorted apart, as two forms may have no order between them.
	var forms [][]typedCSN
	for _, csn := range csns {
		typed := typedCSN{format.ParseCSN(csn), csn}
		form := slices.IndexFunc(forms, func(form []typedCSN) bool {
			_, forth := typed.Compare(form[0].ParsedCSN)
			_, back := form[0].Compare(typed.ParsedCSN)
			return forth && back
		})
		if form < 0 {
			form = len(forms)
			forms = append(forms, nil)
		}
		forms[form] = append(forms[form], typed)
	}
	for _, form := range forms {
		slices.SortFunc(form, func(a, b typedCSN) int {
			order, _ := a.Compare(b.ParsedCSN)
			return order
		})
	}
	accepted := comparison.accepted()
	c := ofTransaction(func(m *matcher, tx *trail.Transaction) verdict {
		if tx.CSN() == "" {
			return m.doubts("the transaction has no CSN")
		}
		stored, order := format.ParseCSN(tx.CSN()), 1
		for _, form := range forms {
			at, _ := slices.BinarySearchFunc(form, stored, func(typed typedCSN, stored format.ParsedCSN) int {
				order, _ := stored.Compare(typed.ParsedCSN)
				return -order
			})
			nearest := form[min(at, len(form)-1)]
			next, ok := stored.Compare(nearest.ParsedCSN)
			if !ok {
				return m.fails(otherForm(nearest.text, tx.CSN()))
			}
			if order != 0 {
				order = next
			}
		}
		return accepted.of(order)
	})
	for _, form := range forms {
		if comparison != NotEqual {
			c.csns = append(c.csns, form[0].ParsedCSN)
		}
	}
	all := slices.Concat(forms...)
	return c.onStretch(comparison, func(b trail.Bounds) bool {
		return slices.ContainsFunc(all, func(typed typedCSN) bool {
			low, ordered := b.FirstCSN.Compare(typed.ParsedCSN)
			high, closed := b.LastCSN.Compare(typed.ParsedCSN)
			if !closed {
				high = 1 // with no last CSN, that end is open
			}
			return !ordered || comparison.mayHoldBetween(low, high)
		})
	})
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
		if !strings.HasPrefix(id, "0x") {
			continue
		}
		var segment, slot, sequence uint64 // Oracle's dumps show them in hex, and trails in decimal
		if _, err := fmt.Sscanf(id+"\n", "0x%x.%x.%x\n", &segment, &slot, &sequence); err == nil {
			wanted[fmt.Sprintf("%d.%d.%d", segment, slot, sequence)] = true
		}
	}
	return ofTransaction(func(m *matcher, tx *trail.Transaction) verdict {
		stored := tx.ID()
		if stored == "" {
			return m.doubts("the transaction has no id")
		}
		return verdictOf(wanted[strings.ToLower(stored)] == (comparison == Equal))
	})
}

// ofTransaction judges each transaction once.
func ofTransaction(judge func(*matcher, *trail.Transaction) verdict) Condition {
	return Condition{need: trail.NeedChanges, bind: func(m *matcher) test {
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
	}}
}
