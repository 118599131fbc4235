package source

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"os"

	"logdump/internal/osfile"
)

const (
	// maxSize is four times what GoldenGate lets a file grow to.
	maxSize = 8 << 30
	// maxInMemory keeps the copies of small files off the disk, as a scan holds many of those at once.
	maxInMemory = 4 << 20
)

var (
	errTooLarge       = errors.New("the limit for a compressed or piped trail file")
	errNoRoom         = errors.New("cannot keep a private copy in the temporary folder")
	errNoAddressSpace = errors.New("there is not enough address space to map it into memory; raise the limit that ulimit -v shows")
)

// IsRefusal reports whether an error of Open lies with this host or its limits, and is not a fault of the file.
func IsRefusal(err error) bool { return errors.Is(err, errTooLarge) || lacksRoom(err) }

// lacksRoom reports whether an error may pass once other copies are given up.
func lacksRoom(err error) bool { return errors.Is(err, errNoRoom) || errors.Is(err, errNoAddressSpace) }

func noRoom(cause error) error {
	if errors.Is(cause, errNoAddressSpace) {
		return cause
	}
	reason := osfile.Cause(cause).Error() // not wrapped: a missing folder must not pass for a missing trail file
	return fmt.Errorf("%w %s: %s; set %s to a folder with room for it", errNoRoom, os.TempDir(), reason, osfile.TempVariable)
}

// spool collects a copy: in memory at first, and then in a temporary file.
//
// Gigabytes of zeros, as a crash leaves them, compress to almost nothing. They are left out of
// the file as holes. But reading a hole fills it where the temporary folder is kept in memory,
// and faults once that is full. So the holes are noted, and the mapping does not take them from the file.
type spool struct {
	memory      []byte
	file        *os.File
	holes       []hole
	size, limit int64
	isLarge     bool
}

type hole struct{ start, end int64 }

// expect chooses memory or disk by the likely size, so that no slice has to grow.
func (s *spool) expect(size int64) {
	s.isLarge = size > maxInMemory
	if !s.isLarge {
		s.memory = make([]byte, 0, size)
	}
}

func (s *spool) tooLarge() error {
	return fmt.Errorf("it holds more than %d GB, %w", s.limit>>30, errTooLarge)
}

func (s *spool) Write(b []byte) (int, error) {
	at := s.size
	s.size += int64(len(b))
	if s.size > s.limit {
		return 0, s.tooLarge()
	}
	if s.file == nil {
		if s.size <= maxInMemory && !s.isLarge {
			s.memory = append(s.memory, b...)
			return len(b), nil
		}
		if err := s.moveToDisk(); err != nil {
			return 0, noRoom(err)
		}
	}
	isAllZeros := bytes.HasPrefix(zeros[:], b)
	if isAllZeros && s.addHole(at, s.size) {
		return len(b), nil
	}
	if _, err := s.file.WriteAt(b, at); err != nil {
		return 0, noRoom(err)
	}
	return len(b), nil
}

var zeros [bufferSize]byte

func (s *spool) moveToDisk() (err error) {
	s.file, err = osfile.CreateTemp()
	if err != nil {
		return err
	}
	_, err = s.file.Write(s.memory)
	s.memory = nil
	return err
}

// addHole fails once there are many, as a process may have only so many mappings.
func (s *spool) addHole(start, end int64) bool {
	const maxHoles = 1000
	last := len(s.holes) - 1
	switch {
	case last >= 0 && s.holes[last].end == start:
		s.holes[last].end = end
	case len(s.holes) < maxHoles:
		s.holes = append(s.holes, hole{start, end})
	default:
		return false
	}
	return true
}

// mapStart cuts the file to that size, and maps it.
func (s *spool) mapStart(size int64) ([]byte, error) {
	if err := s.file.Truncate(size); err != nil {
		return nil, noRoom(err)
	}
	data, err := mapFile(s.file, size)
	if err != nil {
		return nil, noRoom(err)
	}
	page := int64(os.Getpagesize())
	for _, h := range s.holes {
		start := (h.start + page - 1) / page * page
		end := h.end / page * page
		if h.end >= size {
			end = size
		}
		if start < end {
			mapZeros(data[start:end])
		}
	}
	return data, nil
}

// resume reports whether the spool, which holds an earlier state of a file, can be continued: its last bytes
// must still be the file's at that place. If so it copies the header again, which a writer completes later.
func (s *spool) resume(file *os.File) bool {
	const edgeSize = 64 << 10 // covers a file header, and the last record
	ours, theirs := make([]byte, edgeSize), make([]byte, edgeSize)
	_, errOurs := s.file.ReadAt(ours, s.size-edgeSize)
	_, errTheirs := file.ReadAt(theirs, s.size-edgeSize)
	if errOurs != nil || errTheirs != nil || !bytes.Equal(ours, theirs) {
		return false
	}
	_, err := io.CopyN(io.NewOffsetWriter(s.file, 0), io.NewSectionReader(file, 0, edgeSize), edgeSize)
	return err == nil
}

func (s *spool) discard() {
	if s.file != nil {
		_ = s.file.Close() // nothing in it is to last
	}
	*s = spool{limit: s.limit}
}
