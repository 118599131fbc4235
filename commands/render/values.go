package render

import (
	"bytes"
	"cmp"
	"encoding/hex"

	"logdump/trail/format"
	"logdump/trail/row"
	"logdump/trail/text"
)

// appendValue spells a value so that no two look alike: text is in quotes,
// which also shows its padding, and NULL and absent are not.
func appendValue(b []byte, v row.Value) []byte {
	switch {
	case v.Kind == row.Absent:
		return append(b, "(absent)"...)
	case v.Kind == row.Null:
		return append(b, "NULL"...)
	case v.IsBytes():
		return hex.AppendEncode(append(b, "0x"...), v.Bytes)
	case v.Kind == row.Text:
		return append(text.AppendSafe(append(b, '\''), v.Bytes), '\'')
	}
	return append(b, v.Bytes...)
}

// ValueText is appendValue for a string.
func ValueText(v row.Value) string { return string(appendValue(nil, v)) }

func (v recordView) values(c *row.Change) {
	switch c.Op {
	case row.Raw:
		v.cannot("decode", c.Fault)
		v.dump(c.Data, v.EBCDICDump)
	case row.DDL:
		v.ddl(c.DDL)
	case row.Truncate:
	default:
		if c.Fault != nil {
			v.cannot("decode", c.Fault)
		} else if c.Doubtful {
			v.cannot("be sure of the columns", row.ErrDoubtful)
		}
		v.rowTable(c)
		if c.HasPieces {
			v.cannot("show all of it", row.ErrHasPieces)
		}
	}
}

func (v recordView) ddl(tags format.DDLTags) {
	labels := map[string]string{
		format.TagSchema: "Schema", format.TagObject: "Object", format.TagObjectType: "Type", format.TagOperation: "Operation",
	}
	for _, tag := range tags {
		if tag.Name != format.TagStatement && len(tag.Value) > 0 {
			v.Putf("  %-10s %s\n", cmp.Or(labels[tag.Name], tag.Name), text.AppendSafe(nil, tag.Value))
		}
	}
	label := "Statement"
	for line := range bytes.Lines(tags.Get(format.TagStatement)) {
		line = bytes.ReplaceAll(bytes.TrimRight(line, "\r\n"), []byte("\t"), []byte("    "))
		v.Putf("  %-10s %s\n", label, text.AppendSafe(nil, line))
		label = ""
	}
}
