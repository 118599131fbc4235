package reports

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"logdump/commands/render"
	"logdump/trail"
	"logdump/trail/query/compare"
	"logdump/trail/tablename"
	"logdump/trail/text"
)

// comparisonText writes COMPARE's report as the differences are found.
type comparisonText struct {
	p      *render.Printer
	trails []*trail.Trail
	summed int64 // differences that only the list of absent tables shows
}

var sideLabels = [...]string{"First", "Second"}

func kindText(kind compare.Kind) string { return strings.ReplaceAll(string(kind), "_", " ") }

func (c *comparisonText) add(d *compare.Difference) error {
	if d.ByAbsentTables {
		c.summed++
		return nil
	}
	p := c.p
	p.Alertf("%s: %s", render.Capitalised(kindText(d.Kind)), p.Identity(d.Transaction().Transaction))
	for i, tx := range []*compare.Copy{d.First, d.Second} {
		label := sideLabels[i]
		switch {
		case tx == nil && d.Kind == compare.StartsLate:
			p.Field(label, "begins after it, though none of its files is purged; if that is meant, use FROM")
		case tx == nil && d.Kind == compare.Behind:
			p.Field(label, "not there yet, and behind by more than MAXLAG")
		case tx == nil:
			p.Field(label, "not there")
		case i == 0 && d.RepeatedInFirst:
			p.Field(label, "again at %s, %s", tx.Start, text.Count(tx.Changes, "change"))
		case tx.Changes == 0 && d.Kind == compare.Repeated:
			p.Field(label, "at %s", tx.Start)
		default:
			p.Field(label, "at %s, %s", tx.Start, text.Count(tx.Changes, "change"))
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

func (c *comparisonText) change(d compare.ChangeDifference) {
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
	words := []string{c.Operation, c.Table, strings.Join(key, ","), "at", c.String()}
	return strings.Join(slices.DeleteFunc(words, func(word string) bool { return word == "" }), " ")
}

// comparedStretch says in one line what both trails cover.
func comparedStretch(r *compare.Result) string {
	line := "both trails hold " + text.Count(r.Compared, "transaction")
	if r.Compared > 0 {
		line += fmt.Sprintf(" from CSN %s to %s", r.From[0].CSN(), r.To[0].CSN())
	}
	if r.Later[0] > 0 {
		line += "; the second is behind by " + text.Count(r.Later[0], "transaction")
	}
	return line
}

// conclude writes the sum of it. Certain is false where something could not be compared.
func (c *comparisonText) conclude(r *compare.Result, certain bool) {
	p := c.p
	var total int64
	var kinds []string
	for _, kind := range []compare.Kind{compare.StartsLate, compare.Missing, compare.Extra, compare.Repeated, compare.Different, compare.Behind} {
		if n := r.Differences[kind]; n > 0 {
			total += n
			kinds = append(kinds, fmt.Sprint(n, " ", kindText(kind)))
		}
	}
	switch {
	case total > 0:
		p.Alertf("%s: %s", text.Count(total, "difference"), strings.Join(kinds, ", "))
	case certain && r.Compared == 0:
		p.Hintf("Nothing to compare: both trails cover that time, and have no selected change in it")
	case r.Compared == 0:
		p.Hintf("Nothing was compared: no change in the stretch that both cover is selected")
	case certain:
		p.StyledLine(p.Colors.Insert, "No differences")
	default:
		p.Hintf("Not all could be compared; the rest has no differences")
	}
	if r.Compared > 0 {
		for i, label := range sideLabels {
			p.Field(label, "%s, from %s to %s", c.trails[i].Name(), r.From[i].Start, r.To[i].End)
		}
		p.Field("In both", "%s, CSN %s to %s", text.Count(r.Compared, "transaction"), r.From[0].CSN(), r.To[0].CSN())
		p.Field("Times", "%s to %s", p.Clock.Seconds(r.From[0].Time), p.Clock.Seconds(r.To[0].Time))
	}
	for i, which := range []string{"first", "second"} {
		if r.Earlier[i] > 0 {
			p.Field("Earlier", "the %s has %s from before the other starts", which, text.Count(r.Earlier[i], "transaction"))
		}
	}
	switch {
	case r.Later[0] > 0:
		p.Field("Behind", "the second, by %s and %s", text.Count(r.Later[0], "transaction"), r.Lag.Round(time.Second))
	case r.Later[1] > 0:
		p.Field("Behind", "the first, by %s", text.Count(r.Later[1], "transaction"))
	default:
		p.Field("Behind", "neither")
	}
	c.absentTables(r.AbsentTables)
}

func (c *comparisonText) absentTables(changes map[string]int64) {
	if len(changes) == 0 {
		return
	}
	p, names := c.p, slices.Sorted(maps.Keys(changes))
	p.Heading("The second trail never has %s", text.Count(len(names), "table"))
	for i, name := range names {
		p.Linef("  %s, %s", name, text.Count(changes[name], "change"))
		names[i] = tablename.Exact(tablename.Split(name)...).String()
	}
	p.Paragraph("", fmt.Sprintf("That alone makes %d of the differences, which are not listed above. If the pump is meant to leave them out, compare again after:", c.summed))
	p.Linef("  FILTER EXCLUDE FILENAME %s", strings.Join(names, ", "))
}
