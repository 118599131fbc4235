package params

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"logdump/trail/ogg"
	"logdump/trail/trailtest"
)

// site writes files into a dirprm folder, and returns the path of the first.
func site(t testing.TB, namesAndTexts ...string) string {
	t.Helper()
	dir := filepath.Join(t.TempDir(), "dirprm")
	if err := os.Mkdir(dir, 0o755); err != nil {
		t.Fatal(err)
	}
	for pair := range slices.Chunk(namesAndTexts, 2) {
		trailtest.WriteFile(t, filepath.Join(dir, pair[0]), []byte(pair[1]))
	}
	return filepath.Join(dir, namesAndTexts[0])
}

// parse reads a text as if the site had an empty GLOBALS.
func parse(text string) (*File, error) {
	f := &File{Paths: []string{"r.prm"}, Globals: ExcludesNamed}
	r := &reader{ctx: context.Background(), take: (&interpreter{file: f}).interpret, paths: f.Paths, macros: map[string]*macro{}, bytesLeft: maxText}
	if err := r.read("r.prm", strings.TrimPrefix(strings.ReplaceAll(text, "\r", "\n"), "\ufeff")+"\n"); err != nil {
		return nil, err
	}
	return f, f.finish()
}

func mustParse(t testing.TB, text string) *File {
	t.Helper()
	f, err := parse(text)
	if err != nil {
		t.Fatalf("%v in\n%s", err, text)
	}
	return f
}

func printed(t *testing.T, f *File) string {
	t.Helper()
	var lines []string
	for _, s := range f.Statements {
		line, err := s.Text()
		if err != nil {
			t.Fatal(err)
		}
		for _, on := range s.Switches {
			line += " " + on.Set
		}
		lines = append(lines, line)
	}
	return strings.Join(lines, "|")
}

func TestStatementsKeepTheirText(t *testing.T) {
	const plain = "MAP s.a, TARGET t.a;"
	for text, want := range map[string]string{
		"map s.a,target t.a;":            plain,
		"Map\ts.a ,TARGET t.a ;;\r\n;":   plain,
		"\ufeffMAP\u00a0s.a TARGET t.a;": plain,
		"MAP s.a, -- it's; MAP x.y, TARGET z;\n -- Größe \xfc\n TARGET t.a; -- \"": plain,
		"MAP s.a, &\nTARGET t.a;": plain,
		"COMMENT it's MAP x.y, TARGET z.y;\nUSERID c##ggs, PASSWORD it's#1;x\nFROBNICATE 3\nCHARSET UTF-8\n" + plain: plain,
		"DDL &\n INCLUDE MAPPED &\n EXCLUDE OBJNAME s.b\nSQLEXEC \"truncate table x.y\"\nGETENV (X)\n" + plain:       plain,
		"VAM lib.so\nGETSOMETHING\nDISCARDFILE ./dirrpt/r.dsc, PURGE\nMAP_PARALLELISM 2\nEND RUNTIME\n" + plain:      plain,

		`MAP c##a.CDB$X, TARGET "t"."STG_*" WHERE (A = "x;--\"), KEYCOLS(A,);`:     `MAP c##a.CDB$X, TARGET "t"."STG_*", WHERE (A = "x;--\"), KEYCOLS (A,);`,
		"MAP s.a, TARGET t.a, SQLEXEC (ID q, QUERY 'select ''a)''\n  from dual');": "MAP s.a, TARGET t.a, SQLEXEC (ID q, QUERY 'select ''a)''\n  from dual');",
		"MAP s.a, TARGET t.a, filter(@range(1,4,A,B)), FILTER (X > 1);":            "MAP s.a, TARGET t.a, FILTER (X > 1), FILTER (@RANGE (1, 4, A, B));",
		"MAP s.a, TARGET t.a, COLMAP (PASSWORD = PWD), THREADRANGE (1-4, A);":      "MAP s.a, TARGET t.a, COLMAP (PASSWORD = PWD), THREADRANGE (1-4, A);",
		"MAP s.a, TARGET t.a, FILTER (@RANGE (08, 010));":                          "MAP s.a, TARGET t.a, FILTER (@RANGE (8, 10));",
		"SOURCECATALOG p\nTABLE s.a;SEQUENCE q.s.*;":                               "TABLE p.s.a;|SEQUENCE q.s.*;",

		plain + "\ninsertupdates\nIGNOREDELETES\n" + plain + "NOINSERTUPDATES\n" + plain:                            plain + "|" + plain + " IGNOREDELETES INSERTUPDATES|" + plain + " IGNOREDELETES",
		"REPERROR (1, &\n IGNORE)\nreperror 2 discard\nREPERROR (1, IGNORE)\n" + plain + "REPERROR RESET\n" + plain: plain + " REPERROR 2 discard\nREPERROR (1, IGNORE)|" + plain,
		"COLMATCH PREFIX P_\n" + plain + "\nCOLMATCH RESET\n" + plain:                                               plain + " COLMATCH PREFIX P_|" + plain,

		"MACRO #m PARAMS (#t, #tt) BEGIN\nMAP s.#t, -- END;\n TARGET t.X_#tt, WHERE (C = '#t');\nEND;\n#M (a, b)": "MAP s.a, TARGET t.X_b, WHERE (C = '#t');",
		"MACRO #tail\nBEGIN\n, KEYCOLS (A);\nEND;\nMAP s.a, TARGET t.a #tail()\n" + plain:                         "MAP s.a, TARGET t.a, KEYCOLS (A);|" + plain,
		"MACRO #s BEGIN s END;\nMACRO #admin BEGIN x END;\nMAP #s.a, TARGET c##admin.T_#s();":                     "MAP s.a, TARGET c##admin.T_s;",
		"MACRO #c PARAMS (#x) BEGIN COLMAP (#x) END;\nMAP s.a, TARGET t.a, #c({A = @F(1, 2), B = ','});":          "MAP s.a, TARGET t.a, COLMAP (A = @F(1, 2), B = ',');",
		"MACRO #login BEGIN\nUSERID u, PASSWORD it's\nHANDLECOLLISIONS\nEND;\n#login()\n" + plain:                 plain + " HANDLECOLLISIONS",
	} {
		if got := printed(t, mustParse(t, text)); got != want {
			t.Errorf("%q\n got %s\nwant %s", text, got, want)
		}
	}
}

func TestWhichTablesAreMapped(t *testing.T) {
	for text, want := range map[string]string{
		"MAP s.*, TARGET t.*;":                                        "S.A S.TC1 s.b P.S.A",
		`MAP "S"."*", TARGET t.*;MAPEXCLUDE s.tc?`:                    "S.A P.S.A",
		"MAPEXCLUDE s.a;\nMAP s.a, TARGET t.a;MAP s.T*1, TARGET t.*;": "S.TC1 P.S.A",
		"MAP *.*, TARGET *.*;\nSCHEMAEXCLUDE s\nMAPEXCLUDE P.*.*":     "T.A",
		"SOURCECATALOG q\nMAP t.*, TARGET t.*;MAP s.zz, TARGET t.*;":  "T.A",
		"TABLE *.*.*;\nCATALOGEXCLUDE p\nTABLEEXCLUDE s.*":            "T.A",

		"EXTTRAIL aa\nTABLEEXCLUDE s.*\nTABLE *.*;\nEXTTRAIL bb\nTABLE s.b;": "s.b T.A P.S.A",
		"TABLEEXCLUDE s.*\nEXTTRAIL aa\nTABLE *.*;\nEXTTRAIL bb\nTABLE s.b;": "T.A P.S.A",
	} {
		f := mustParse(t, text)
		got := slices.DeleteFunc(strings.Fields("S.A S.TC1 s.b T.A P.S.A"), func(table string) bool {
			maps, doubt := f.Maps(table)
			return !maps && doubt == nil
		})
		if strings.Join(got, " ") != want {
			t.Errorf("%q maps %v, want %s", text, got, want)
		}
	}
	if _, err := mustParse(t, "\nMAP s.a, TARGET t.a;").StatementsFor([]string{"P", "S", "A"}); !strings.Contains(fmt.Sprint(err), "r.prm:2: cannot tell") {
		t.Errorf("a catalog on one side only: %v", err)
	}
}

func TestGlobalsSaysWhetherAnExclusionHoldsForANamedTable(t *testing.T) {
	const none = "none"
	for _, test := range []struct{ beside, above, want string }{
		{none, none, "cannot tell"},
		{none, "", "false"},
		{"GGSCHEMA ggs\n-- EXCLUDEWILDCARDOBJECTSONLY", none, "false"},
		{none, "GGSCHEMA ggs\r\nexcludeWildcardObjectsOnly", "true"},
		{"EXCLUDEWILDCARDOBJECTSONLY", none, "true"},
		{"EXCLUDEWILDCARDOBJECTSONLY", "", "cannot tell"},
		{"GGSCHEMA ggs EXCLUDEWILDCARDOBJECTSONLY", none, "cannot tell"},
		{"INCLUDE missing.inc", none, "cannot tell"},
	} {
		path := site(t, "r.prm", "MAPEXCLUDE s.*\nMAP s.a, TARGET t.a;\nMAP *.*, TARGET u.*;")
		for name, text := range map[string]string{"GLOBALS": test.beside, "../GLOBALS": test.above} {
			if text != none {
				trailtest.WriteFile(t, filepath.Join(filepath.Dir(path), name), []byte(text))
			}
		}
		files, _, err := ReadAll(t.Context(), "", path)
		if err != nil {
			t.Fatal(err)
		}
		if got := fmt.Sprint(files[0].Maps("S.A")); !strings.Contains(got, test.want) || test.want != "cannot tell" && got != test.want+" <nil>" {
			t.Errorf("%+v: got %s", test, got)
		}
		if maps, err := files[0].Maps("S.B"); maps || err != nil {
			t.Errorf("%+v: a table that only a wildcard matches: %v, %v", test, maps, err)
		}
	}
}

func TestRefusalsNameTheLineAndNoPassword(t *testing.T) {
	const login = "USERID ggs, PASSWORD s3cret\n"
	bomb := "MACRO #m0 BEGIN END;"
	for i := range 30 {
		bomb += fmt.Sprintf("MACRO #m%d BEGIN #m%d() #m%d() END;", i+1, i, i)
	}
	for text, want := range map[string]string{
		"MAP s.a, TARGET t.a": "no ; at its end",
		"MAP s.a, TARGET t.a\n" + login + "MAP s.b, TARGET t.b;":                                  "not understood",
		"MAP s.a, TARGET t.a, WHERE (A = 'x);\n" + login + "MAP s.b, TARGET t.b, WHERE (A = x');": "quote is not closed",
		"MAP s.a, TARGET t.a, COLMAP (A = B;":                                                     "not understood",
		"MAP s.a, TARGET t.a, s3cret (1);":                                                        "not understood",
		"MAP s.a;":                                                                                "no TARGET",
		"MAP ?s3cret, TARGET t.a;":                                                                "what follows MAP",
		"MAP s.\xfc, TARGET t.a;":                                                                 "UTF-8",
		"MAP s.a, TARGET t.a; KEYCOLS (A);":                                                       "may bear on mapping",
		"MAP s.a, TARGET t.a, FILTER (@RANGE (1, 2) OR A);":                                       "@RANGE is not understood",
		"MAP s.a, TARGET t.a, FILTER (@RANGE (3, 2));":                                            "no range 3 of 2",
		"MPA s.a, TARGET t.a;":                                                                    "may bear on mapping",
		"TABEL s.a;":                                                                              "may bear on mapping",
		"USERID u, PASSWORD s3cret&\nMAP s.a, TARGET t.a;":                                        "stray &",
		"MAPs3cret":                    "may bear on mapping",
		"HANDLECOLLISIONS THREADS (1)": "follows HANDLECOLLISIONS",
		"EXCLUDEWILDCARDOBJECTSONLY":   "cannot be followed",
		"MAPEXCLUDE s.a, s.b":          "one name",
		"TABLEEXCLUDE s.a":             "for REPLICAT",
		"INCLUDE MAPPED":               "part of DDL",
		"INCLUDE x.inc &\n" + login:    "one file",
		"INCLUDE none.inc":             "is missing",
		"INCLUDE dirprm":               "not a file",
		"OBEY ./dirprm/r.prm":          "loop",
		"#s3cret()":                    "not defined",
		"MACRO #a BEGIN\n" + login:     "no END",
		"MACRO #a PARAMS (#x) BEGIN #x END; #a(s3cret, 2)": "the call gives 2",
		"MACRO #a BEGIN #b END; MACRO #b BEGIN #a END; #a": "loop",
		"MACRO #a BEGIN 1 END; MAP s.t_#a, TARGET t.a;":    "cannot tell",
		bomb + "#m30()": "limit of 16 MB",
		"MACRO #a PARAMS (#x) BEGIN #a(#x#x#x#x) END; #a(abc)": "limit of 16 MB",
	} {
		_, _, err := ReadAll(t.Context(), "", site(t, "r.prm", "REPLICAT r\n"+login+text))
		if got := fmt.Sprint(err); !strings.Contains(got, "r.prm:3: ") || !strings.Contains(got, want) || strings.Contains(strings.ToLower(got), "s3cret") {
			t.Errorf("%.200q: got %s, want %s", text, got, want)
		}
	}
}

func TestNamesThatCannotBeFollowedAreRefused(t *testing.T) {
	for _, text := range []string{
		"MAP ${s3cret}.ORDERS, TARGET DW.*;", `MAP "${s3cret}".a, TARGET t.a;`, "MAP ?s3cret.a, TARGET t.a;", "MAP s.a, TARGET %s3cret%.a;",
		"TABLE s.T_{{s3cret}};", "MAPEXCLUDE ${s3cret}.a", "SOURCECATALOG ${s3cret}", "REPLICAT ${s3cret}", "MAP s..s3cret, TARGET t.a;",
		"MAP s.Größe€, TARGET t.a;", "MAP s.\xfc, TARGET t.a;", "MAP s.a, TARGET t.\xfc;", "MAP s.a, TARGET t.a, TARGET t.b;",
	} {
		_, err := parse(text)
		if got := fmt.Sprint(err); !strings.Contains(got, "variable") || strings.Contains(got, "s3cret") {
			t.Errorf("%q: got %s", text, got)
		}
	}
}

func TestClausesWithPasswordsOrEscapesAreNotPrinted(t *testing.T) {
	for _, clause := range []string{
		"EVENTACTIONS (SHELL 'sqlplus ggs/s3cret@db @x')", "SQLEXEC (ID a, QUERY 'alter user u identified by s3cret')",
		"COLMAP (A = B,\nUSERID u, PASSWORD s3cret\n)", "EXITPARAM 'user=u password=s3cret'", "WHERE (A = '\x1b[2J')",
	} {
		if text, err := mustParse(t, "MAP s.a, TARGET t.a, "+clause+";").Statements[0].Text(); err == nil || strings.Contains(err.Error(), "s3cret") {
			t.Errorf("got %q, %v", text, err)
		}
	}
}

func TestIncludesAndPatterns(t *testing.T) {
	path := site(t, "ra.prm", "INCLUDE .\\dirprm\\lib.prm\nobey \"more maps.inc\"\n#map(b)", "lib.prm", "MACRO #map PARAMS (#t) BEGIN MAP s.#t, TARGET t.#t; END;\n#map(c)",
		"more maps.inc", "\n#map(a)", "mgr.prm", "PORT 7809", "x.prm", "extract eb\ntable s.*;")
	files, _, err := ReadAll(t.Context(), "", filepath.Join(filepath.Dir(path), "*.prm"), path)
	if err != nil || len(files) != 2 {
		t.Fatal(files, err)
	}
	var got []string
	for _, f := range files {
		for _, s := range f.Statements {
			got = append(got, fmt.Sprint(f.Kind, " ", f.Group, " ", s.Source, " ", filepath.Base(s.String())))
		}
	}
	if want := []string{"REPLICAT RA s.c lib.prm:2", "REPLICAT RA s.a more maps.inc:2", "REPLICAT RA s.b ra.prm:3", "EXTRACT EB s.* x.prm:2"}; !slices.Equal(got, want) {
		t.Errorf("got %q", got)
	}
}

func TestDDL(t *testing.T) {
	for text, want := range map[string]string{
		"":                "[INCLUDE MAPPED] [INCLUDE UNMAPPED] [INCLUDE OTHER] [] []",
		"DDL AUTOSCHEMA":  "AUTOSCHEMA[INCLUDE MAPPED] [INCLUDE UNMAPPED] [INCLUDE OTHER] [] []",
		"DDL EXCLUDE ALL": "[] [] [] [] []",
		"ddl include mapped, exclude objname s.t &\n EXCLUDE OPTYPE DROP INCLUDE OTHER": "[INCLUDE MAPPED] [] [INCLUDE OTHER] [s.t] [EXCLUDE OPTYPE DROP]",

		"DDL INCLUDE MAPPED OPTYPE create,drop":        "[INCLUDE MAPPED OPTYPE create, drop] [] [] [] []",
		"DDL INCLUDE OBJNAME hr.*":                     "[INCLUDE MAPPED OBJNAME hr.*] [INCLUDE UNMAPPED OBJNAME hr.*] [] [] []",
		"DDL SOMEHOW INCLUDE ALL":                      "unclear",
		"DDL INCLUDE MAPPED x&;":                       "unclear",
		"DDL INCLUDE MAPPED OTHER":                     "unclear",
		"DDL EXCLUDE OBJTYPE 'VIEW'":                   "unclear",
		"DDL INCLUDE ALL &\nUSERID u, PASSWORD s3cret": "unclear",
	} {
		d := mustParse(t, text+"\nMAP s.a, TARGET t.a;").DDL
		got := fmt.Sprint(d.Mode, d.Mapped, d.Unmapped, d.Other, d.Excluded, d.Exclusions)
		if d.Unclear {
			got = "unclear"
		}
		if got != want {
			t.Errorf("%q: got %s", text, got)
		}
	}
}

func TestDifferences(t *testing.T) {
	const m = "\nMAP s.a, TARGET t.a;\n"
	for _, test := range []struct{ a, b, want string }{
		{"userid u,password p\nREPORTCOUNT EVERY 1 HOURS\nDISCARDFILE a" + m, m + "USERID u, PASSWORD p\nDISCARDFILE b", "[]"},
		{"SETENV (HOME = x)\nSETENV (SID = s3cret)" + m, "SETENV (SID=S3CRET)\nSETENV (HOME=x)" + m, "[SETENV (SID) at r.prm:2]"},
		{"NOVELTY s3cret" + m, m, "[NOVELTY at r.prm:1]"},
		{"NOVELTY 1\nNOVELTY 2" + m, "NOVELTY 2\nNOVELTY 1" + m, "[NOVELTY at r.prm:1]"},
		{"NOVELTY" + m, m + "NOVELTY", "[NOVELTY at r.prm:1]"},
		{"USERID u, PASSWORD\nsecret" + m, "USERID u, PASSWORD" + m, "[the parameter at r.prm:2]"},
	} {
		if got := fmt.Sprint(Differences(mustParse(t, test.a), mustParse(t, test.b))); got != test.want {
			t.Errorf("%q and %q: got %s", test.a, test.b, got)
		}
	}
}

func TestAFoldersOtherFilesAreLeftOut(t *testing.T) {
	path := site(t, "ra.prm", "MAP s.a, TARGET t.a;", "mgr.prm", "# no comment\nPORT 7809", "defs.prm", "DEFSFILE x.def\nTABLE s.*, ODD;",
		"eload.prm", "EXTRACT eload\nRMTTASK REPLICAT, GROUP rload\nTABLE s.*;", "rload.prm", "REPLICAT rload\nMAP s.*, TARGET t.*;",
		"ex.prm", "EXTRACT ex\nTABLE ${x}.*;", "notes.prm", "", "ra_old.prm", "REPLICAT ra\nMAP s.b, TARGET t.b;")
	files, leftOut, err := ReadAll(t.Context(), ogg.Replicat, filepath.Join(filepath.Dir(path), "*.prm"))
	got := strings.ReplaceAll(fmt.Sprint(len(files), leftOut, err), filepath.Dir(path)+string(filepath.Separator), "")
	want := "1 [defs.prm (for DEFGEN) eload.prm (for an initial load) ex.prm (for EXTRACT) " +
		"notes.prm (with no MAP, TABLE or SEQUENCE statement) ra_old.prm (for the same group as ra.prm) rload.prm (for an initial load)] <nil>"
	if got != want {
		t.Errorf("got %s", got)
	}
}

// FuzzRead checks that a statement that is printed reads back as itself.
func FuzzRead(f *testing.F) {
	f.Add("REPLICAT r\nDDL INCLUDE MAPPED &\nEXCLUDE OBJNAME s.t\nMACRO #m PARAMS (#a) BEGIN MAP s.#a, TARGET \"t\".*; END;\n#m({x})")
	f.Add("SETENV (A = 'b')\nDDL AUTOSCHEMA INCLUDE OPTYPE a, b EXCLUDE INSTR 'x'\nREPERROR (1, IGNORE)\nMAP a.b, TARGET c.d, THREADRANGE (1-2, A);\nNEW 1")
	f.Add("SOURCECATALOG p\nEXTTRAIL aa\nTABLEEXCLUDE s.x*\nTABLE s.*, FILTER (@RANGE (1, 2, A)), KEYCOLS (A), WHERE (B = 'x;'); -- c")
	f.Fuzz(func(t *testing.T, text string) {
		if upper := strings.ToUpper(text); strings.Contains(upper, "OBEY") || strings.Contains(upper, "INCLUDE") && strings.ContainsAny(text, `/\`) {
			return // it would read this machine's files
		}
		file, err := parse(text)
		if err != nil {
			return
		}
		_, _ = file.Maps("S.A")
		if differences := Differences(file, file); differences != nil {
			t.Fatalf("it differs from itself in %v", differences)
		}
		if d := file.DDL; !d.Unclear && d.Mapped != nil {
			written := "DDL " + d.Mode + " " + strings.Join(slices.Concat(d.Mapped, d.Exclusions), " &\n")
			if again := mustParse(t, written).DDL; !again.TakesSame(&d) {
				t.Fatalf("%q reads back as %+v", written, again)
			}
		}
		for _, s := range file.Statements {
			s.KeyColumns()
			s.RangeColumns()
			if text, err := s.Text(); err == nil {
				if again, _ := mustParse(t, text).Statements[0].Text(); again != text {
					t.Fatalf("%q reads back as %q", text, again)
				}
			}
		}
	})
}

func BenchmarkRead10000Statements(b *testing.B) {
	var text strings.Builder
	for i := range 10_000 {
		fmt.Fprintf(&text, "MAP S.T%d, TARGET DW.T%d, COLMAP (USEDEFAULTS, A = @STRUP (B));\n", i, i)
	}
	for b.Loop() {
		mustParse(b, text.String())
	}
}
