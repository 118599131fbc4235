//go:build unix

package trailtest

import (
	"os"
	"os/exec"
	"os/user"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"
)

// Database feeds a script to a real database that is private to its test, and returns
// all that it prints: bare values, a row a line.
type Database func(script string) (string, error)

// Must runs a script that has to succeed.
func (c Database) Must(t *testing.T, script string) string {
	t.Helper()
	out, err := c(script)
	if err != nil || strings.Contains(out, "ERROR") {
		t.Fatalf("%v: %s", err, out)
	}
	return out
}

func program(t *testing.T, name string) string {
	t.Helper()
	if path, err := exec.LookPath(name); err == nil {
		return path
	}
	for _, dir := range []string{"/usr/lib/postgresql/*/bin", "/usr/sbin"} {
		if found, _ := filepath.Glob(dir + "/" + name); found != nil {
			return found[0]
		}
	}
	Unavailable(t, name+" is not installed")
	return ""
}

// server is a database that listens only on a socket in a temporary folder.
type server struct {
	*testing.T
	dir   string
	owner *syscall.Credential // neither database runs as root
}

func newServer(t *testing.T) server {
	dir, err := os.MkdirTemp("", "db") // t.TempDir is too long for a socket, and closed to other users
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = os.RemoveAll(dir) })
	s := server{T: t, dir: dir}
	if nobody, err := user.Lookup("nobody"); err == nil && os.Getuid() == 0 {
		uid, _ := strconv.Atoi(nobody.Uid)
		gid, _ := strconv.Atoi(nobody.Gid)
		s.owner = &syscall.Credential{Uid: uint32(uid), Gid: uint32(gid)}
		if err := os.Chown(dir, uid, gid); err != nil {
			t.Fatal(err)
		}
	}
	return s
}

func (s server) command(words []string) *exec.Cmd {
	cmd := exec.Command(program(s.T, words[0]), words[1:]...)
	cmd.Dir, cmd.SysProcAttr = s.dir, &syscall.SysProcAttr{Credential: s.owner}
	cmd.Env = []string{"PATH=" + os.Getenv("PATH"), "HOME=" + s.dir, "LC_ALL=C"}
	return cmd
}

// start takes three command lines, in which DIR stands for the folder.
func (s server) start(install, serve, connect string) Database {
	words := func(line string) []string { return strings.Fields(strings.ReplaceAll(line, "DIR", s.dir)) }
	if out, err := s.command(words(install)).CombinedOutput(); err != nil {
		s.Fatalf("%v: %s", err, out)
	}
	daemon := s.command(words(serve))
	if err := daemon.Start(); err != nil {
		s.Fatal(err)
	}
	s.Cleanup(func() {
		_ = daemon.Process.Signal(syscall.SIGTERM)
		_ = daemon.Wait()
	})
	run := func(script string) (string, error) {
		cmd := s.command(words(connect))
		cmd.Stdin = strings.NewReader(script)
		out, err := cmd.CombinedOutput()
		return string(out), err
	}
	for deadline := time.Now().Add(2 * time.Minute); ; time.Sleep(100 * time.Millisecond) {
		out, err := run("SELECT 1;")
		if err == nil {
			return run
		}
		if time.Now().After(deadline) {
			s.Fatalf("the server does not answer: %s", out)
		}
	}
}

// Postgres starts PostgreSQL, and stops it when the test ends.
func Postgres(t *testing.T) Database {
	return newServer(t).start("initdb -D DIR/data -U test -E UTF8 -A trust --no-sync",
		"postgres -D DIR/data -k DIR -c listen_addresses= -c fsync=off", "psql -h DIR -U test -d postgres -X -q -A -t")
}

// MariaDB starts MariaDB, and stops it when the test ends.
func MariaDB(t *testing.T) Database {
	return newServer(t).start("mariadb-install-db --no-defaults --datadir=DIR/data --auth-root-authentication-method=normal --skip-test-db",
		"mariadbd --no-defaults --datadir=DIR/data --socket=DIR/socket --skip-networking --innodb-flush-log-at-trx-commit=0",
		"mariadb --no-defaults --socket=DIR/socket -u root -N")
}
