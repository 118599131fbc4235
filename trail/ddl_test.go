package trail_test

import (
	"fmt"
	"strings"
	"testing"

	"logdump/trail"
	"logdump/trail/format"
	"logdump/trail/trailtest"
)

func ddlTags(t *testing.T, data string) (format.DDLTags, error) {
	records := trailtest.Reader(t, trailtest.File(t, trailtest.Release11, trailtest.Record{Type: trail.DDL, Data: []byte(data)}))
	for {
		rec, err := records.Next()
		if err != nil {
			t.Fatal(err)
		}
		if rec.Type == trail.DDL {
			return rec.DDL()
		}
	}
}

func TestDDLTags(t *testing.T) {
	for data, want := range map[string]string{
		",B3='HR',,B4='EMP',,C1='comment on table e is 'a',C2='b'',": "B3=HR|B4=EMP|C1=comment on table e is 'a',C2='b'",
		",B4='EMP',,C1=drop table 'x', y":                            "B4=EMP|C1=drop table 'x', y",
		",C1='create x',,B3='A',,B4='',\x00":                         "C1=create x|B3=A|B4=",
		",C1='create x',,C17('1')='NLS_SORT',,C18('1')='',,G14='S',": "C1=create x|C17('1')=NLS_SORT|C18('1')=|G14=S",
		",C1='alter table t comment 'a'',,B3=''b''',,B3='shop',":     "C1=alter table t comment 'a'',,B3=''b''|B3=shop",
		`,C1='alter table t comment 'a\',,B3=\'b'',,B2='',`:          `C1=alter table t comment 'a\',,B3=\'b'|B2=`,
		"\x91\x07cipher": "",
	} {
		tags, err := ddlTags(t, data)
		var got []string
		for _, tag := range tags {
			got = append(got, fmt.Sprintf("%s=%s", tag.Name, tag.Value))
		}
		if strings.Join(got, "|") != want || (err != nil) != (want == "") {
			t.Errorf("%q: got %q, %v, want %q", data, got, err, want)
		}
	}
}

func TestDDLNamesItsObjects(t *testing.T) {
	tags, _ := ddlTags(t, ",B3='HR',,B4='IX',,C12='HR',,C13='EMP',")
	base := string(tags.Get(format.TagBaseSchema)) + "." + string(tags.Get(format.TagBaseObject))
	if tags.Object() != "HR.IX" || base != "HR.EMP" {
		t.Errorf("%q on %q", tags.Object(), base)
	}
}
