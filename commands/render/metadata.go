package render

import (
	"cmp"
	"fmt"
	"strings"

	"logdump/trail"
	"logdump/trail/charset"
	"logdump/trail/format"
	"logdump/trail/text"
)

const columnLegend = `*
 1)Name          2)Data Type        3)External Length  4)Fetch Offset      5)Scale         6)Level
 7)Null          8)Bump if Odd      9)Internal Length 10)Binary Length    11)Table Length 12)Most Sig DT
13)Least Sig DT 14)High Precision  15)Low Precision   16)Elementary Item  17)Occurs       18)Key Column
19)Sub DataType 20)Native DataType 21)Character Set   22)Character Length 23)LOB Type     24)Partial Type
`

func (v recordView) metadata() {
	var err error
	switch kind := v.rec.MetadataKind(); kind {
	case trail.DatabaseMetadata:
		err = v.database()
	case trail.TableMetadata:
		err = v.table()
	case trail.ReferenceMetadata:
		_, base := v.rec.MetadataIndexes()
		v.putName("Table Name: ")
		v.Putf("(Ref TDR Index: %d) \n", base)
	default:
		err = fmt.Errorf("metadata of kind %d is not known", kind)
	}
	if err != nil {
		v.cannot("decode", err)
		v.dumpData(v.rec.Data())
	}
}

func (v recordView) database() error {
	db, err := format.ParseDatabase(v.rec.Data(), v.rec.Order())
	if err != nil {
		return err
	}
	v.Putf("Database Name: %s \n*\nDDR Version: %d\n", text.Safe(db.Name), db.Version)
	v.Putf("Database type: %s\n", VendorName(v.rec.File().Header.Field(format.KeyVendor)))
	v.Putf("Character set ID: %s\n", charset.Name(db.Charset))
	v.Putf("National character set ID: %s\n", charset.Name(db.NationalCharset))
	v.Putf("Locale: %s\nCase sensitivity: % x\n", cmp.Or(text.Safe(db.Locale), "neutral"), db.CaseRules)
	v.Putf("TimeZone: %s\n*\n", text.Safe(db.TimeZone))
	return nil
}

func (v recordView) table() error {
	if v.modern() {
		v.Put("Table ")
	}
	v.putName("Name: ")
	v.Put("\n")
	def, err := v.rec.Table.Definition()
	if err != nil {
		return err
	}
	if v.Detail.Decodes() {
		names := make([]string, len(def.Columns))
		for i, c := range def.Columns {
			names[i] = c.Name
		}
		v.Paragraph("   ", "Columns: "+strings.Join(names, ", "))
		return nil
	}
	v.Put(columnLegend)
	if v.modern() {
		v.Put("25)Remarks\n")
	}
	v.Putf("*\nTDR version: %d\nDefinition for table %s\n", def.Version, text.Safe(v.rec.Name()))
	v.Putf("Record Length: %d\nColumns: %d\n", v.recordLength(def.Columns), len(def.Columns))
	longest := 0
	for _, c := range def.Columns {
		longest = max(longest, width(text.Safe(c.Name)))
	}
	bit := map[bool]int{true: 1}
	for _, c := range def.Columns {
		v.PutCell(Style{}, text.Safe(c.Name), longest)
		v.Putf("  %3d %6d %8d %2d  0 %d 0 %6d %6d %6d %d %d 0 0 %d    0 %d %3d %4d %8d %6d 0 0\n",
			c.Type, c.ExternalLength, c.FetchOffset, c.Scale, bit[c.Nullable], c.InternalLength, c.BinaryLength, c.TableLength,
			c.MostSignificant, c.LeastSignificant, bit[c.Elementary], bit[c.Key], c.SubType, c.NativeType, c.Charset, c.CharLength)
	}
	v.Put("End of definition\n")
	return nil
}

// recordLength is what the original prints: the end of the last column in a fetched row.
func (v recordView) recordLength(columns []format.Column) int {
	if len(columns) == 0 {
		return 0
	}
	last := columns[len(columns)-1]
	const overhead, lengthPrefix = 3, 2 // bytes
	length := last.FetchOffset + last.InternalLength + overhead
	if last.HasOwnLength() {
		length += lengthPrefix
	}
	if !v.modern() {
		length += length % 2 // rounds up to even
	}
	return length
}
