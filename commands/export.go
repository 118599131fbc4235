package commands

import (
	"cmp"
	"math"

	"logdump/commands/syntax"
	"logdump/filter"
	"logdump/trail"
	"logdump/trail/export"
	"logdump/trail/row"
	"logdump/trail/text"
)

type exportArgs struct {
	Form    syntax.Keyword `parser:"'AS'? @('JSON' | 'CSV' | 'SQL' | 'UNDO')"`
	Dialect syntax.Keyword `parser:"( 'FOR' @('ORACLE' | 'POSTGRES' | 'POSTGRESQL' | 'MYSQL' | 'MARIADB')"`
	To      *syntax.Path   `parser:"| 'TO' @@"`
	Replace bool           `parser:"| @'!'"`
	N       *syntax.Number `parser:"| ',' | @@ ('RECORD' | 'RECORDS') )*"`
}

func (a *exportArgs) dialect() export.Dialect {
	switch a.Dialect {
	case "POSTGRESQL":
		return export.Postgres
	case "MARIADB":
		return export.MySQL
	}
	return cmp.Or(export.Dialect(a.Dialect), export.Oracle)
}

func (s *Session) export(args *exportArgs) error {
	if args.Dialect != "" && (args.Form == "JSON" || args.Form == "CSV") {
		return syntax.Errorf(`"FOR" applies to SQL and UNDO only`)
	}
	source, err := s.here()
	if err != nil {
		return err
	}
	if err := cmp.Or(args.N.Within(1, math.MaxInt64), s.checkColumns(source)); err != nil {
		return err
	}
	s.remindOfCursor(source)
	selection := export.Selection{
		Trail: source.Trail, From: source.From, Settings: s.decoding, Limit: args.N.Or(0),
		NewSelector: func() trail.Selector { return s.exportSelector(args.Form == "SQL" || args.Form == "UNDO") },
	}
	write := export.JSON
	if args.Form != "JSON" {
		s.expectPasses(2, source)
		write = export.CSV
		if args.Form != "CSV" {
			write = export.Script{Dialect: args.dialect(), Undo: args.Form == "UNDO"}.Write
		}
	}
	var outcome export.Outcome
	err = s.report(destination{To: args.To, Replace: args.Replace}, sourcePaths(source), func(out report) (err error) {
		outcome, err = write(s.ctx, out.out, selection)
		return err
	})
	if err == nil {
		s.noteOutcome(outcome)
	}
	return err
}

// exportSelector returns the filter for one pass. For a script it also takes a
// piece of a large value that it cannot test, which then fails the export:
// the piece may belong to a row that the script writes.
func (s *Session) exportSelector(forScript bool) trail.Selector {
	m := s.filter.Matcher(s.decoding)
	if len(s.line.matchers) == 0 {
		s.line.matchers = append(s.line.matchers, m) // the first pass says what cannot be tested
	}
	selector := m.Selector()
	if !forScript || selector == nil {
		return selector
	}
	return func(rec *trail.Record) (bool, error) {
		pieces := m.Untested[filter.LargeValue]
		taken, err := selector(rec)
		return taken || m.Untested[filter.LargeValue] > pieces, err
	}
}

func (s *Session) noteOutcome(o export.Outcome) {
	if o.Cut != nil {
		s.note("the first transaction starts before the cursor, at %s, so part of it may be missing", o.Cut)
	}
	if s.filter.Active() && s.filter.Include.MixesKindsByDefault() && s.script != nil {
		s.noteAnyIsEnough()
	}
	if o.Abandoned > 0 {
		s.note("left out %s of transactions that a restart abandoned; the trail holds them again after it", text.Count(o.Abandoned, "change"))
	}
	if o.Unended > 0 {
		s.note("left out %s of transactions that do not end in the open trail", text.Count(o.Unended, "change"))
	}
	if o.Raw > 0 {
		s.note("wrote %s as RAW, as they cannot be decoded", text.Count(o.Raw, "change"))
	}
	s.noteDoubtful(o.Doubtful)
	s.mentionUnfinished(o.Unfinished)
	if o.Changes == 0 {
		s.note("there are no changes to export from %s on", s.cursor.Position)
	}
}

func (s *Session) noteDoubtful(changes int64) {
	if changes > 0 {
		s.note("for %s, %s", text.Count(changes, "change"), row.ErrDoubtful)
	}
}
