package render

import (
	"fmt"
	"slices"
	"strings"

	"logdump/filter"
)

// Filter writes the filter's state and criteria.
func (p *Printer) Filter(f *filter.Filter) {
	state := "DISABLED"
	if f.Active() {
		state = "ENABLED"
	}
	p.Linef("Data filters are %s", state)
	p.criteria("Include", &f.Include)
	p.criteria("Exclude", &f.Exclude)
}

func (p *Printer) criteria(name string, list *filter.List) {
	p.Linef("%s  Match %s", name, list.Mode())
	var types []string
	for _, c := range list.Criteria {
		if c.Kind == filter.RecType && !slices.Contains(types, c.Text) {
			types = append(types, c.Text)
		}
	}
	if types != nil {
		p.Linef("Rectypes   : %s", strings.Join(types, ", "))
	}
	numbers := map[filter.Kind]int{filter.FileName: 0, filter.Hex: 0, filter.String: 0}
	for _, c := range list.Criteria {
		label := string(c.Kind)
		if c.Kind != filter.Hex && c.Kind != filter.RBA && c.Kind != filter.CSN {
			label = label[:1] + strings.ToLower(label[1:])
		}
		if n, numbered := numbers[c.Kind]; numbered {
			label, numbers[c.Kind] = fmt.Sprintf("%s-%d", label, n), n+1
		}
		if c.Kind != filter.RecType {
			p.Linef("%-11s: %s", label, c.Text)
		}
		for pair := range slices.Chunk(c.Bytes, 2) {
			p.putf("%X ", pair)
		}
		if c.Bytes != nil {
			p.endLine()
			p.flush()
		}
	}
}
