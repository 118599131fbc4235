//go:build unix

package main

import (
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"logdump/trail/trailtest"
)

// TestTheManualRevertsABadUpdate runs the recipe's two commands, as the page has them, against PostgreSQL.
func TestTheManualRevertsABadUpdate(t *testing.T) {
	page := trailtest.ReadFile(t, filepath.Join(trailtest.Root(), "docs", "guide.md"))
	commands := regexp.MustCompile(`(?m)^(?:\$ )?(logdump bank/bk export undo [^|\n]*)`).FindAllSubmatch(page, -1)
	if len(commands) != 2 {
		t.Fatalf("the page has %d such commands", len(commands))
	}
	run := func(line []byte) (script string, status int) {
		words := strings.Fields(string(line))
		cmd := exec.Command(words[0], words[1:]...)
		cmd.Dir, cmd.Env = testdata("."), append(os.Environ(), testEnv...)
		out, err := cmd.Output()
		return string(out), exitStatus(err)
	}
	psql := trailtest.Postgres(t)
	psql.Must(t, `CREATE SCHEMA "BANK"; CREATE TABLE "BANK"."ACCOUNTS" ("ID" bigint PRIMARY KEY, "OWNER" text, "CREDIT" bigint);
		INSERT INTO "BANK"."ACCOUNTS" VALUES (1, 'Ada', 0), (2, 'Benita', 0), (3, 'Cho', 750), (4, 'Dee', 0);`)

	if script, status := run(commands[0][1]); script != "" || status != 1 {
		t.Fatalf("despite the conflict, the status is %d, with\n%s", status, script)
	}
	script, _ := run(commands[1][1])
	psql.Must(t, script)
	const want = "1|Ada|500\n2|Benita|1000\n3|Cho|750\n4|Dee|2000\n"
	if got := psql.Must(t, `SELECT * FROM "BANK"."ACCOUNTS" ORDER BY 1;`); got != want {
		t.Errorf("the table is\n%swant\n%s", got, want)
	}
}

// TestTheManualChecksAHomeFromCron runs the crontab's line, as the page has it, on the samples, which are old.
func TestTheManualChecksAHomeFromCron(t *testing.T) {
	page := trailtest.ReadFile(t, filepath.Join(trailtest.Root(), "docs", "guide.md"))
	found := regexp.MustCompile(`(?m)^\*/5 \* \* \* \* (.*)`).FindSubmatch(page)
	if found == nil {
		t.Fatal("the page has no such line")
	}
	for arguments, want := range map[string]string{
		". maxlag 30000d":    "",
		". maxlag 10m":       "status 3",
		"nowhere maxlag 10m": "status 1",
	} {
		cmd := exec.Command("sh", "-c", strings.Replace(string(found[1]), "/ogg maxlag 10m", arguments, 1))
		cmd.Dir, cmd.Env = testdata("."), append(os.Environ(), testEnv...)
		mail, err := cmd.CombinedOutput()
		if status, _, _ := strings.Cut(string(mail), ":"); err != nil || status != want {
			t.Errorf("with %s, cron would mail %q (%v)", arguments, mail, err)
		}
	}
}
