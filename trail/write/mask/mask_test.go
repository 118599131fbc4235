package mask_test

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"reflect"
	"regexp"
	"slices"
	"strings"
	"testing"
	"testing/cryptotest"
	"time"

	"logdump/trail"
	"logdump/trail/charset"
	"logdump/trail/format"
	"logdump/trail/ogg"
	"logdump/trail/row"
	"logdump/trail/trailtest"
	"logdump/trail/write/mask"
)

// rows writes an insert for each row of stored values.
func rows(t *testing.T, set format.Charset, columns []format.Column, count int, rowAt func(int) []string) string {
	t.Helper()
	form := trailtest.Release12
	form.Charset = set
	b, table := trailtest.NewBuilder(form, 0), &trailtest.Table{Name: "S.T", Columns: columns}
	for i := range count {
		b.Add(trailtest.Record{Type: trail.Insert, Table: table, TransInd: trail.Only, Data: list(rowAt(i)...)})
	}
	return b.Save(t, t.TempDir())
}

func integer(n int64, size int) string {
	return string(binary.BigEndian.AppendUint64(nil, uint64(n))[8-size:])
}

func scaled(c format.Column, scale int) format.Column {
	c.Scale = scale
	return c
}

func encoded(set *charset.Charset, s string) string {
	b, _ := set.Encode(s)
	return counted(string(b))
}

func parses(layout string) func(string) bool {
	return func(s string) bool {
		_, err := time.Parse(layout, s)
		return err == nil
	}
}

func TestDifferentValuesStayDifferentAndOfTheirType(t *testing.T) {
	cryptotest.SetGlobalRandom(t, 1)
	day := func(i int) time.Time { return time.Date(1999, 1, 1+i, 0, 0, 0, 0, time.UTC) }
	gbk, matches := charset.ByName("GBK"), func(pattern string) func(string) bool { return regexp.MustCompile(pattern).MatchString }
	for name, c := range map[string]struct {
		column format.Column
		set    format.Charset
		count  int
		value  func(i int) string
		valid  func(string) bool
	}{
		"a flag":         {typed(0, 0, 1), 0, 94, func(i int) string { return string(rune('!' + i)) }, matches(`^[!-~]$`)},
		"two characters": {typed(0, 0, 3), 0, 95 * 94, func(i int) string { return fmt.Sprintf("%c%c ", ' '+i/94, '!'+i%94) }, matches(`^[ -~][!-~] $`)},
		"codes":          {typed(64, 0, 9), 0, 5000, func(i int) string { return counted(fmt.Sprintf("A%03x", i)) }, nil},
		"long keys":      {typed(64, 0, 99), 0, 500, func(i int) string { return counted(fmt.Sprintf("%0*d", 10+i%20, i)) }, nil},
		"two widths":     {typed(64, 0, 9), 0, 5000, func(i int) string { return counted(fmt.Sprintf("%c%c", 0x410+i/90, '!'+i%90)) }, nil},
		"emoji":          {typed(64, 1, 9), 0, 50, func(i int) string { return encoded(charset.UTF16BE, string(rune(0x1f600+i))) }, nil},
		"windows-1252":   {typed(64, 0, 9), trailtest.Windows1252, 64 * 26, func(i int) string { return counted(string([]byte{byte('a' + i%26), byte(0xc0 + i/26)})) }, nil},
		"GBK":            {typed(64, 0, 99), trailtest.GBK, 900, func(i int) string { return encoded(gbk, strings.Repeat(string(rune(0x4e00+i))+"a", 1+i%12)) }, nil},
		"bytes":          {typed(64, 4, 9), 0, 256, func(i int) string { return counted(string([]byte{byte(i)})) }, nil},
		"small integers": {typed(130, 3, 2), 0, 1 << 16, func(i int) string { return integer(int64(i), 2) }, nil},
		"near the limit": {scaled(typed(130, 3, 2), 2), 0, 3000, func(i int) string { return integer(int64(31268+i), 2) }, nil},
		"a large scale":  {scaled(typed(130, 3, 2), 32), 0, 3000, func(i int) string { return integer(int64(i-1500), 2) }, nil},
		"huge integers":  {typed(134, 3, 8), 0, 200, func(i int) string { return integer(math.MaxInt64-100+int64(i), 8) }, nil},
		"unsigned":       {typed(135, 3, 8), 0, 200, func(i int) string { return integer(int64(-1-i), 8) }, nil},
		"decimals":       {typed(64, 2, 50), 0, 4000, func(i int) string { return counted(fmt.Sprint(float64(i-2000) / 100)) }, nil},
		"long decimals":  {typed(64, 2, 50), 0, 100, func(i int) string { return counted(fmt.Sprintf("1%039dE-3", i)) }, nil},
		"floats":         {typed(142, 0, 4), 0, 3000, func(i int) string { return integer(int64(math.Float32bits(float32(i))), 4) }, matches(`\d$`)},
		"dates":          {typed(192, 0, 19), 0, 3000, func(i int) string { return day(i).Format("2006-01-02:15:04:05") }, parses("2006-01-02 00:00:00")},
		"times":          {typed(192, 0, 8), 0, 3000, func(i int) string { return day(0).Add(time.Duration(i) * time.Second).Format(time.TimeOnly) }, parses(time.TimeOnly)},
		"zones": {typed(192, 0, 40), 0, 500, func(i int) string {
			return fmt.Sprintf("2024-02-29:23:59:59.%03d000 %+03d:30  ", i/20, i%20-10)
		}, parses("2006-01-02 15:04:05.000000 -07:00")},
		"intervals": {typed(204, 0, 12), 0, 1440, func(i int) string { return fmt.Sprintf("+01 %02d:%02d:00", i/60, i%60) }, matches(`^\+\d\d ([01]\d|2[0-3])(:[0-5]\d){2}$`)},
		"XML":       {typed(64, 10, 99), 0, 40, func(i int) string { return counted("<a" + strings.Repeat("b", i) + "/>") }, matches(`^(<[a-z]\w*/>|<x>\w+</x>)$`)},
		"GUIDs":     {typed(64, 8, 36), 0, 50, func(i int) string { return counted(fmt.Sprintf("123e4567-e89b-12d3-a456-%012d", i)) }, matches(`^[0-9a-f]{8}(-[0-9a-f]{4}){4}[0-9a-f]{8}$`)},
	} {
		source := rows(t, c.set, []format.Column{c.column}, c.count, func(i int) []string { return []string{c.value(i)} })
		path, outcome := masked(t, source)
		before, after, seen := decode(t, source, row.Settings{}), decode(t, path, row.Settings{}), map[string]bool{}
		for i, d := range after {
			if d.op != row.Insert || d.kinds[0] != before[i].kinds[0] || d.kinds[0] == row.BadText || seen[d.values[0]] ||
				d.values[0] == before[i].values[0] && before[i].values[0] != "-32768" && name != "two widths" || c.valid != nil && !c.valid(d.values[0]) {
				t.Fatalf("%s: %+v became %+v", name, before[i], d)
			}
			seen[d.values[0]] = true
		}
		if len(seen) != c.count || outcome.Masked.Untyped+outcome.Masked.Zeroed > 0 {
			t.Errorf("%s: %d values for %d, %+v", name, len(seen), c.count, outcome.Masked)
		}
	}
}

func TestEqualValuesStayEqualAcrossColumns(t *testing.T) {
	texts := []string{"Y", "Smith", "Müller", "€ 5 für Jürgen, bar bezahlt am Montag", "a rather long text in plain ASCII"}
	numbers := []int64{0, 7, -7, 1004, 32767, -32000}
	latin := charset.ByCode(trailtest.Windows1252)
	for name, c := range map[string]struct {
		columns []format.Column
		count   int
		row     func(int) []string
	}{
		"text": {[]format.Column{typed(0, 0, 40), typed(64, 0, 40), typed(64, 1, 80), typed(64, 7, 80)}, len(texts), func(i int) []string {
			return []string{encoded(latin, fmt.Sprintf("%-40s", texts[i]))[2:], encoded(latin, texts[i]), encoded(charset.UTF16BE, texts[i]), counted(texts[i])}
		}},
		"numbers": {[]format.Column{typed(130, 3, 2), typed(134, 3, 8), scaled(typed(132, 3, 4), 2), typed(64, 2, 50)}, len(numbers), func(i int) []string {
			return []string{integer(numbers[i], 2), integer(numbers[i], 8), integer(100*numbers[i], 4), counted(fmt.Sprint(numbers[i]))}
		}},
		"times": {[]format.Column{typed(192, 0, 19), typed(192, 0, 29)}, 1, func(int) []string { return []string{"2024-03-01:10:20:30", "2024-03-01:10:20:30.000000000"} }},
	} {
		path, _ := masked(t, rows(t, trailtest.Windows1252, c.columns, c.count, c.row))
		for _, d := range decode(t, path, row.Settings{}) {
			for _, value := range d.values {
				if plain := regexp.MustCompile(`( +|\.00+)$`); plain.ReplaceAllString(value, "") != plain.ReplaceAllString(d.values[0], "") {
					t.Errorf("%s: %q", name, d.values)
				}
			}
		}
	}
}

func TestTheLengthsOfWordsDoNotShow(t *testing.T) {
	texts := []string{"да и нет или как", "и да нет как или", "съешь же ещё этих мягких булок", "же съешь ещё мягких этих булок"}
	shape := func(s string) string {
		return regexp.MustCompile(`[^\x00-\x7f]`).ReplaceAllString(regexp.MustCompile(`[ -~]`).ReplaceAllString(s, "."), "x")
	}
	cryptotest.SetGlobalRandom(t, 1)
	path, _ := masked(t, rows(t, 0, []format.Column{typed(64, 0, 99)}, len(texts), func(i int) []string { return []string{counted(texts[i])} }))
	for i, d := range decode(t, path, row.Settings{}) {
		if shape(d.values[0]) == shape(texts[i]) {
			t.Errorf("%q became %q", texts[i], d.values[0])
		}
	}
}

// checkAlike holds a masked trail against what a plain save writes.
func checkAlike(t *testing.T, source string, settings row.Settings) {
	t.Helper()
	m := mask.New(settings, nil)
	plain, _, plainErr := saved(t, source, nil, 1<<19)
	path, _, err := saved(t, source, m, 1<<19)
	again, _, againErr := saved(t, source, m, 300)
	if plainErr != nil || err != nil || againErr != nil {
		t.Fatal(source, plainErr, err, againErr)
	}
	if !bytes.Equal(trailtest.ReadFile(t, path), trailtest.ReadFile(t, again)) {
		t.Errorf("%s: the result depends on the size of chunks", source)
	}
	before, after := decode(t, plain, settings), decode(t, path, settings)
	if len(before) != len(after) || faults(t, plain, settings) != faults(t, path, settings) {
		t.Fatalf("%s: other records, or other faults", source)
	}
	became, cameFrom := map[string]string{}, map[string]string{}
	for i, d := range after {
		for n, value := range d.values {
			kind := fmt.Sprint(d.name, d.kinds[n])
			old, value := kind+before[i].values[n], kind+value
			if other, ok := became[old]; ok && other != value || cameFrom[value] != "" && cameFrom[value] != old {
				t.Fatalf("%s: %q became %q, and not only that", source, old, value)
			}
			became[old], cameFrom[value] = value, old
		}
		if d.values = before[i].values; !reflect.DeepEqual(d, before[i]) {
			t.Fatalf("%s: %+v became %+v", source, before[i], d)
		}
	}
}

func TestAMaskedTrailTellsTheSameStory(t *testing.T) {
	for seed, form := range trailtest.Forms() {
		for _, shape := range []trailtest.Shape{trailtest.Shop, trailtest.Mixed} {
			if shape == trailtest.Mixed {
				form.Charset = []format.Charset{trailtest.GBK, trailtest.Windows1252, trailtest.UTF8}[seed]
			}
			g := trailtest.Temp(t, trailtest.Options{Form: form, Shape: shape, Seed: uint64(seed), Size: 150_000, FileSize: 60_000, Abends: true})
			definitions, err := ogg.ReadDefinitions(strings.NewReader(g.Defgen))
			if err != nil && !form.Metadata {
				t.Fatal(err)
			}
			checkAlike(t, g.Prefix, row.Settings{Definitions: definitions})
			checkAlike(t, g.Prefix, row.Settings{})
		}
	}
}

func TestTrailsFromOutside(t *testing.T) {
	cases, _ := filepath.Glob(filepath.Join(trailtest.Shared(t, "cases"), "*"))
	for _, dir := range cases {
		checkAlike(t, filepath.Join(dir, "*"), row.Settings{})
	}
}

// These have what generated workloads lack.
func TestUnusualTrails(t *testing.T) {
	text := func(name string, subType, nativeType int) format.Column {
		c := typed(64, subType, 40)
		c.Name, c.NativeType, c.Charset = name, nativeType, trailtest.UTF8
		return c
	}
	table := &trailtest.Table{Name: "S.T", Columns: []format.Column{text("A", 0, 0), text("B", 4, 253), text("C", 6, 0), text("D", 12, 0), trailtest.Integer("N", 0)}}
	values := append(trailtest.Values("Smith", "bob", "plain", "<p>x</p>"), trailtest.Null)
	for _, form := range []trailtest.Form{trailtest.Release19, {Compatibility: 5, Digits: 9, Metadata: true, MixedOrder: true, TimeZone: "+09:00"}} {
		checkAlike(t, trailtest.File(t, form,
			trailtest.Record{Type: trail.Upsert, Table: table, TransInd: trail.Only, CSN: "0000003454:0000000875:00445", After: values},
			trailtest.Record{Type: trail.DDL, TransInd: trail.Only, CSN: "7", Data: trailtest.DDL("S", "T", "TRUNCATE", "TRUNCATE TABLE S.T")},
			trailtest.Record{Type: trail.Truncate, Table: table, TransInd: trail.Only, CSN: "7"},
			trailtest.Record{Type: trail.Delete, Table: table, CSN: "5", Before: values},
		), row.Settings{})
	}
	for seed := range uint64(3) { // halves, restarts, altered tables, CSNs that go back, and transactions with no end
		prefix, _ := trailtest.Unruly(t, seed, false)
		checkAlike(t, prefix, row.Settings{})
	}
	const utf16Database = 1
	wide := []string{"Smith", "Müller", "中效"}
	checkAlike(t, rows(t, utf16Database, []format.Column{typed(64, 0, 40)}, len(wide), func(i int) []string {
		return []string{encoded(charset.UTF16BE, wide[i])}
	}), row.Settings{})
}

func TestEqualBytesOfOtherTypesAreMaskedByTheirOwn(t *testing.T) {
	columns := []format.Column{typed(64, 0, 40), typed(64, 2, 40), typed(64, 4, 40)}
	checkAlike(t, rows(t, 0, columns, 2000, func(i int) []string { return slices.Repeat([]string{counted(fmt.Sprint(i))}, 3) }), row.Settings{})
}

func TestDemoTrail(t *testing.T) { trailtest.OnDemoTrails(t, testDemoTrail) }

func testDemoTrail(t *testing.T, demo trailtest.Demo) {
	checkAlike(t, demo.Path, row.Settings{})
	path, _ := masked(t, demo.Path)
	result, _ := os.ReadFile(path)
	const ofReal, ofTwin = `slcaa|ora1120|qastaf|ETEST|\.el6|WILL|JANE|SEATTLE|AAKif|1994-09`, `example|showroom|EDEMO|3\.10|BELL|RUTH|SPOKANE|AABcd|2004-06`
	if found := regexp.MustCompile(`(?i)dirdat|` + ofReal + "|" + ofTwin).Find(result); found != nil {
		t.Errorf("it still holds %s", found)
	}
}

func TestKeep(t *testing.T) {
	columns := []format.Column{trailtest.Varchar("STATUS", 9), trailtest.Varchar("Name", 9), trailtest.Varchar("NAME", 9)}
	values := []string{"PAID", "Jones", "Smith"}
	first, second := &trailtest.Table{Name: "S.A", Columns: columns}, &trailtest.Table{Name: "S.B", Columns: columns}
	source := trailtest.File(t, trailtest.Release12,
		trailtest.Record{Type: trail.Insert, Table: first, After: trailtest.Values(values...)},
		trailtest.Record{Type: trail.Insert, Table: second, After: trailtest.Values(values...)},
		trailtest.Record{Type: trail.Insert, Table: second, Data: list(counted("secret"), "does not fit")})
	for keep, want := range map[string]string{"status": "PAID PAID", `b."Name",S.A.STATUS`: "PAID Jones"} {
		path, _ := masked(t, source, strings.Split(keep, ",")...)
		var got []string
		for _, d := range decode(t, path, row.Settings{}) {
			got = append(got, slices.DeleteFunc(d.values, func(v string) bool { return !slices.Contains(values, v) })...)
		}
		if strings.Join(got, " ") != want || bytes.Contains(trailtest.ReadFile(t, path), []byte("secret")) {
			t.Errorf("KEEP (%s): got %q", keep, got)
		}
	}
	if _, _, err := saved(t, source, mask.New(row.Settings{}, []string{"status", "C.STATUS"}), 4096); err == nil || !strings.Contains(err.Error(), "KEEP names C.STATUS,") {
		t.Errorf("got %v", err)
	}
}

func TestEachMaskHasItsOwnKey(t *testing.T) {
	source := rows(t, 0, []format.Column{typed(64, 0, 99)}, 1, func(int) []string { return []string{counted("Elizabeth")} })
	first, _ := masked(t, source)
	second, _ := masked(t, source)
	if a, b := decode(t, first, row.Settings{}), decode(t, second, row.Settings{}); a[0].values[0] == b[0].values[0] {
		t.Errorf("both gave %q", a[0].values[0])
	}
}

func BenchmarkMask(b *testing.B) {
	const size = 20 << 20
	g := trailtest.Temp(b, trailtest.Options{Form: trailtest.Release19, Shape: trailtest.Mixed, Size: size, FileSize: 2 * size})
	b.SetBytes(size)
	for b.Loop() {
		if _, _, err := saved(b, g.Prefix, mask.New(row.Settings{}, nil), 1<<19); err != nil {
			b.Fatal(err)
		}
	}
}

func TestOddValuesThatDecodeStillDo(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	for _, c := range []struct {
		column format.Column
		value  string
	}{
		{typed(191, 0, 99), "2024-02-29:23:59:59.120 +09:00 "}, {typed(191, 0, 99), "0000-00-00 00:00:00.000 Asia/Seoul"}, {typed(191, 0, 99), "10:00:00.5-03"},
		{typed(64, 2, 50), " -0012.500E+10"}, {typed(64, 2, 50), "18446744073709551615"}, {typed(64, 2, 50), "-.0"},
		{typed(204, 0, 99), "-01 23:59:60.5"}, {typed(64, 10, 99), "<a>é</a>"}, {typed(64, 0, 99), "a\x00é\n中😀 "}, {typed(64, 1, 99), "\x00a\x4e\x2d\xd8\x3d\xde\x00\x00 "},
	} {
		source := rows(t, 0, []format.Column{c.column}, 1500, func(int) []string {
			value := []byte(c.value[:1+random.IntN(len(c.value))])
			for range random.IntN(3) {
				value[random.IntN(len(value))] = "0019 .:-+E\x00\xff"[random.IntN(12)]
			}
			if c.column.HasOwnLength() {
				return []string{counted(string(value))}
			}
			return []string{string(value)}
		})
		path, _ := masked(t, source)
		after := decode(t, path, row.Settings{})
		for i, d := range decode(t, source, row.Settings{}) {
			if len(d.kinds) > 0 && d.kinds[0] < row.BadText && !slices.Equal(d.kinds, after[i].kinds) {
				t.Fatalf("%q became %q", d.values, after[i].values)
			}
		}
	}
}

func TestTheKindOfADDLIsKeptIfItIsAKeyword(t *testing.T) {
	for operation, kept := range map[string]bool{"TRUNCATE": true, "create": true, "DROP SECRETS": false} {
		source := trailtest.File(t, trailtest.Release12,
			trailtest.Record{Type: trail.DDL, Data: trailtest.DDL("S", "A", operation, "truncate table s.a -- for Jones")})
		path, _ := masked(t, source)
		result := trailtest.ReadFile(t, path)
		if bytes.Contains(result, []byte("B6='"+operation+"'")) != kept || !bytes.Contains(result, []byte("B5='TABLE'")) || bytes.Contains(result, []byte("Jones")) {
			t.Errorf("%s: got %q", operation, result)
		}
	}
}
