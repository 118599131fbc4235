package site

import (
	"cmp"
	"slices"
	"strings"

	"logdump/trail/ogg"
	"logdump/trail/ogg/params"
)

// writesDDL reports whether the blocks must say which DDL they take.
func (p *Proposal) writesDDL() bool {
	return p.Load.HasDDL && p.Site.Kind == ogg.Replicat || slices.ContainsFunc(p.Site.Files, func(f *params.File) bool { return f.DDL.Given() })
}

// ddl makes each statement that runs today run once.
func (w *writer) ddl(b *block, own []*table) {
	if !w.writesDDL() {
		return
	}
	today := w.Site.Files[b.parent].DDL
	var options []string
	if today.Mapped {
		options = append(options, "INCLUDE MAPPED")
	}
	if b == w.takerOfOtherDDL() {
		options = append(options, "INCLUDE OTHER")
	}
	if len(w.blocks) == 1 && today.Unmapped {
		options = append(options, "INCLUDE UNMAPPED")
	}
	options = append(options, today.Rules...)
	if !slices.ContainsFunc(options, func(option string) bool { return strings.HasPrefix(option, "INCLUDE") }) {
		if w.Site.Kind == ogg.Replicat {
			w.line("DDL EXCLUDE ALL")
		}
		return
	}
	for _, name := range w.ddlExclusions(b, own) {
		options = append(options, "EXCLUDE OBJNAME "+name)
	}
	w.line("DDL %s", strings.Join(options, " &\n  "))
}

func (w *writer) takerOfOtherDDL() *block {
	if group := slices.IndexFunc(w.Site.Files, func(f *params.File) bool { return f.DDL.Other }); group >= 0 {
		return cmp.Or(w.blockOf(group), w.blocks[0])
	}
	return nil
}

// ddlExclusions names the objects whose DDL nobody applies today, and the tables whose first range is elsewhere.
// OBJNAME may be read as the source's name or the target's, so a renamed table gets both.
func (w *writer) ddlExclusions(b *block, own []*table) (names []string) {
	for _, t := range own {
		if b.tables[t].Range > 1 && b.tables[t].thread == 0 {
			names = append(names, w.name(t).String())
			for _, m := range t.statements() {
				if m.appliesRows() && m.Target != nil {
					names = append(names, t.target(m).String())
				}
			}
		}
	}
	names = append(names, w.withoutDDL...)
	slices.Sort(names)
	return slices.CompactFunc(names, strings.EqualFold)
}

// neverApplied returns the objects that DDL parameters exclude, unless another group applies their DDL.
func (p *Proposal) neverApplied() (names []string) {
	type object struct {
		group int
		key   string
	}
	excluded, applied := map[object]bool{}, map[string]bool{}
	for group, f := range p.Site.Files {
		for _, name := range f.DDL.Excluded {
			excluded[object{group, objectKey(name.Folded())}] = true
		}
	}
	if len(excluded) == 0 {
		return nil
	}
	for _, t := range p.tables {
		for _, m := range t.mappings {
			source, target := objectKey(t.Parts), strings.ToUpper(t.targetKey(m))
			if m.appliesRows() && !excluded[object{m.group, source}] && !excluded[object{m.group, target}] {
				applied[source], applied[target] = true, true
			}
		}
	}
	for _, f := range p.Site.Files {
		for _, name := range f.DDL.Excluded {
			if !applied[objectKey(name.Folded())] {
				names = append(names, name.String())
			}
		}
	}
	return names
}

// checkDDL refuses DDL parameters that cannot be divided.
func (p *Proposal) checkDDL() error {
	for _, f := range p.Site.Files {
		if f.DDL.Unclear {
			return f.DDL.Errorf("cannot tell how to divide this DDL parameter: give each INCLUDE the scope MAPPED, or OTHER alone")
		}
	}
	if p.writesDDL() && len(p.blocks) > 1 && slices.ContainsFunc(p.Site.Files, func(f *params.File) bool { return f.DDL.Unmapped }) {
		p.Notes = append(p.Notes, "each group now takes the DDL of its own tables, so that of tables which nobody maps is no longer applied")
	}
	return nil
}

func objectKey(parts []string) string {
	return strings.ToUpper(strings.Join(parts[max(len(parts)-2, 0):], "."))
}
