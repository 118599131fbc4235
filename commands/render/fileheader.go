package render

import (
	"cmp"
	"encoding/hex"
	"fmt"
	"strconv"

	"logdump/trail"
	"logdump/trail/format"
	"logdump/trail/text"
)

func (v recordView) fileHeader() {
	v.summary(lenColumns)
	v.putName("Name: ")
	v.Put("\n")
	header := v.rec.File().Header
	if v.FileHeader != On {
		v.dumpData(v.rec.Data())
		v.Put("\n")
	}
	if v.FileHeader == Off {
		return
	}
	// RECLEN does not apply here, as people's scripts take a token's value from its dump.
	for group := range header.Groups() {
		v.tokenLine("GroupID", group.Token, group.Name(), len(group.Value))
		for field := range group.Fields() {
			v.tokenLine("TokenID", field.Token, field.Name(), len(field.Value))
			v.dump(field.Value, v.EBCDICDump)
		}
	}
	v.Put("\n")
	if v.FileHeader != Detail {
		return
	}
	for group := range header.Groups() {
		v.Put(v.Colors.Strong.Paint(cmp.Or(group.Name(), fmt.Sprintf("Group x%02x", group.ID))), "\n")
		for field := range group.Fields() {
			v.Put("  ", cmp.Or(field.Name(), fmt.Sprintf("x%02x", field.ID)), ": ", v.headerValue(field), "\n")
		}
	}
	v.Put("\n")
}

func (p *Printer) headerValue(field format.HeaderField) string {
	const longestHex = 24
	number, isNumber := field.Number()
	value, isText := field.Text()
	switch {
	case !field.IsSet():
		return "not set"
	case isText:
		return text.Safe(value)
	case isNumber && field.Kind() == format.TimeField:
		return p.Clock.Format(trail.Timestamp(number))
	case isNumber && field.Key == format.KeyVendor:
		return VendorName(field)
	case isNumber && field.Key == format.KeyCompatibility:
		return fmt.Sprintf("%d (%s)", number, FormatName(int(number)))
	case isNumber && field.Kind() == format.NumberField:
		return strconv.FormatInt(number, 10)
	case len(field.Value) > longestHex:
		return text.Count(len(field.Value), "byte")
	}
	return "0x" + hex.EncodeToString(field.Value)
}

// VendorName names the kind of database in a header's field.
func VendorName(field format.HeaderField) string {
	const oracle = 7
	switch code, ok := field.Number(); {
	case !ok:
		return "unknown"
	case code == oracle:
		return "ORACLE"
	default:
		return strconv.FormatInt(code, 10)
	}
}

// FormatName names the format of a Compatibility level, and says where that is inferred.
func FormatName(level int) string {
	names := []string{"unknown", "probably 10.0", "probably 10.4 or 11.1", "11.2", "probably 12.1", "12.2", "12.3", "probably 19.1 or later"}
	return names[max(min(level, len(names)-1), 0)]
}

// HeaderSummary says in one line what a file header holds.
func (p *Printer) HeaderSummary(header *format.Header) string {
	summary := "format " + FormatName(header.Compatibility())
	add := func(label string, key format.HeaderKey) {
		if value, ok := header.Field(key).Text(); ok {
			summary += label + value
		}
	}
	add(", by ", format.KeyProducer)
	add(", CSN ", format.KeyFirstCSN)
	add(" to ", format.KeyLastCSN)
	return summary
}
