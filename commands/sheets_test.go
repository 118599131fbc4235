package commands

import (
	"fmt"
	"testing"

	"logdump/trail"
	"logdump/trail/format"
	tt "logdump/trail/trailtest"
)

func TestAnswersForPrograms(t *testing.T) {
	table := &tt.Table{Name: "S.PET", Columns: []format.Column{tt.Key(tt.Varchar("ID", 5)), tt.Varchar("KIND", 40)}}
	b := tt.NewBuilder(tt.Release12, 0)
	insert := b.Add(tt.Record{Type: trail.Insert, Table: table, TransInd: trail.Only, CSN: "41", ID: "1.2", After: tt.Values("7", "cat")})
	remove := b.Add(tt.Record{Type: trail.Delete, Table: table, TransInd: trail.Only, CSN: "42", ID: "1.3", Before: tt.Values("7")})
	open := "open " + b.Save(t, t.TempDir()) + "; "
	const at = "2026-03-02 09:00:00.000000"
	for command, want := range map[string]string{
		"describe pet as csv": `table,seqno,rba,time,column,type,key,nullable\r?\nS.PET,0,\d+,` + at + `,ID,VARCHAR\(5\),true,true\r?\nS.PET,0,\d+,` + at + `,KIND,VARCHAR\(40\),false,true\r?\n$`,
		"describe pet as json": `\{"table":"S.PET","seqno":0,"rba":\d+,"time":"` + at + `","columns":\[\{"name":"ID","type":"VARCHAR\(5\)","key":true,"nullable":true\},` +
			`\{"name":"KIND","type":"VARCHAR\(40\)","key":false,"nullable":true\}\],"changes":\[\],"ddl":\[\]\}\n$`,
		"row pet 7 as csv": fmt.Sprintf(`S.PET,I,%s,0,%d,41,1.2,,"\{""ID"":""7"",""KIND"":""cat""\}",,committed\r?\n`+
			`S.PET,D,%[1]s,0,%[3]d,42,1.3,"\{""ID"":""7""\}",,,committed\r?\n$`, at, insert, remove),
		fmt.Sprintf("transaction %d checkpoint %[1]d replicat R as json", insert): fmt.Sprintf(`"rba":%d,"end_seqno":0,"end_rba":%d,"csn":"41",.*`+
			`"skip":"ALTER REPLICAT R, EXTSEQNO 0, EXTRBA %[2]d","between":0,"changes":1\}\n$`, insert, remove),
		fmt.Sprintf("transaction %d checkpoint %d as json", remove, insert): `"csn":"42",.*"skip":null,"between":1,"changes":1\}\n$`,
	} {
		expect(t, open+command, Success, want)
	}
}
