//go:build unix

package balance

import (
	"path/filepath"
	"regexp"
	"testing"

	"logdump/trail/trailtest"
)

func TestTheDocsQueriesListForeignKeys(t *testing.T) {
	page := string(trailtest.ReadFile(t, filepath.Join(trailtest.Root(), "docs", "load-balancing.md")))
	for name, start := range map[string]func(*testing.T) trailtest.Database{"PostgreSQL": trailtest.Postgres, "MySQL": trailtest.MariaDB} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			client, query := start(t), regexp.MustCompile("(?s)```sql\n-- " + name + ".*?\n(.*?)```").FindStringSubmatch(page)[1]
			client.Must(t, `CREATE SCHEMA s; CREATE SCHEMA t;
				CREATE TABLE s.a (x int, y int, PRIMARY KEY (x, y)); CREATE TABLE s.c (x int PRIMARY KEY);
				CREATE TABLE t.quiet (id int PRIMARY KEY, x int, y int, FOREIGN KEY (x, y) REFERENCES s.a (x, y));
				CREATE TABLE s.b (id int, FOREIGN KEY (id) REFERENCES t.quiet (id));
				CREATE TABLE s.d (id int PRIMARY KEY, boss int, FOREIGN KEY (boss) REFERENCES s.d (id));`)
			if listed := client.Must(t, query); tie(t, "S", listed) != "[AB whole S.D]" {
				t.Errorf("got %s from\n%s", tie(t, "S", listed), listed)
			}
		})
	}
}
