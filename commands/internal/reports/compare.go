package reports

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"logdump/commands/internal/call"
	"logdump/commands/render"
	"logdump/commands/syntax"
	"logdump/internal/osfile"
	"logdump/trail"
	"logdump/trail/query/compare"
	"logdump/trail/tablename"
	"logdump/trail/text"
	"logdump/trail/write/tabular"
)

func compareCommand() call.Command {
	return call.Command{
		Names: "COMPARE", Usage: []string{"COMPARE path [path] [MAXLAG duration] [clause ...]", "  " + call.ReportUsage},
		Run: call.With(runCompare), Role: call.Answers, Takes: call.Paths | call.Clauses,
		Summary: "says whether all of the open trail, or of the first path, arrived in another: once, and unchanged", Example: "COMPARE remote/rt",
		Help: "Clauses and the filter apply to both. " +
			"A difference gives status 3; being purged further is none, nor is being behind, up to MAXLAG. " +
			"It cannot tell with damage, with nothing to compare, or where a trail lacks part of the times or CSNs that are asked for.",
	}
}

// The places of the two trails in a pair, such as compare.Result's Earlier and Later.
const firstTrail, secondTrail = 0, 1

type compareArgs struct {
	call.Destination
	MaxLag *syntax.Duration `parser:"| 'MAXLAG' @@"`
	syntax.Scope
	Paths []syntax.Path `parser:"| ',' | 'WITH' | @@ )*"`
}

func runCompare(c *call.Call, args *compareArgs) error {
	trails, err := openBoth(c, args.Paths)
	if err != nil {
		return err
	}
	q, err := c.Ask(call.Asking{Kind: call.ForCompare, Scope: args.Scope, Trails: trails})
	if err != nil {
		return err
	}
	if slices.EqualFunc(trails[firstTrail].Paths(), trails[secondTrail].Paths(), osfile.Same) {
		q.Remark("both paths lead to the same files")
	}
	comparison := compare.Comparison{First: q.Selections[firstTrail], Second: q.Selections[secondTrail], Settings: c.Decoding}
	if args.MaxLag != nil {
		comparison.MaxLag = &args.MaxLag.Value
	}
	return q.Report(args.Destination, q.Files(), func(out call.Report) error {
		view := &comparisonText{p: out.Printer, trails: trails, hasMaxLag: args.MaxLag != nil}
		comparison.Report = view.add
		if out.Format != "" {
			comparison.Report = differenceColumns.NewWriter(out.Writer, out.Format).Write
		}
		result, err := comparison.Run(c.Ctx)
		if err != nil {
			for _, damage := range result.Coverage.Damage {
				c.PrintError(damage) // it may be the cause of err
			}
			return err
		}
		c.Finding = len(result.Differences) > 0
		doubt := undecided(result)
		if doubt == nil && !c.Finding {
			doubt = notCompared(q, result, args.MaxLag != nil)
		}
		if out.Format == "" {
			view.conclude(result, doubt == nil && result.Coverage.Damaged == 0)
		} else {
			q.Remark("%s", comparedStretch(result))
		}
		if back := result.Coverage.GoesBack; back != nil && !c.Finding {
			q.Remark("the CSN goes back at %s in one of the trails, so a reader of it gets the changes in another order than the source's", back)
		}
		damaged := q.Cover(result.Coverage)
		return cmp.Or(doubt, damaged)
	})
}

func openBoth(c *call.Call, paths []syntax.Path) (trails []*trail.Trail, err error) {
	switch {
	case len(paths) == 0:
		return nil, syntax.Errorf("the path of the other trail is missing")
	case len(paths) > 2:
		return nil, syntax.Errorf("%s is a third path; name each trail by its prefix, or by a wildcard in quotes", syntax.Excerpt(paths[2].Value))
	case len(paths) == 1 && c.Trail == nil:
		return nil, call.ErrNotOpen
	case len(paths) == 1:
		trails = append(trails, c.Trail)
	}
	for _, path := range paths {
		t, err := c.OpenTrail(path.Value)
		if err != nil {
			return nil, err
		}
		trails = append(trails, t)
	}
	return trails, nil
}

func undecided(result *compare.Result) error {
	var reasons []string
	for _, why := range slices.Sorted(maps.Keys(result.Undecided)) {
		reasons = append(reasons, fmt.Sprintf("cannot tell for %s: %s", text.Count(result.Undecided[why], "transaction"), why))
		if why == compare.UndecodedForm {
			reasons = append(reasons, "SOURCEDEFS may help")
		}
	}
	if reasons == nil {
		return nil
	}
	return errors.New(strings.Join(reasons, "; "))
}

// notCompared says why finding no difference is no all-clear: some or all of what was asked for was not compared.
func notCompared(q *call.Question, r *compare.Result, allowsLag bool) error {
	if r.Coverage.Broken != nil {
		return errors.New("cannot tell, as a transaction that is not whole cannot be compared")
	}
	if q.Clauses.From != nil || q.Clauses.Until != nil || q.Program.NamesStretch() {
		outside := func(n int64, where string) error {
			return fmt.Errorf("cannot tell for %s of those asked for: %s", text.Count(n, "transaction"), where)
		}
		switch {
		case r.Earlier[firstTrail] > 0:
			return outside(r.Earlier[firstTrail], "the second trail starts later")
		case r.Earlier[secondTrail] > 0:
			return outside(r.Earlier[secondTrail], "the first trail starts later")
		case r.Later[firstTrail] > 0 && !allowsLag:
			return outside(r.Later[firstTrail], "the second trail is behind; MAXLAG says how far it may be")
		case r.Later[secondTrail] > 0:
			return outside(r.Later[secondTrail], "the first trail ends earlier")
		case q.Program.ReachesPurged(q.Ctx, q.Selections[firstTrail]):
			return errors.New("cannot tell: the first trail starts later than what is asked for")
		}
	}
	// A mistyped name, CSN or value also selects nothing. So a quiet time is an all-clear only if nothing but known tables narrows it.
	_, onlyTables := q.Program.Tables()
	unmatched := q.Program.Unmatched(call.TrailsOf(q.Selections...)...)
	onlyKnownTables := onlyTables && unmatched == nil && q.Clauses.CSNs == nil
	if r.Compared > 0 || r.Quiet && onlyKnownTables {
		return nil
	}
	return errors.New("cannot tell: nothing was compared")
}

var differenceColumns = tabular.Columns[*compare.Difference]{
	tabular.Text("kind", func(d *compare.Difference) string { return string(d.Kind) }),
	tabular.Text("csn", func(d *compare.Difference) string { return string(d.Transaction().CSN()) }),
	tabular.OptionalText("xid", func(d *compare.Difference) string { return d.Transaction().ID() }),
	tabular.Position("first", func(d *compare.Difference) trail.Position { return d.First.Start }).
		NullIf(func(d *compare.Difference) bool { return d.First == nil }),
	tabular.Position("second", func(d *compare.Difference) trail.Position { return d.Second.Start }).
		NullIf(func(d *compare.Difference) bool { return d.Second == nil }),
	tabular.Int("changes", func(d *compare.Difference) int64 {
		if d.Kind == compare.Repeated && !d.RepeatedInFirst {
			return d.Second.Changes
		}
		return d.Transaction().Changes
	}),
}

// comparisonText writes COMPARE's report as the differences are found.
type comparisonText struct {
	p         *render.Printer
	trails    []*trail.Trail
	hasMaxLag bool
	summed    int64 // differences that only the list of absent tables shows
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
		switch {
		case tx == nil && d.Kind == compare.StartsLate:
			p.Field(sideLabels[i], "begins after it, though none of its files is purged; if that is meant, use FROM")
		case tx == nil:
			p.Field(sideLabels[i], "not there")
		case tx.Changes == 0: // they were not read
			p.Field(sideLabels[i], "at %s", tx.Start)
		case d.Kind == compare.Repeated:
			p.Field(sideLabels[i], "again at %s, %s", tx.Start, text.Count(tx.Changes, "change"))
		default:
			p.Field(sideLabels[i], "at %s, %s", tx.Start, text.Count(tx.Changes, "change"))
		}
	}
	if len(d.Changes) == 0 {
		p.Field("Tables", "%s", render.SomeNames(d.Tables, 3))
	}
	for _, change := range d.Changes {
		p.Field("First has", "%s", cmp.Or(change.First, "no more changes"))
		p.Field("Second has", "%s", cmp.Or(change.Second, "no more changes"))
		for _, v := range change.Values {
			p.Linef("    %s: %s in the first, %s in the second", v.Column, v.First, v.Second)
		}
	}
	p.Linef("")
	return p.Err()
}

// comparedStretch says in one line what both trails cover.
func comparedStretch(r *compare.Result) string {
	line := "both trails hold " + text.Count(r.Compared, "transaction")
	if r.Compared > 0 {
		line += fmt.Sprintf(" from CSN %s to %s", r.From.CSN(), r.To.CSN())
	}
	if r.Later[firstTrail] > 0 {
		line += "; the second is behind by " + text.Count(r.Later[firstTrail], "transaction")
	}
	return line
}

// conclude writes the summary. Certain is false where something could not be compared.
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
	outside := r.Earlier[firstTrail] + r.Later[firstTrail]
	switch {
	case total > 0:
		p.Alertf("%s: %s", text.Count(total, "difference"), strings.Join(kinds, ", "))
	case certain && r.Compared == 0:
		p.Hintf("Nothing to compare: both trails cover that time, and have no selected change in it")
	case r.Compared == 0:
		p.Hintf("Nothing was compared: no change in the stretch that both cover is selected")
	case certain && outside > 0:
		p.StyledLine(p.Colors.Strong, "No differences where both reach; the second lacks %s outside that", text.Count(outside, "transaction"))
	case certain:
		p.StyledLine(p.Colors.Insert, "No differences")
	default:
		p.Hintf("Not all could be compared; the rest has no differences")
	}
	for i, label := range sideLabels {
		p.Field(label, "%s", c.trails[i].Name())
	}
	if r.Compared > 0 {
		p.Field("In both", "%s, CSN %s to %s", text.Count(r.Compared, "transaction"), r.From.CSN(), r.To.CSN())
		p.Field("Times", "%s to %s", p.Clock.Seconds(r.From.Time), p.Clock.Seconds(r.To.Time))
	}
	for i, which := range []string{"first", "second"} {
		if r.Earlier[i] > 0 {
			p.Field("Earlier", "the %s has %s from before the other starts", which, text.Count(r.Earlier[i], "transaction"))
		}
	}
	switch {
	case r.Later[firstTrail] > 0:
		p.Field("Behind", "the second, by %s and %s", text.Count(r.Later[firstTrail], "transaction"), r.Lag.Round(time.Second))
		if c.hasMaxLag { // behind an idle source, a dead pump falls no further behind
			p.Field("Waiting", "for %s by this clock, since %s", lag{age: time.Since(r.Unsent.Time())}, p.Clock.Seconds(r.Unsent))
		}
	case r.Later[secondTrail] > 0:
		p.Field("Behind", "the first, by %s", text.Count(r.Later[secondTrail], "transaction"))
	default:
		p.Field("Behind", "neither, in what was compared")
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
