package render

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/dustin/go-humanize"

	"logdump/trail"
	"logdump/trail/text"
)

func size(bytes int64) string { return humanize.Bytes(uint64(bytes)) }

func capitalised(word string) string { return strings.ToUpper(word[:1]) + word[1:] }

func inBrackets(s string) string {
	if s == "" {
		return ""
	}
	return " (" + s + ")"
}

// joined joins the parts that are not empty.
func joined(separator string, parts ...string) string {
	return strings.Join(slices.DeleteFunc(parts, func(part string) bool { return part == "" }), separator)
}

// someNames lists the first n names, and counts the rest.
func someNames(names []string, n int) string {
	list := text.Safe(strings.Join(names[:min(n, len(names))], " "))
	if len(names) > n {
		list += " +" + strconv.Itoa(len(names)-n)
	}
	return list
}

func seqnoAndRBA(p trail.Position) string { return fmt.Sprintf("seqno %d, RBA %d", p.Seqno, p.RBA) }

// field writes a label and its value, in a block of such lines.
func (p *Printer) field(label, format string, args ...any) {
	p.Linef("  %-13s%s", label, fmt.Sprintf(format, args...))
}

// incomplete ends a report that has met damage.
func (p *Printer) incomplete(damaged bool, what string) {
	if damaged {
		p.styledParagraph(p.colors.alert, "", "Part of the trail cannot be read, so this cannot tell "+what+".")
	}
}

// identity says which transaction it is, in terms that hold in any trail.
func (p *Printer) identity(tx *trail.Transaction) string {
	return fmt.Sprintf("CSN %s, id %s, %s", tx.CSN(), cmp.Or(tx.ID(), "unknown"), p.Clock.Seconds(tx.Time))
}
