package commands

import (
	"strings"
	"testing"

	"logdump/trail"
	"logdump/trail/format"
	tt "logdump/trail/trailtest"
)

// The layouts are those that TestPublishedOutput holds to the original's, with invented records. ¶ ends a line, after its blanks.
func TestLayoutOfEachRelease(t *testing.T) {
	t.Chdir(t.TempDir())
	table := &tt.Table{Name: "shop.pet", Columns: []format.Column{tt.Key(tt.Integer("id", 0)), tt.Varchar("kind", 40)}}
	for _, c := range []struct {
		form        tt.Form
		rec         tt.Record
		lines, want string
	}{
		{tt.Release11, tt.Record{Type: trail.FieldComp, After: tt.Values("7", "parrot"), RowID: "AABcdeAAFAAAGhiAAB\x00\x01"}, "ggstoken on; sft 15", oracleUpdate},
		{tt.Release19, tt.Record{Type: trail.PKUpdate, Before: tt.Values("7"), After: tt.Values("8")}, "ggstoken detail; sft 115", keyUpdate},
		{tt.Release19, tt.Record{Type: trail.Insert, After: tt.Values("7", "parrot")}, "ggstoken detail; sfmd tdr; n", definitionAndInsert},
	} {
		c.rec.Table, c.rec.TransInd, c.rec.CSN, c.rec.ID, c.rec.AuditRBA = table, trail.Only, "4711", "3.1.42", 95
		out, _ := typed(t, "open "+tt.File(t, c.form, c.rec)+"; timeoffset gmt +09; ghdr on; detail data; "+c.lines, false)
		if got := "\n" + strings.ReplaceAll(out[max(strings.Index(out, "___"), 0):], "\n", "¶\n"); got != c.want {
			t.Errorf("release %s, %s: got%s", c.form.Release, c.rec.Type, got)
		}
	}
}

const oracleUpdate = `
___________________________________________________________________ ¶
Hdr-Ind    :     E  (x45)     Partition  :     .  (x04)  ¶
UndoFlag   :     .  (x00)     BeforeAfter:     A  (x41)  ¶
RecLength  :    28  (x001c)   IO Time    : 2026/03/02 18:00:00.000.000   ¶
IOType     :    15  (x0f)     OrigNode   :   255  (xff) ¶
TransInd   :     .  (x03)     FormatType :     R  (x52) ¶
SyskeyLen  :     0  (x00)     Incomplete :     .  (x00) ¶
AuditRBA   :         95       AuditPos   : 8400 ¶
Continued  :     N  (x00)     RecCount   :     1  (x01) ¶
¶
2026/03/02 18:00:00.000.000 FieldComp            Len    28 RBA 525 ¶
Name: shop.pet ¶
After  Image:                                             Partition 4   G  s   ¶
 0000 000a 0000 0000 0000 0000 0007 0001 000a 0000 | ....................  ¶
 0006 7061 7272 6f74                               | ..parrot  ¶
Column     0 (x0000), Len    10 (x000a)  ¶
 0000 0000 0000 0000 0007                          | ..........  ¶
Column     1 (x0001), Len    10 (x000a)  ¶
 0000 0006 7061 7272 6f74                          | ....parrot  ¶
  ¶
GGS tokens: ¶
 5200 0014 4141 4263 6465 4141 4641 4141 4768 6941 | R...AABcdeAAFAAAGhiA  ¶
 4142 0001 4c00 0004 3437 3131 3600 0006 332e 312e | AB..L...47116...3.1.  ¶
 3432                                              | 42  ¶
`

const keyUpdate = `
___________________________________________________________________ ¶
Hdr-Ind    :     E  (x45)     Partition  :     .  (x0c)  ¶
UndoFlag   :     .  (x00)     BeforeAfter:     A  (x41)  ¶
RecLength  :    30  (x001e)   IO Time    : 2026/03/02 18:00:00.000.000   ¶
IOType     :   115  (x73)     OrigNode   :   255  (xff) ¶
TransInd   :     .  (x03)     FormatType :     R  (x52) ¶
SyskeyLen  :     0  (x00)     Incomplete :     .  (x00) ¶
AuditRBA   :         95       AuditPos   : 13632 ¶
Continued  :     N  (x00)     RecCount   :     1  (x01) ¶
¶
2026/03/02 18:00:00.000.000 GGSPKUpdate          Len    30 RBA 852 ¶
Name: shop.pet  (TDR Index: 1) ¶
After  Image:                                             Partition x0c   G  s   ¶
 0e00 0000 0a00 0000 0000 0000 0000 0007 0000 0a00 | ....................  ¶
 0000 0000 0000 0000 0008                          | ..........  ¶
Before Image          Len    16 (x00000010) ¶
KeyLen    14 (x0000000e) ¶
KeyCol     0 (x0000), Len    10 (x000a)  ¶
 0000 0000 0000 0000 0007                          | ..........  ¶
¶
After Image           Len    14 (x0000000e) ¶
Column     0 (x0000), Len    10 (x000a)  ¶
 0000 0000 0000 0000 0008                          | ..........  ¶
  ¶
GGS tokens: ¶
TokenID x4c 'L' LOGCSN           Info x00  Length    4 ¶
 3437 3131                                         | 4711  ¶
TokenID x36 '6' TRANID           Info x00  Length    6 ¶
 332e 312e 3432                                    | 3.1.42  ¶
`

const definitionAndInsert = `
___________________________________________________________________ ¶
Hdr-Ind    :     E  (x45)     Partition  :     .  (x00)  ¶
UndoFlag   :     .  (x00)     BeforeAfter:     A  (x41)  ¶
RecLength  :   140  (x008c)   IO Time    : 2026/03/02 18:00:00.000.000   ¶
IOType     :   170  (xaa)     OrigNode   :     2  (x02) ¶
TransInd   :     .  (x03)     FormatType :     R  (x52) ¶
SyskeyLen  :     0  (x00)     Incomplete :     .  (x00) ¶
DDR/TDR index:   (001, 001)     AuditPos   : 10448 ¶
Continued  :     N  (x00)     RecCount   :     1  (x01) ¶
¶
2026/03/02 18:00:00.000.000 Metadata             Len 140 RBA 653 ¶
Table Name: shop.pet ¶
*¶
 1)Name          2)Data Type        3)External Length  4)Fetch Offset      5)Scale         6)Level¶
 7)Null          8)Bump if Odd      9)Internal Length 10)Binary Length    11)Table Length 12)Most Sig DT¶
13)Least Sig DT 14)High Precision  15)Low Precision   16)Elementary Item  17)Occurs       18)Key Column¶
19)Sub DataType 20)Native DataType 21)Character Set   22)Character Length 23)LOB Type     24)Partial Type¶
25)Remarks¶
*¶
TDR version: 11¶
Definition for table shop.pet¶
Record Length: 59¶
Columns: 2¶
id    134      8        0  0  0 1 0      8      8      0 0 0 0 0 1    0 1   3    0       -1      0 0 0¶
kind   64     40       14  0  0 1 0     40     40      0 0 0 0 0 1    0 0   0    0       -1      0 0 0¶
End of definition¶
___________________________________________________________________ ¶
Hdr-Ind    :     E  (x45)     Partition  :     .  (x0c)  ¶
UndoFlag   :     .  (x00)     BeforeAfter:     A  (x41)  ¶
RecLength  :    28  (x001c)   IO Time    : 2026/03/02 18:00:00.000.000   ¶
IOType     :     5  (x05)     OrigNode   :   255  (xff) ¶
TransInd   :     .  (x03)     FormatType :     R  (x52) ¶
SyskeyLen  :     0  (x00)     Incomplete :     .  (x00) ¶
AuditRBA   :         95       AuditPos   : 13632 ¶
Continued  :     N  (x00)     RecCount   :     1  (x01) ¶
¶
2026/03/02 18:00:00.000.000 Insert               Len    28 RBA 852 ¶
Name: shop.pet  (TDR Index: 1) ¶
After  Image:                                             Partition x0c   G  s   ¶
 0000 0a00 0000 0000 0000 0000 0007 0100 0a00 0000 | ....................  ¶
 0600 7061 7272 6f74                               | ..parrot  ¶
Column 0 (0x0000), Length 10 (0x000a).¶
 0000 0000 0000 0000 0007                          | ..........  ¶
Column 1 (0x0001), Length 10 (0x000a).¶
 0000 0600 7061 7272 6f74                          | ....parrot  ¶
  ¶
GGS tokens: ¶
TokenID x4c 'L' LOGCSN           Info x00  Length    4 ¶
 3437 3131                                         | 4711  ¶
TokenID x36 '6' TRANID           Info x00  Length    6 ¶
 332e 312e 3432                                    | 3.1.42  ¶
`
