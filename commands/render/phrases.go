package render

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/dustin/go-humanize"

	"logdump/trail"
	"logdump/trail/text"
)

// Size words a number of bytes, such as "1.2 MB".
func Size(bytes int64) string { return humanize.Bytes(uint64(bytes)) }

// Capitalised returns an ASCII word with its first letter in upper case.
func Capitalised(word string) string { return strings.ToUpper(word[:1]) + word[1:] }

// InBrackets returns " (s)", or nothing for nothing.
func InBrackets(s string) string {
	if s == "" {
		return ""
	}
	return " (" + s + ")"
}

// Joined joins the parts that are not empty.
func Joined(separator string, parts ...string) string {
	return strings.Join(slices.DeleteFunc(parts, func(part string) bool { return part == "" }), separator)
}

// SomeNames lists the first n names, and counts the rest.
func SomeNames(names []string, n int) string {
	list := text.Safe(strings.Join(names[:min(n, len(names))], " "))
	if len(names) > n {
		list += " +" + strconv.Itoa(len(names)-n)
	}
	return list
}

// SeqnoAndRBA words a position as GoldenGate does.
func SeqnoAndRBA(p trail.Position) string { return fmt.Sprintf("seqno %d, RBA %d", p.Seqno, p.RBA) }

// Field writes a label and its value, in a block of such lines.
func (p *Printer) Field(label, format string, args ...any) {
	p.Linef("  %-13s%s", label, fmt.Sprintf(format, args...))
}

// Incomplete says what a report cannot tell, if it has met damage.
func (p *Printer) Incomplete(damaged bool, what string) {
	if damaged {
		p.StyledParagraph(p.Colors.Alert, "", "Part of the trail cannot be read, so this cannot tell "+what+".")
	}
}

// Identity says which transaction it is, in terms that hold in any trail.
func (p *Printer) Identity(tx *trail.Transaction) string {
	return fmt.Sprintf("CSN %s, id %s, %s", tx.CSN(), cmp.Or(tx.ID(), "unknown"), p.Clock.Seconds(tx.Time))
}

// TimeHeading is the heading of a column of times, which names the zone.
func (p *Printer) TimeHeading(t trail.Timestamp) string {
	return "Time (" + p.ZoneName(t) + ")"
}

// ZoneName names the zone of all the times in a report, of which t is one. Where the
// clocks change in that year, it gives both names, as either would be false for some.
func (p *Printer) ZoneName(t trail.Timestamp) string {
	newYear := time.Date(t.Time().Year(), time.January, 1, 0, 0, 0, 0, p.Clock.Zone())
	inJanuary, _ := newYear.Zone()
	inJuly, _ := newYear.AddDate(0, 6, 0).Zone()
	if inJanuary == inJuly {
		return p.ZoneAt(t)
	}
	return text.Safe(inJanuary + "/" + inJuly)
}

// ZoneAt names the zone of one time, with its offset.
func (p *Printer) ZoneAt(t trail.Timestamp) string {
	at := t.Time().In(p.Clock.Zone())
	zone, offset := at.Zone()
	if offset != 0 && !strings.ContainsAny(zone, "+-") {
		zone += at.Format(" -07:00") // CST is both China's and Chicago's
	}
	return text.Safe(zone)
}
