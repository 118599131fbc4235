package trail

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"strings"
)

// endFault returns what is wrong with the file as a whole, or nil.
func (f *File) endFault(newest bool) *Damage {
	switch lost := f.Shortfall(); {
	case f.unreadable != nil:
		return f.fileDamage(Unreadable, 0, f.unreadable.Error())
	case f.Size() == 0 && !newest:
		return f.fileDamage(EmptyFile, 0, "the file is empty, though later ones exist")
	case lost > f.index.lost+f.index.lostAtEnd:
		hidden := lost - f.index.lost - f.index.lostAtEnd
		return f.fileDamage(WrongSize, hidden,
			fmt.Sprintf("%d bytes are lost without a trace: the file has %d, and its header says %d", hidden, f.Size(), f.Size()+lost))
	}
	return nil
}

// Shortfall returns how many bytes fewer the file has than its header says.
func (f *File) Shortfall() int64 {
	if size, ok := f.Header.FileSize(); ok {
		return size - f.Size()
	}
	return 0
}

// HiddenLoss returns the *Damage of a file from one position to another that
// has lost whole records. A walk sees that only at the file's end, but it may
// lie anywhere, and join the halves of two transactions.
func (t *Trail) HiddenLoss(ctx context.Context, from, to Position) error {
	place, err := t.find(from.Seqno)
	if err != nil {
		return err
	}
	r := t.Reader(ctx, At(from))
	defer r.Close()
	for _, m := range t.files[place:] {
		r.Seek(boundary(Position{Seqno: m.seqno}))
		f, err := r.File()
		if err == nil {
			err = r.lossIn(f)
		}
		if err != nil || m.seqno == to.Seqno {
			return err
		}
	}
	return nil
}

func (r *Reader) lossIn(f *File) error {
	if f.Shortfall() <= 0 {
		return nil
	}
	if _, err := f.locate(f.Size()-1, &r.watch); err != nil {
		return err
	}
	if d := f.endFault(false); d != nil {
		return d
	}
	return nil
}

// ExpectedAfter says why a series should go on after its newest file, or returns nil.
func ExpectedAfter(newest string) error {
	next, numbered := NextPath(newest)
	info, err := os.Stat(newest)
	if err == nil && info.Size() == 0 {
		return fmt.Errorf("%s is still empty", newest)
	}
	if _, err := os.Stat(next); err == nil {
		return fmt.Errorf("the series goes on in %s", next)
	}
	if _, closed := ReadHeader(newest).FileSize(); closed {
		return fmt.Errorf("the header of %s says that the writer moved on, and the next file is missing", newest)
	}
	if numbered {
		entries, _ := os.ReadDir(filepath.Dir(next)) // the series was just found there
		for _, entry := range entries {
			stem, _, renamed := strings.Cut(entry.Name(), ".")
			_, isName := SeqnoOf(stem)
			if want := filepath.Base(next); renamed && isName && len(stem) == len(want) && stem[:2] == want[:2] && stem >= want {
				return fmt.Errorf("the next file is missing, and %s seems to be a later one", entry.Name())
			}
		}
	}
	return nil
}
