package mask_test

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"testing/cryptotest"

	"logdump/trail"
	"logdump/trail/charset"
	"logdump/trail/format"
	"logdump/trail/row"
	"logdump/trail/trailtest"
	"logdump/trail/write/mask"
)

// planter builds a big-endian trail by hand, with a marker wherever data can be.
type planter struct {
	random  *rand.Rand
	markers map[string]string // to where each is
	file    string
}

func (p *planter) plant(where, marker string) string {
	p.markers[marker] = where
	return marker
}

func (p *planter) from(alphabet string, n int) string {
	var marker []rune
	for letters := []rune(alphabet); len(marker) < n; {
		marker = append(marker, letters[p.random.IntN(len(letters))])
	}
	return string(marker)
}

func (p *planter) word(where string) string {
	return p.plant(where, p.from("abcdefghijklmnopqrstuvwxyz", 12))
}

func (p *planter) text(where string) string { return counted(p.word(where)) }

func token(id byte, values ...string) string {
	return string([]byte{id, 0}) + counted(strings.Join(values, ""))
}

func framed(id byte, parts ...string) string {
	total := counted(strings.Join(parts, "") + "12345678")[:2]
	return string([]byte{id, 0}) + total + strings.Join(parts, "") + "Z\x00" + total
}

func (p *planter) record(kind trail.IOType, partition, origNode byte, name, data string, parts ...string) {
	fields := make([]byte, 34)
	copy(fields, []byte{'E', partition, 0, 'A', byte(len(data) >> 8), byte(len(data)), byte(kind), origNode})
	copy(fields[24:], "\x00\x01\x00\x01\x03R")
	p.file += framed('G', token('H', string(fields), name), token('D', data), strings.Join(parts, ""))
}

func (p *planter) header() {
	texts := func(group string, ids ...byte) (tokens string) {
		for _, id := range ids {
			tokens += token(id, p.text(fmt.Sprintf("header token %x of %s", id, group)))
		}
		return tokens
	}
	p.file = framed('F',
		token(0x30, token(0x30, "GG\r\nTL\n\r"), token(0x31, "\x00\x05", p.word("after a number")), texts("TrailInfo", 0x34, 0x35, 0x36, 0x3a, 0x40, 0x42, 0x77),
			token(0x3e, "\x0277", p.word("after a CSN"))),
		token(0x31, texts("MachineInfo", 0x30, 0x31, 0x32, 0x33, 0x34, 0x35)),
		token(0x32, texts("DatabaseInfo", 0x31, 0x32, 0x3a, 0x3d, 0x3e), token(0x36, counted("19.1"), p.word("after a release")),
			"\x38\xff"+counted(p.text("a token that is not set"))),
		token(0x33, texts("ProducerInfo", 0x30, 0x38), token(0x30, p.word("text with no length"))),
		token(0x34, p.word("a group that holds no tokens")),
		token(0x39, texts("an unknown group", 0x30)))
}

func (p *planter) definitions(columns []format.Column) {
	properties := token(1, "\x00\x00\x00\x00") + token(2, "\x00\x00\x00\x01") + token(3, p.text("locale")) + token(4, p.text("time zone")) +
		token(5, "\x00\x00\x00\x10", strings.Repeat("\x14", 16), p.word("after the case rules")) + token(9, p.word("a database's property"))
	p.record(trail.Metadata, 0, 1, p.word("a database record's name")+"\x00",
		token(0x30, token(1, "\x00\x01"), token(2, properties), token(3, p.text("database")), token(4, p.word("a database's token")))+token(0x31, p.word("beside the root")))
	entries := string([]byte{0, byte(len(columns))})
	for i, c := range columns {
		fields := make([]byte, 44)
		fields[1], fields[5], fields[33] = byte(c.Type), byte(c.InternalLength), byte(c.SubType)
		copy(fields[26:], "\xff\xff\xff\xff")
		entries += counted(counted(counted(fmt.Sprint("C", i))+string(fields)+p.word("after a column's type")) + p.text("a column's further part") + p.word("after its parts"))
	}
	p.record(trail.Metadata, 0, 2, "S.T\x00"+p.word("after a table's name"),
		token(0x30, token(1, "\x00\x01"), token(2, token(1, token(1, "\x00\x00"), token(2, p.word("a table's key token"))), token(2, p.word("a table's property"))), token(3, entries)))
	p.record(trail.Metadata, 0, 3, "S.U\x00", p.word("a reference's data"))
	p.record(trail.Metadata, 0, 9, p.word("unknown metadata's name")+"\x00", p.word("unknown metadata"))
}

var plantedColumns = []format.Column{
	typed(0, 0, 20), typed(64, 0, 99), typed(64, 0, 99), typed(64, 7, 99), typed(64, 1, 99), typed(64, 4, 99), typed(64, 99, 99), typed(64, 10, 99), typed(64, 8, 99),
	typed(64, 2, 50), typed(134, 3, 8), typed(133, 3, 4), typed(143, 0, 8), typed(142, 0, 4), typed(192, 0, 99), typed(191, 0, 99), typed(204, 0, 30), typed(77, 0, 99),
}

func (p *planter) image() string {
	digits := func(where string, n int) string { return p.plant(where, p.from("123456789", n)) }
	bits := func(where string, n int) string {
		return p.plant(where, string(binary.BigEndian.AppendUint64(nil, p.random.Uint64()>>2|1<<60)[:n]))
	}
	date := func() string {
		return p.plant("date", fmt.Sprintf("19%s-0%s-1%s:1%s:2%s", p.from("123456789", 2), p.from("123456789", 1), p.from("123456789", 1), p.from("123", 1), p.from("123", 1)))
	}
	wide, _ := charset.UTF16BE.Encode(p.word("UTF-16"))
	return string(list(
		p.word("CHAR")+"   ", counted(p.word("long text")+" and "+p.word("long text")), counted("\xff"+p.word("bad text")),
		counted(p.plant("Chinese", p.from("中文数据库姓名地址电话号码", 4))+"é"), counted(string(wide)), p.text("binary"), p.text("an unknown sub-type"),
		counted("<a>"+p.word("XML")+"</a>"), counted("123e4567-e89b-12d3-a456-"+digits("GUID", 12)), counted("-"+digits("number", 10)+"."+digits("fraction", 10)),
		bits("integer", 8), bits("short integer", 4), bits("double", 8), bits("float", 4), date()+":30."+digits("nanoseconds", 9)+" "+p.word("zone"), counted(date()+":30"),
		"+"+digits("interval", 9)+" 10:20:30", p.word("an unknown type")))
}

func (p *planter) changes() {
	change := func(kind trail.IOType, data string, parts ...string) {
		p.record(kind, 0x0c, 255, "\x00\x01"+p.word("after an index"), data, parts...)
	}
	change(trail.Insert, p.image(),
		token('T', token('L', "100"), token('6', "1.2.3"), token('R', p.word("row id")), token('t', p.word("tag")), token('N', p.word("group")), token('?', p.word("unknown token"))),
		token('U', p.word("user token's name"), "\x00", p.word("user token"), "\x00n\x00\xff", p.word("user token that is not text"), "\x00"),
		token('X', p.word("unknown part")), token('H', p.word("a second H")))
	change(trail.Delete, p.image(), token('T', p.word("broken tokens")), token('U', p.word("broken user tokens")))
	for _, kind := range []trail.IOType{trail.FieldComp, trail.Upsert} {
		change(kind, p.image())
	}
	change(trail.PKUpdate, counted(p.image())+p.image())
	change(trail.UnifiedUpdate, "\x00\x00"+counted(p.image())+p.image())
	for index := range byte(len(plantedColumns) + 1) { // in each type, and beyond the last
		for _, value := range []string{"\xff\xff" + p.word("filler"), "\xff\xff" + p.text("filler"), "\x00\x00" + p.word("a misfit"), "\x00\x00" + p.text("a misfit")} {
			change(trail.Insert, string([]byte{0, index})+counted(value))
		}
	}
	change(trail.Insert, p.word("a broken list"))
	change(trail.Insert, p.image()+p.word("the end of a broken list"))
	for _, kind := range []trail.IOType{trail.LargeObject, trail.RecordFragment, trail.UpdateComp, trail.Truncate, 132, 222} {
		change(kind, p.word(kind.String()))
	}
	p.record(trail.Insert, 0x04, 255, "S.UNDEFINED\x00", p.image())
	p.record(trail.Insert, 0, 255, "S.NOLIST\x00", p.word("data that is no list"))
	for _, kind := range []trail.IOType{trail.Comment, trail.RestartOK} {
		p.record(kind, 0, 0, p.word("the name in "+kind.String())+"\x00", p.word(kind.String()))
	}
	for _, ddl := range []string{
		fmt.Sprintf(",B3='S',,B4='T',,B5='TABLE',,B9='%s',,C17('%s')='%s',,C1='alter table t add c default ''%s''',,B4='%s',",
			p.word("login"), p.word("a tag's index"), p.word("a tag"), p.word("statement"), p.word("a tag inside a statement")),
		fmt.Sprintf(",B3='%s',,B4='%s',,B5='USER',,C1=%s", p.word("no table's schema"), p.word("no table's name"), p.word("an unquoted statement")),
		p.word("DDL with no tags"),
	} {
		p.record(trail.DDL, 0, 255, "\x00", ddl)
	}
}

func planted(seed uint64) *planter {
	p := &planter{random: rand.New(rand.NewPCG(seed, 0)), markers: map[string]string{}}
	p.header()
	p.definitions(plantedColumns)
	p.changes()
	return p
}

func writeTemp(t testing.TB, data []byte) string {
	t.Helper()
	path := t.TempDir() + "/source"
	trailtest.WriteFile(t, path, data)
	return path
}

// found returns the places of the markers of which the file holds even a piece, in any encoding.
func (p *planter) found(file []byte) (places []string) {
	const piece = 8
	for marker, where := range p.markers {
		forms := []string{marker, strings.ToUpper(marker), fmt.Sprintf("%x", marker)}
		for _, set := range []*charset.Charset{charset.UTF16BE, charset.UTF16LE, charset.ByName("GBK"), charset.ByName("IBM037")} {
			if encoded, ok := set.Encode(marker); ok {
				forms = append(forms, string(encoded))
			}
		}
		if slices.ContainsFunc(forms, func(form string) bool {
			size := min(len(form), piece*max(len(form)/len(marker), 1))
			return bytes.Contains(file, []byte(form[:size])) || bytes.Contains(file, []byte(form[len(form)-size:]))
		}) {
			places = append(places, where)
		}
	}
	return places
}

func TestNoMarkerIsLeft(t *testing.T) {
	for seed := range uint64(4) {
		cryptotest.SetGlobalRandom(t, seed)
		p := planted(seed)
		source := writeTemp(t, []byte(p.file))
		if found := p.found([]byte(p.file)); len(found) != len(p.markers) {
			t.Fatalf("the search finds %d of %d markers in the source", len(found), len(p.markers))
		}
		path, outcome := masked(t, source)
		result := trailtest.ReadFile(t, path)
		if found := p.found(result); found != nil {
			t.Errorf("seed %d: left in %q", seed, found)
		}
		// A reference, unknown metadata, two records by their parts, three lists, six types, two that are not changes, and DDL.
		if len(result) != len(p.file) || outcome.Masked.Zeroed != 2+2+3+6+2+1 {
			t.Errorf("seed %d: %d bytes for %d, %+v", seed, len(result), len(p.file), outcome.Masked)
		}
		before, after := decode(t, source, row.Settings{}), decode(t, path, row.Settings{})
		if before[0].kinds[0] != row.Text || !slices.Equal(before[0].kinds, after[0].kinds) || after[0].csn != "100" || after[len(after)-3].name != "S.T" {
			t.Errorf("seed %d: %+v became %+v", seed, before[0], after[0])
		}
	}
}

func FuzzMask(f *testing.F) {
	f.Add([]byte(planted(0).file))
	f.Fuzz(func(t *testing.T, file []byte) {
		source := writeTemp(t, file)
		if _, err := trail.Open(t.Context(), source); err != nil {
			return
		}
		plain, _, plainErr := saved(t, source, nil, 4096)
		path, _, err := saved(t, source, mask.New(row.Settings{}, nil), 4096)
		if (err == nil) != (plainErr == nil) || err == nil && len(trailtest.ReadFile(t, path)) != len(trailtest.ReadFile(t, plain)) {
			t.Errorf("masked: %v; plain: %v", err, plainErr)
		}
	})
}
