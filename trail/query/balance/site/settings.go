package site

import (
	"fmt"
	"slices"
	"strings"

	"logdump/trail/ogg/params"
	"logdump/trail/query/balance"
)

// compareSettings looks at what holds for a whole file, wherever a statement goes from one file to another.
func (p *Proposal) compareSettings() error {
	for _, b := range p.blocks {
		to, gives := p.Site.Files[b.parent], make([]bool, len(p.Site.Files))
		for t := range b.tables {
			for _, h := range t.Today {
				gives[h.Group] = true
			}
		}
		for _, w := range b.wildcards {
			gives[w.statements[0].group] = true
		}
		for group, from := range p.Site.Files {
			if gives[group] && from != to {
				if err := p.compare(from, to, b.name); err != nil {
					return err
				}
			}
		}
		if hasThreads(to) && p.Target != balance.Coordinated {
			p.Notes = append(p.Notes, fmt.Sprintf("%s gets no THREAD or THREADRANGE, so it runs as one thread; AS COORDINATED plans threads", b.name))
		}
	}
	return nil
}

func (p *Proposal) compare(from, to *params.File, name string) error {
	if p.writesDDL() && (from.DDL.Mapped != to.DDL.Mapped || !slices.Equal(from.DDL.Rules, to.DDL.Rules)) {
		return fmt.Errorf("tables would go from %s to %s, which take different DDL: make the DDL parameters of %s and %s alike", from.Group, name, from.Paths[0], to.Paths[0])
	}
	var differing []string
	for _, setting := range slices.Concat(from.Settings, to.Settings) {
		switch {
		case slices.ContainsFunc(from.Settings, setting.Same) && slices.ContainsFunc(to.Settings, setting.Same):
		case setting.ChangesRows:
			return setting.Errorf("tables would go from %s to %s, which differ in %s, and that changes what is applied: make their files alike", from.Group, name, setting.Keyword)
		case !setting.IsLogin() && !slices.Contains(differing, setting.Keyword):
			differing = append(differing, setting.Keyword)
		}
	}
	if !sameLogin(from, to) {
		p.Notes = append(p.Notes, fmt.Sprintf("tables go from %s to %s, whose logins differ: if those are to different databases, do not use this plan", from.Group, name))
	}
	if differing != nil {
		p.Notes = append(p.Notes, fmt.Sprintf("tables go from %s to %s, whose files differ in %s: check that this suits them", from.Group, name, strings.Join(differing, ", ")))
	}
	return nil
}

func sameLogin(a, b *params.File) bool {
	return !slices.ContainsFunc(slices.Concat(a.Settings, b.Settings), func(s params.Setting) bool {
		return s.IsLogin() && (!slices.ContainsFunc(a.Settings, s.Same) || !slices.ContainsFunc(b.Settings, s.Same))
	})
}
