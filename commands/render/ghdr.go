package render

import (
	"logdump/trail"
)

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
	switch database, table := rec.MetadataIndexes(); {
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

func (p *Printer) ghdrLetter(label string, b byte, after string) {
	p.buffer = append(append(p.buffer, label...), ' ', ' ', ' ', ' ', printable(b))
	p.ghdrHex(int(b), 2, after)
}

func (p *Printer) ghdrNumber(label string, n, digits int, after string) {
	p.Put(label)
	p.PutInt(int64(n), 5)
	p.ghdrHex(n, digits, after)
}

func (p *Printer) ghdrHex(n, digits int, after string) {
	p.Put("  (x")
	p.putHex(uint64(n), digits)
	p.Put(")", after)
}
