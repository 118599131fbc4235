package source

import (
	"bytes"
	"errors"
	"fmt"
	"os"
)

const (
	// maxSize is four times what GoldenGate lets a file grow to.
	maxSize = 8 << 30
	// maxInMemory keeps off the disk the files of which a scan has many in hand.
	maxInMemory = 4 << 20
)

var (
	errTooLarge = errors.New("the limit for a compressed or piped trail file")
	errNoRoom   = errors.New("cannot keep a private copy in the temporary folder")
)

// IsRefusal reports whether an error of Open lies with this host or its limits, and is not a fault of the file.
func IsRefusal(err error) bool { return errors.Is(err, errTooLarge) || errors.Is(err, errNoRoom) }

func noRoom(cause error) error {
	return fmt.Errorf("%w %s: %v; set %s to a folder with room for it", errNoRoom, os.TempDir(), WithoutPath(cause), tempVariable)
}

// spool collects a copy: in memory at first, and then in a temporary file.
type spool struct {
	memory      []byte
	file        *os.File
	size, limit int64
	isLarge     bool
}

// expect saves the garbage of a slice that grows.
func (s *spool) expect(size int64) {
	if s.isLarge = size > maxInMemory; !s.isLarge {
		s.memory = make([]byte, 0, size)
	}
}

func (s *spool) tooLarge() error {
	return fmt.Errorf("it holds more than %d GB, %w", s.limit>>30, errTooLarge)
}

var zeros [bufferSize]byte

func (s *spool) Write(b []byte) (n int, err error) {
	at := s.size
	switch s.size += int64(len(b)); {
	case s.size > s.limit:
		return 0, s.tooLarge()
	case s.file == nil && s.size <= maxInMemory && !s.isLarge:
		s.memory = append(s.memory, b...)
		return len(b), nil
	case s.file == nil:
		if s.file, err = createTemp(); err == nil {
			_, err = s.file.Write(s.memory)
		}
		s.memory = nil
	}
	// Zeros are left as a hole, so that a small file of gigabytes of them fills no disk.
	if err == nil && !bytes.HasPrefix(zeros[:], b) {
		_, err = s.file.WriteAt(b, at)
	}
	if err != nil {
		return 0, noRoom(err)
	}
	return len(b), nil
}

func (s *spool) discard() {
	if s.file != nil {
		_ = s.file.Close() // nothing in it is to last
	}
	*s = spool{limit: s.limit}
}
