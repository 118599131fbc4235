package classic

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"logdump/commands/internal/call"
	"logdump/commands/render"
	"logdump/commands/syntax"
	"logdump/filter"
)

func filterCommands() []call.Command {
	return []call.Command{{
		Names: "FILTER", ChangesSettings: true, Run: call.Browsing(setFilter), Role: call.SetsUp, Takes: call.Tables | call.Types,
		Usage: []string{"FILTER [INCLUDE|EXCLUDE] criterion", "FILTER [INCLUDE|EXCLUDE] MATCH ANY|ALL", "FILTER [SHOW | ON | OFF | CLEAR [kind]]",
			"  FILENAME table [, table]        RECTYPE type [, type]",
			`  STRING [BOTH] "text" [a:b] [, "text"]      HEX "digits" [a:b]`,
			"  STARTTIME time      ENDTIME time           INT16|INT32|INT64 n",
			"  RECLEN|AUDITRBA|RBA|TRANSIND|UNDOFLAG|SYSKEYLEN [op] n [, n]",
			"  CSN [op] value [, value]        TRANSID value [, value]",
			"  GGSTOKEN|USERTOKEN name [op] [value]",
			"  COLUMN name op value            COLUMN name IS [NOT] NULL"},
		Summary: "chooses the records for NEXT, LIST, FOLLOW, COUNT, SAVE and the questions",
		Example: "FILTER INCLUDE FILENAME SALES.ORDERS; FILTER COLUMN ORDER_ID = 1007",
		Help: "A record passes if the INCLUDE criteria hold for it, or there are none, and no EXCLUDE criterion does. " +
			"The filter lasts until FILTER CLEAR.\n" +
			"Until MATCH is typed, equalities on one subject are alternatives, two bounds are a range, and COLUMN narrows. " +
			"Other criteria must all hold if they share a line; on separate lines any one is enough.\n" +
			"Names take * and ?. BOTH ignores case, and a:b limits a search to those bytes. " +
			"Other words work too: INC, EXC, TABLE, FILE, ANSINAME, IOTYPE, TYPE, SCN, LOGCSN, XID, RESET, ENABLE and DISABLE.",
	}}
}

type filterArgs struct {
	Show   bool           `parser:"( @'SHOW'"`
	Switch syntax.Keyword `parser:"| @('ON' | 'ENABLE' | 'OFF' | 'DISABLE')"`
	Clear  bool           `parser:"| @('CLEAR' | 'RESET')"`
	Kind   syntax.Keyword `parser:"  @Word?"`
	List   syntax.Keyword `parser:"| @('INC' | 'INCLUDE' | 'EXC' | 'EXCL' | 'EXCLUDE')"`
	Listed *rule          `parser:"  @@"`
	Rule   *rule          `parser:"| @@ )?"`
}

type rule struct {
	Match     syntax.Keyword `parser:"  'MATCH' @('ANY' | 'ALL')"`
	Criterion *criterion     `parser:"| @@"`
}

func setFilter(c *call.Browser, args *filterArgs) error {
	list := &c.Filter.Include
	if strings.HasPrefix(string(args.List), "EXC") {
		list = &c.Filter.Exclude
	}
	switch rule := cmp.Or(args.Listed, args.Rule); {
	case args.Switch != "":
		c.Filter.Switch(args.Switch == "ON" || args.Switch == "ENABLE")
	case args.Clear:
		return clearFilter(c, args.Kind)
	case rule == nil:
		showFilter(c.Out, &c.Filter)
	case rule.Match != "":
		list.Match = filter.Mode(rule.Match)
	default:
		return addCriteria(c, list, rule.Criterion)
	}
	return nil
}

func clearFilter(c *call.Browser, word syntax.Keyword) error {
	if word == "" || word == "ALL" {
		c.Filter = filter.Filter{}
		return nil
	}
	kind, ok := filter.ParseKind(string(word))
	if !ok {
		return syntax.Errorf("%s is not a kind of criterion", syntax.Excerpt(string(word)))
	}
	c.Filter.Clear(kind)
	return nil
}

func addCriteria(c *call.Browser, list *filter.List, typed *criterion) error {
	criteria, err := typed.build(c)
	if err != nil {
		return err
	}
	var alone filter.Filter
	alone.Add(&alone.Include, 0, criteria...)
	if err := c.CheckFilter(alone); err != nil {
		return err
	}
	c.Filter.Add(list, c.Line, criteria...)
	if c.Filter.Disabled() {
		c.Note("the filter is switched off; FILTER ON applies it")
	} else if c.Script == nil && list == &c.Filter.Include {
		if err := c.Filter.Unambiguous(); err != nil {
			c.Note("%v", err)
		}
	}
	return nil
}

// showFilter writes the filter's state and criteria.
func showFilter(p *render.Printer, f *filter.Filter) {
	state := "DISABLED"
	if f.Active() && !f.Disabled() {
		state = "ENABLED"
	}
	p.Linef("Data filters are %s", state)
	showCriteria(p, "Include", f, &f.Include)
	showCriteria(p, "Exclude", f, &f.Exclude)
	if f.Where != nil {
		p.Linef("WHERE %s", f.Where.Text)
	}
}

func showCriteria(p *render.Printer, name string, f *filter.Filter, list *filter.List) {
	p.Linef("%s  Match %s", name, f.Mode(list))
	var types []string
	for _, c := range list.Criteria() {
		if c.Kind == filter.RecType && !slices.Contains(types, c.Text) {
			types = append(types, c.Text)
		}
	}
	if types != nil {
		p.Linef("Rectypes   : %s", strings.Join(types, ", "))
	}
	numbers := map[filter.Kind]int{filter.FileName: 0, filter.Hex: 0, filter.String: 0} // the kinds that are numbered, as in String-0
	for _, c := range list.Criteria() {
		label := string(c.Kind)
		if c.Kind != filter.Hex && c.Kind != filter.RBA && c.Kind != filter.CSN {
			label = render.Capitalised(strings.ToLower(label))
		}
		if n, numbered := numbers[c.Kind]; numbered {
			label = fmt.Sprintf("%s-%d", label, n)
			numbers[c.Kind]++
		}
		if c.Kind != filter.RecType {
			p.Linef("%-11s: %s", label, c.Text)
		}
		for pair := range slices.Chunk(c.Bytes, 2) {
			p.Putf("%X ", pair)
		}
		if c.Bytes != nil {
			p.EndLine()
			p.Flush()
		}
	}
}
