package reports

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"logdump/commands/render"
	"logdump/commands/syntax"
	"logdump/trail"
	"logdump/trail/query/compare"
	"logdump/trail/text"
)

// comparison writes COMPARE's report as the differences are found.
type comparison struct {
	p      *render.Printer
	names  [2]string
	summed int64 // differences that only the list of absent tables shows
}

// newComparison starts the report on two trails.
func newComparison(p *render.Printer, first, second string) *comparison {
	return &comparison{p: p, names: [2]string{first, second}}
}

// Add writes one difference.
func (c *comparison) Add(d *compare.Difference) error {
	if d.ByAbsentTables {
		c.summed++
		return nil
	}
	p, tx := c.p, d.Transaction()
	p.Alertf("%s: %s", render.Capitalised(string(d.Kind)), p.Identity(tx))
	for i, tx := range []*trail.Transaction{d.First, d.Second} {
		switch label := [...]string{"First", "Second"}[i]; {
		case tx == nil:
			p.Field(label, "not there")
		case i == 0 && d.RepeatedInFirst:
			p.Field(label, "again at %s, %s", tx.Start, text.Count(tx.Records, "change"))
		case tx.Records == 0 && d.Kind == compare.Repeated:
			p.Field(label, "at %s", tx.Start)
		default:
			p.Field(label, "at %s, %s", tx.Start, text.Count(tx.Records, "change"))
		}
	}
	if len(d.Changes) == 0 {
		p.Field("Tables", "%s", render.SomeNames(d.Tables, 3))
	}
	for _, change := range d.Changes {
		c.change(change)
	}
	p.Linef("")
	return p.Err()
}

func (c *comparison) change(d compare.ChangeDifference) {
	p := c.p
	if len(d.Values) == 0 {
		p.Field("First has", "%s", changeName(d.First))
		p.Field("Second has", "%s", changeName(d.Second))
		return
	}
	p.Field("Change", "%s", changeName(d.First))
	for _, v := range d.Values {
		column := v.Column
		if v.Before {
			column += " (before)"
		}
		p.Linef("    %s: %s in the first, %s in the second", column, render.ValueText(v.First), render.ValueText(v.Second))
	}
}

func changeName(c *compare.ChangeName) string {
	if c == nil {
		return "no more changes"
	}
	var key []string
	for _, v := range c.Key {
		key = append(key, render.ValueText(v))
	}
	return strings.Join(strings.Fields(c.Operation+" "+c.Table), " ") + strings.TrimRight(" "+strings.Join(key, ","), " ") + " at " + c.String()
}

// comparedStretch says in one line what both trails cover.
func comparedStretch(r *compare.Result) string {
	line := fmt.Sprintf("both trails hold %s from CSN %s to %s", text.Count(r.Compared, "transaction"), r.From[0].CSN(), r.To[0].CSN())
	if behind := r.Later[0].Transactions; behind > 0 {
		line += "; the second is behind by " + text.Count(behind, "transaction")
	}
	return line
}

// Conclude writes the sum of it. Certain is false where something could not be compared.
func (c *comparison) Conclude(r *compare.Result, certain bool) {
	p := c.p
	var total int64
	var kinds []string
	for _, kind := range []compare.Kind{compare.Missing, compare.Extra, compare.Repeated, compare.Different} {
		if n := r.Differences[kind]; n > 0 {
			total, kinds = total+n, append(kinds, fmt.Sprint(n, " ", kind))
		}
	}
	switch {
	case total > 0:
		p.Alertf("%s: %s", text.Count(total, "difference"), strings.Join(kinds, ", "))
	case certain && r.Compared == 0:
		p.Hintf("Nothing was compared: no change in the stretch that both cover passes the filter")
	case certain:
		p.StyledLine(p.Colors.Insert, "No differences")
	default:
		p.Hintf("Not all could be compared; the rest has no differences")
	}
	for i, label := range []string{"First", "Second"} {
		p.Field(label, "%s, from %s to %s", c.names[i], r.From[i].Start, r.To[i].End)
	}
	p.Field("In both", "%s, CSN %s to %s", text.Count(r.Compared, "transaction"), r.From[0].CSN(), r.To[0].CSN())
	p.Field("Times", "%s to %s", p.Clock.Seconds(r.From[0].Time), p.Clock.Seconds(r.To[0].Time))
	for i, which := range []string{"first", "second"} {
		if n := r.Earlier[i].Transactions; n > 0 {
			p.Field("Earlier", "the %s has %s from before the other starts", which, text.Count(n, "transaction"))
		}
	}
	if later := r.Later[0]; later.Transactions > 0 {
		lag := time.Duration(max(later.Latest-r.To[0].Time, 0)) * time.Microsecond
		p.Field("Behind", "the second, by %s and %s", text.Count(later.Transactions, "transaction"), lag.Round(time.Second))
	} else if ahead := r.Later[1].Transactions; ahead > 0 {
		p.Field("Behind", "the first, by %s", text.Count(ahead, "transaction"))
	} else {
		p.Field("Behind", "neither")
	}
	c.absentTables(r.AbsentTables)
}

func (c *comparison) absentTables(changes map[string]int64) {
	if len(changes) == 0 {
		return
	}
	p, names := c.p, slices.Sorted(maps.Keys(changes))
	p.Heading("The second trail never has %s", text.Count(len(names), "table"))
	for i, name := range names {
		p.Linef("  %s, %s", name, text.Count(changes[name], "change"))
		names[i] = syntax.QuoteTable(name)
	}
	p.Paragraph("", fmt.Sprintf("That alone makes %d of the differences, which are not listed above. If the pump is meant to leave them out, compare again after:", c.summed))
	p.Linef("  FILTER EXCLUDE FILENAME %s", strings.Join(names, ", "))
}
