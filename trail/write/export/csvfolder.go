package export

import (
	"bufio"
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
	f := &folder{dir: dir, names: names, layouts: found.layouts, queues: make([]queue, len(names)), out: bufio.NewWriterSize(nil, 256<<10)}
	f.syncing.SetLimit(syncsAtOnce)
	outcome, err := found.finish(ctx, found.newFormatter, func(_ *trail.Chunk, b *batch) error {
		if len(f.rows)+len(b.text) > folderBuffer {
			if err := f.flush(ctx); err != nil {
				return err
			}
		}
		f.add(b.text, b.rows)
		return nil
	})
	if err == nil {
		err = f.flush(ctx)
	}
	for i := 0; i < len(names) && err == nil; i++ {
		f.syncing.Go(func() error { return f.sync(ctx, i) })
	}
	syncErr := f.syncing.Wait()
	return outcome, cmp.Or(err, syncErr)
}

const (
	// folderBuffer is how many bytes of rows wait, for all tables together.
	folderBuffer = 6 << 20
	// syncEvery is how many bytes of a file start a sync, so that the disk works while more rows are formatted.
	syncEvery = 8 << 20
	// syncsAtOnce lets the disk take several files together.
	syncsAtOnce = 16
)

// folder sorts rows into their files. There may be thousands, so it keeps none of them open, and
// no buffer for each: rows wait in one buffer, linked by table, and go out a file at a time when that is full.
// A buffer for each table would either stay as large as it ever was, or be made anew so often that an export took 40% longer.
type folder struct {
	dir     string
	names   []string
	layouts []*layout
	out     *bufio.Writer
	syncing errgroup.Group

	rows   []byte
	pieces []piece
	queues []queue // by table
}

// piece is one row, rows[start:end], and the number of the next for its file. Pieces are numbered from 1, and 0 is none.
type piece struct{ start, end, next int32 }

// queue links the pieces that wait for one file.
type queue struct {
	first, last int32
	hasHeader   bool
	unsynced    int32
}

func (f *folder) add(rows []byte, ends []rowEnd) {
	if f.rows == nil {
		f.rows = make([]byte, 0, folderBuffer)
	}
	base := len(f.rows)
	f.rows = append(f.rows, rows...)
	start := base
	for _, s := range ends {
		f.pieces = append(f.pieces, piece{start: int32(start), end: int32(base + s.end)})
		q, number := &f.queues[s.table], int32(len(f.pieces))
		if q.first == 0 {
			q.first = number
		} else {
			f.pieces[q.last-1].next = number
		}
		q.last, start = number, base+s.end
	}
}

func (f *folder) flush(ctx context.Context) error {
	for table := range f.queues {
		if err := ctx.Err(); err != nil {
			return err
		}
		if f.queues[table].first == 0 {
			continue
		}
		if err := f.flushTable(ctx, table); err != nil {
			return err
		}
	}
	f.rows, f.pieces = f.rows[:0], f.pieces[:0]
	return nil
}

func (f *folder) flushTable(ctx context.Context, table int) error {
	file, err := os.OpenFile(filepath.Join(f.dir, f.names[table]), os.O_WRONLY|os.O_CREATE|os.O_APPEND, 0o600)
	if err != nil {
		return err
	}
	f.out.Reset(file) // it keeps an error for Flush
	q := &f.queues[table]
	if !q.hasHeader {
		_, _ = f.out.Write(f.layouts[table].appendHeader(f.out.AvailableBuffer()))
	}
	for number := q.first; number != 0; number = f.pieces[number-1].next {
		n, _ := f.out.Write(f.rows[f.pieces[number-1].start:f.pieces[number-1].end])
		q.unsynced += int32(n)
	}
	q.first, q.last = 0, 0
	q.hasHeader = true
	if q.unsynced >= syncEvery {
		q.unsynced = 0
		f.syncing.TryGo(func() error { return f.sync(ctx, table) })
	}
	return closeAfter(file, f.out.Flush())
}

func (f *folder) sync(ctx context.Context, table int) error {
	if err := ctx.Err(); err != nil {
		return err
	}
	file, err := os.OpenFile(filepath.Join(f.dir, f.names[table]), os.O_WRONLY, 0)
	if err != nil {
		return err
	}
	return closeAfter(file, file.Sync())
}

// closeAfter closes a file whatever the outcome of its last use, and returns the first error.
func closeAfter(file *os.File, err error) error {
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
