package export

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"unicode"
	"unicode/utf8"

	"logdump/trail"
	"logdump/trail/text"

	"golang.org/x/sync/errgroup"
)

// CSVFiles writes a CSV file for each table into an empty folder. Before it
// writes a row, it asks permit about the names that the files will have.
func CSVFiles(ctx context.Context, dir string, j Job, permit func(names []string) error) (Outcome, error) {
	found, err := surveyTables(ctx, j)
	if err != nil {
		return Outcome{}, err
	}
	names := fileNames(found.layouts)
	if err := permit(names); err != nil {
		return Outcome{}, err
	}
	f := &folder{ctx: ctx}
	f.syncing.SetLimit(syncsAtOnce)
	for i, name := range names {
		f.files = append(f.files, &csvFile{path: filepath.Join(dir, name), layout: found.layouts[i]})
	}
	outcome, err := found.finish(ctx, found.newFormatter, f.add)
	if err == nil {
		err = f.flush(1)
	}
	syncErr := f.syncing.Wait()
	return outcome, cmp.Or(err, syncErr)
}

const (
	// folderBuffer is how many bytes of rows wait, for all tables together.
	folderBuffer = 4 << 20
	// syncEvery is how many bytes of a file wait for the disk, which so works while rows are made.
	syncEvery = 8 << 20
	// syncsAtOnce lets the disk take several files together.
	syncsAtOnce = 16
)

// folder sorts rows into their files. There may be thousands, so it keeps none
// of them open: rows wait in memory, and then go out a file at a time.
type folder struct {
	ctx     context.Context
	files   []*csvFile // by the table's number
	waiting int        // bytes
	syncing errgroup.Group
}

type csvFile struct {
	path     string
	layout   *layout // nil once the header is out
	rows     []byte
	unsynced int
}

func (f *folder) add(_ *trail.Chunk, b *batch) error {
	start := 0
	for _, row := range b.rows {
		file := f.files[row.table]
		file.rows = append(file.rows, b.text[start:row.end]...)
		start = row.end
	}
	f.waiting += len(b.text)
	if f.waiting < folderBuffer {
		return nil
	}
	return f.flush(syncEvery)
}

// flush writes the rows that wait, and starts to sync the files of which the disk lacks that many bytes.
func (f *folder) flush(syncAt int) error {
	f.waiting = 0
	for _, file := range f.files {
		if err := f.ctx.Err(); err != nil {
			return err
		}
		if err := file.flush(); err != nil {
			return err
		}
		if file.unsynced >= syncAt {
			file.unsynced = 0
			f.syncing.Go(func() error { return file.use(os.O_WRONLY, (*os.File).Sync) })
		}
	}
	return nil
}

func (f *csvFile) flush() error {
	rows := f.rows
	f.rows = rows[:0]
	if cap(rows) > 2*len(rows) {
		f.rows = nil // or in time every table would hold the memory of its busiest moment
	}
	if len(rows) == 0 {
		return nil
	}
	if f.layout != nil {
		rows = append(f.layout.appendHeader(nil), rows...)
		f.layout = nil
	}
	f.unsynced += len(rows)
	return f.use(os.O_WRONLY|os.O_CREATE|os.O_APPEND, func(file *os.File) error {
		_, err := file.Write(rows)
		return err
	})
}

// use opens the file for one piece of work.
func (f *csvFile) use(flags int, work func(*os.File) error) error {
	file, err := os.OpenFile(f.path, flags, 0o600)
	if err != nil {
		return err
	}
	err = work(file)
	closeErr := file.Close()
	return cmp.Or(err, closeErr)
}

// fileNames gives each table a name that stays in the folder, and differs from
// the others also where the file system ignores case.
func fileNames(layouts []*layout) []string {
	names, uses := make([]string, len(layouts)), map[string]int{}
	for i, l := range layouts {
		name := safeFileName(cmp.Or(l.name, "(no name)"))
		key := strings.ToLower(strings.ToUpper(name))
		uses[key]++
		if uses[key] > 1 {
			name = fmt.Sprintf("%s~%d", name, uses[key])
		}
		names[i] = name + ".csv"
	}
	return names
}

// windowsDevice matches the names that are devices on Windows, whatever follows the dot.
var windowsDevice = text.LazyRegexp(`^(?i:CON|PRN|AUX|NUL|CONIN\$|CONOUT\$|COM.|LPT.)(\.|$)`)

// safeFileName spells all but letters, digits and _ # $ . - as % and hex.
func safeFileName(table string) string {
	const longest = 200
	var b []byte
	for i := 0; i < len(table) && len(b) < longest; {
		r, size := utf8.DecodeRuneInString(table[i:])
		isSafe := unicode.In(r, unicode.Letter, unicode.Digit) || strings.ContainsRune("_#$.-", r)
		startsBadly := i == 0 && (strings.ContainsRune(".-", r) || windowsDevice().MatchString(table))
		if isSafe && !startsBadly {
			b, i = append(b, table[i:i+size]...), i+size
		} else {
			b, i = fmt.Appendf(b, "%%%02X", table[i]), i+1
		}
	}
	return string(b)
}
