package render

import (
	"fmt"
	"slices"
	"strings"

	"logdump/filter"
	"logdump/trail/text"
)

// Filter writes the filter's state and criteria.
func (p *Printer) Filter(f *filter.Filter) {
	state := "DISABLED"
	if f.Active() && !f.Disabled() {
		state = "ENABLED"
	}
	p.Linef("Data filters are %s", state)
	p.criteria("Include", f, &f.Include)
	p.criteria("Exclude", f, &f.Exclude)
	if f.Where != nil {
		p.Where(f.Where)
	}
}

func (p *Printer) criteria(name string, f *filter.Filter, list *filter.List) {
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
	numbers := map[filter.Kind]int{filter.FileName: 0, filter.Hex: 0, filter.String: 0}
	for _, c := range list.Criteria() {
		label := string(c.Kind)
		if c.Kind != filter.Hex && c.Kind != filter.RBA && c.Kind != filter.CSN {
			label = Capitalised(strings.ToLower(label))
		}
		if n, numbered := numbers[c.Kind]; numbered {
			label = fmt.Sprintf("%s-%d", label, n)
			numbers[c.Kind]++
		}
		if c.Kind == filter.Column && list == &f.Include && list.IsMixed() {
			c.Text += ", which must hold as well"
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

// Where writes the WHERE condition, which may be nil.
func (p *Printer) Where(w *filter.Where) {
	if w == nil {
		p.Linef("WHERE is OFF")
	} else {
		p.Linef("WHERE %s", w.Text)
	}
}

// Pointer writes as much of a typed text as fits a line, with a mark under the byte at an offset.
func (p *Printer) Pointer(typed string, offset int) {
	const indent, more = "  ", "..."
	room := p.Width() - len(indent) - 2*len(more) - 1
	typed = strings.ReplaceAll(typed, "\t", " ")
	before, after := text.Safe(typed[:offset]), text.Safe(typed[offset:])
	if keep := max(room*2/3, room-width(after)); width(before) > keep {
		_, before = Cut(before, width(before)-keep)
		before = more + before
	}
	if head, rest := Cut(after, room+len(more)-width(before)); rest != "" {
		after = head + more
	}
	p.Put(indent, before, after, "\n", indent)
	p.PutBlanks(width(before))
	p.Alertf("^")
}
