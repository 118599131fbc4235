package render

import (
	"errors"
	"strconv"

	"golang.org/x/text/encoding/charmap"

	"logdump/trail"
	"logdump/trail/format"
	"logdump/trail/row"
	"logdump/trail/text"
)

// Level is how much of something is shown.
type Level string

// The levels. Data, Values and Changes are those of DETAIL alone.
const (
	Off     Level = "OFF"
	On      Level = "ON"
	Detail  Level = "DETAIL"
	Data    Level = "DATA"
	Values  Level = "VALUES"
	Changes Level = "CHANGES"
)

// Decodes reports whether the level shows columns by name and value.
func (l Level) Decodes() bool { return l == Values || l == Changes }

// Display is the switches that decide how a record is shown.
type Display struct {
	Ghdr, Detail, FileHeader, HeaderTokens, GGSTokens, UserTokens Level
	RecLen                                                        int
	EBCDICDump, EBCDICHeader                                      bool
}

// DefaultDisplay returns the switches as a session starts with them.
func DefaultDisplay() Display {
	return Display{Ghdr: Off, Detail: Off, FileHeader: Off, HeaderTokens: Off, GGSTokens: Off, UserTokens: Off, RecLen: 140}
}

// firstModern is the Compatibility from which the original changed a few labels.
const firstModern = 7

// recordView is one record being shown.
type recordView struct {
	*Printer
	*Display
	rec *trail.Record
}

// Record writes a record. Change is its decoded form, which DETAIL VALUES needs for a change.
func (p *Printer) Record(rec *trail.Record, d *Display, change *row.Change) {
	v := recordView{p, d, rec}
	defer p.Flush()
	if rec.Type == trail.FileHeader {
		v.fileHeader()
		return
	}
	v.parts()
	v.ghdr()
	if rec.Type == trail.Metadata {
		v.summary(unpadded)
		v.metadata()
	} else {
		v.summary(lenColumns)
		v.nameAndImage()
		v.body(change)
	}
	v.tokens()
}

func (v recordView) modern() bool { return v.rec.File().Header.Compatibility() >= firstModern }

// parts writes what HEADERTOKEN asks for.
func (v recordView) parts() {
	if v.HeaderTokens == Off {
		return
	}
	raw := v.rec.Bytes()
	closing := raw[len(raw)-format.MarkerSize:]
	start, end := format.Token{ID: raw[0], Info: raw[1]}, format.Token{ID: closing[0], Info: closing[1]}
	v.tokenLine("TokenID", start, format.PartName(start.ID), len(raw))
	for part := range v.rec.Parts().All() {
		v.tokenLine("TokenID", part, format.PartName(part.ID), len(part.Value))
		if part.ID == format.PartHeader && v.HeaderTokens == Detail {
			v.dump(part.Value, v.EBCDICDump)
		}
	}
	v.tokenLine("TokenID", end, format.PartName(end.ID), len(raw))
}

// The widths of the number after Len. The original does not pad that of a metadata record.
const lenColumns, unpadded = 5, 0

// summary writes the line with a record's time, type, length and RBA.
func (v recordView) summary(lengthWidth int) {
	v.Put("\n")
	v.buffer = v.Clock.Append(v.buffer, v.rec.Time())
	v.Put(" ")
	v.PutCell(v.Colors.Operation(v.rec.Type), v.rec.Type.String(), 20)
	v.Put(" Len ")
	v.PutInt(int64(v.rec.Len()), lengthWidth)
	v.Put(" RBA ")
	v.PutInt(v.rec.RBA, 0)
	v.Put(" \n")
}

func (v recordView) putName(label string) {
	name := v.rec.Name()
	if v.EBCDICHeader && v.rec.Table != nil {
		name, _ = charmap.CodePage037.NewDecoder().String(name) // every byte has a character
	}
	v.Put(label, v.Colors.Table.Paint(text.Safe(name)), " ")
}

func (v recordView) nameAndImage() {
	rec := v.rec
	v.putName("Name: ")
	if index, ok := rec.TableIndex(); ok {
		v.Put(" (TDR Index: ")
		v.PutInt(int64(index), 0)
		v.Put(") ")
	}
	if rec.IsBefore() {
		v.Put("\n", v.Colors.Before.Paint("Before Image:"))
	} else {
		v.Put("\n", v.Colors.After.Paint("After  Image:"))
	}
	v.PutBlanks(45)
	v.Put("Partition ")
	if v.modern() {
		v.Put("x")
		v.putHex(uint64(rec.Header().Partition), 2)
	} else {
		v.PutInt(int64(rec.Header().Partition), 0)
	}
	user := " "
	if len(rec.UserTokens()) > 0 {
		user = "U"
	}
	v.Put("   G", user, " ", transIndLetter(rec), "   \n")
}

// transIndLetter is the letter for a record's TransInd: begin, middle, end or single.
func transIndLetter(rec *trail.Record) string {
	const letters = "bmes?"
	i := min(int(rec.TransInd()), len(letters)-1)
	return letters[i : i+1]
}

func (v recordView) dumpData(data []byte) { v.dump(data[:min(len(data), v.RecLen)], v.EBCDICDump) }

func (v recordView) body(change *row.Change) {
	if v.Detail.Decodes() && change != nil {
		v.values(change)
		return
	}
	v.dumpData(v.rec.Data())
	if v.Detail == Off {
		return
	}
	before, after, err := v.rec.Images()
	lengthSize := v.rec.Type.BeforeLengthSize()
	switch {
	case errors.Is(err, trail.ErrNoColumns):
	case err != nil:
		v.cannot("show the columns", err)
	case lengthSize == 0: // the record has one image, so before or after is empty
		v.columns(before, "Column", v.modern())
		v.columns(after, "Column", v.modern())
	default:
		lengthLabel, columnLabel := "KeyLen", "KeyCol"
		if v.rec.Type.IsUnified() {
			lengthLabel, columnLabel = "BeforeColumnLen", "Column"
		}
		v.putNumber("Before Image          Len", len(before.Bytes)+lengthSize, 8, " \n")
		v.putNumber(lengthLabel, len(before.Bytes), 8, " \n")
		v.columns(before, columnLabel, false)
		v.putNumber("\nAfter Image           Len", len(after.Bytes), 8, " \n")
		v.columns(after, "Column", false)
	}
}

func (v recordView) cannot(what string, why error) {
	v.Put(v.Colors.Hint.Paint("Cannot "+what+": "+text.Safe(why.Error())), "\n")
}

func (v recordView) columns(image format.Image, label string, modern bool) {
	for field := range image.Fields() {
		if modern {
			v.putModernNumber("Column", field.Index, ", ")
			v.putModernNumber("Length", len(field.Value), ".\n")
		} else {
			v.putNumber(label, field.Index, 4, ", ")
			v.putNumber("Len", len(field.Value), 4, "  \n")
		}
		if v.Detail == Data {
			v.dumpData(field.Value)
		}
	}
}

// putNumber writes a number in decimal and in hex, as in "Len    10 (x000a)".
func (p *Printer) putNumber(label string, n, hexWidth int, suffix string) {
	p.buffer = append(append(p.buffer, label...), ' ')
	p.PutInt(int64(n), 5)
	p.buffer = append(p.buffer, " (x"...)
	p.putHex(uint64(n), hexWidth)
	p.buffer = append(append(p.buffer, ')'), suffix...)
}

// putModernNumber is putNumber as recent releases have it: "Length 10 (0x000a)".
func (p *Printer) putModernNumber(label string, n int, suffix string) {
	p.buffer = append(strconv.AppendInt(append(append(p.buffer, label...), ' '), int64(n), 10), " (0x"...)
	p.putHex(uint64(n), 4)
	p.buffer = append(append(p.buffer, ')'), suffix...)
}

func (v recordView) tokens() {
	if tokens := v.rec.Tokens(); v.GGSTokens != Off && len(tokens.Bytes) > 0 {
		v.Put("  \nGGS tokens: \n")
		if v.GGSTokens == On || !tokens.WellFormed() {
			v.dump(tokens.Bytes, v.EBCDICDump)
		} else {
			for token := range tokens.All() {
				v.tokenLine("TokenID", token, format.TokenName(token.ID), len(token.Value))
				v.dump(token.Value, v.EBCDICDump)
			}
		}
	}
	tokens := v.rec.UserTokens()
	if v.UserTokens == Off || len(tokens) == 0 {
		return
	}
	v.Putf("  \nUser tokens: %4d bytes \n", len(tokens))
	if v.UserTokens != Detail {
		return
	}
	for name, value := range tokens.All() {
		v.Putf("%-20s: %s \n", text.AppendSafe(nil, name), text.AppendSafe(nil, value))
	}
	if !tokens.WellFormed() {
		v.dump(tokens, v.EBCDICDump)
	}
}

// Scanned writes the line that NOTIFY asks for. With scrolling it ends in a carriage return, so that the next overwrites it.
func (p *Printer) Scanned(records int64, rec *trail.Record, scrolling bool) {
	end := "\n"
	if scrolling {
		end = "\r"
	}
	p.Putf("Scanned %9d records, RBA %10d, %s%s", records, rec.RBA, p.Clock.Format(rec.Time()), end)
	p.Flush()
}

// ghdr writes the record's header, in two columns.
func (v recordView) ghdr() {
	if v.Ghdr == Off {
		return
	}
	rec, h := v.rec, v.rec.Header()
	v.Put("___________________________________________________________________ \n")
	v.ghdrLetter("Hdr-Ind    : ", h.Indicator, "     ")
	v.ghdrLetter("Partition  : ", h.Partition, "  \n")
	v.ghdrLetter("UndoFlag   : ", h.UndoFlag, "     ")
	v.ghdrLetter("BeforeAfter: ", h.BeforeAfter, "  \n")
	v.ghdrNumber("RecLength  : ", rec.Len(), 4, "   IO Time    : ")
	v.buffer = append(v.Clock.Append(v.buffer, rec.Time()), "   \n"...)
	v.ghdrNumber("IOType     : ", int(rec.Type), 2, "     ")
	v.ghdrNumber("OrigNode   : ", int(h.OrigNode), 2, " \n")
	v.ghdrLetter("TransInd   : ", byte(rec.TransInd()), "     ")
	v.ghdrLetter("FormatType : ", h.FormatType, " \n")
	v.ghdrNumber("SyskeyLen  : ", int(h.SyskeyLen), 2, "     ")
	v.ghdrLetter("Incomplete : ", h.Incomplete, " \n")
	database, table := rec.MetadataIndexes()
	switch {
	case rec.Type != trail.Metadata:
		v.Put("AuditRBA   : ")
		v.PutInt(int64(h.AuditRBA), 10)
		v.Put("  ")
	case v.modern():
		v.Putf("DDR/TDR index:   (%03d, %03d)", database, table)
	default:
		v.Putf("DDR/TDR Idx:   (%03d, %03d)", database, table)
	}
	v.Put("     AuditPos   : ")
	v.PutInt(h.AuditPos, 0)
	v.Put(" \nContinued  :     ", [...]string{"N", "Y"}[min(h.Continued, 1)])
	v.ghdrHex(int(h.Continued), 2, "     ")
	v.ghdrNumber("RecCount   : ", int(h.RecCount), 2, " \n")
}

func (p *Printer) ghdrLetter(label string, b byte, suffix string) {
	p.buffer = append(append(p.buffer, label...), ' ', ' ', ' ', ' ', printable(b))
	p.ghdrHex(int(b), 2, suffix)
}

func (p *Printer) ghdrNumber(label string, n, hexWidth int, suffix string) {
	p.Put(label)
	p.PutInt(int64(n), 5)
	p.ghdrHex(n, hexWidth, suffix)
}

func (p *Printer) ghdrHex(n, hexWidth int, suffix string) {
	p.Put("  (x")
	p.putHex(uint64(n), hexWidth)
	p.Put(")", suffix)
}
