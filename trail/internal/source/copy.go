package source

import (
	"bufio"
	"context"
	"errors"
	"io"
	"os"

	"logdump/internal/osfile"
)

const (
	bufferSize  = 256 << 10
	smallBuffer = 4 << 10
)

// copying is the work on a Source's copy, which goes on in a goroutine of its own.
type copying struct {
	done   chan struct{}
	cancel context.CancelFunc
	packed bool // the file is compressed
	// These are guarded by the pool until done is closed.
	finished bool
	err      error
}

func (c *copying) wait(ctx context.Context) error {
	if c == nil {
		return nil
	}
	select {
	case <-c.done:
		return c.err
	case <-ctx.Done():
		return ctx.Err()
	}
}

// copyFile copies what the file held when it was opened. If the spool already has the file's start, it adds only the rest.
func (s *Source) copyFile(ctx context.Context, file *os.File, to *spool) error {
	if statedSize(file) > to.limit {
		to.discard()
		return to.tooLarge()
	}
	if to.file != nil && !to.resume(file) {
		to.discard()
	}
	likely, _ := likelySize(file, s.Info.Size())
	to.expect(likely)
	return s.fill(ctx, io.NewSectionReader(file, to.size, s.Info.Size()-to.size), int(min(likely, bufferSize)), to)
}

// fill gives s the bytes of from, unpacked. One goroutine unpacks while another writes.
func (s *Source) fill(ctx context.Context, from io.Reader, buffer int, to *spool) error {
	tail := &tailReader{from: from}
	in := bufio.NewReaderSize(tail, max(buffer, smallBuffer))
	var how *compression
	if to.size == 0 { // only plain files are resumed
		start, _ := in.Peek(magicSize) // an error shows again below
		how = compressionOf(start)
	}
	var checked int64
	var failure error
	reader, writer := io.Pipe()
	go func() {
		out := bufio.NewWriterSize(writer, in.Size())
		checked, failure = how.unpackTo(out, in)
		writer.CloseWithError(out.Flush())
	}()
	stopWatching := context.AfterFunc(ctx, func() { writer.CloseWithError(ctx.Err()) })
	defer stopWatching()
	_, err := io.CopyBuffer(to, reader, make([]byte, in.Size()))
	_ = reader.Close() // it stops the other goroutine, and never fails
	if err == nil {
		if errors.Is(failure, io.ErrUnexpectedEOF) && how.endsWhole(tail.last, to.size-checked) {
			failure = errors.New("it runs past its own end")
		}
		err = s.take(to, how, checked, failure)
	}
	if err != nil {
		to.discard()
	}
	return err
}

// tailReader remembers the last four bytes read, as a little-endian number. There a gzip file has its unpacked size.
type tailReader struct {
	from io.Reader
	last uint32
}

func (r *tailReader) Read(b []byte) (int, error) {
	n, err := r.from.Read(b)
	for _, c := range b[max(n-4, 0):n] {
		r.last = r.last>>8 | uint32(c)<<24
	}
	return n, err
}

// take gives s the part of the spool that can be trusted.
func (s *Source) take(to *spool, how *compression, checked int64, failure error) error {
	_, cannotRead := errors.AsType[*os.PathError](failure)
	if cannotRead || failure != nil && !how.isReadable() { // the stream is not at fault
		return osfile.Cause(failure)
	}
	var size int64
	size, s.Fault = how.judge(failure, to.size, checked)
	if to.file == nil || size == 0 {
		s.Data = to.memory[:size:size]
		to.discard()
		return nil
	}
	data, err := to.mapStart(size)
	if err != nil {
		return err
	}
	s.Data = data
	s.mapped = true
	s.file = to.file
	return nil
}
