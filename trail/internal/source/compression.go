package source

import (
	"bufio"
	"bytes"
	"compress/bzip2"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"

	"github.com/klauspost/compress/gzip"
	"github.com/klauspost/compress/zstd"
)

// compression is a kind of compression, known by a file's first bytes. A nil *compression is none.
type compression struct {
	name, magic string
	// unpack is nil for a kind that is only named. After an error, checked is how many of the bytes written a checksum has confirmed.
	unpack func(out io.Writer, in *bufio.Reader) (checked int64, err error)
}

const (
	gzipMagic = "\x1f\x8b"
	magicSize = zstd.HeaderMaxSize
)

var compressions = [...]compression{
	{"gzip", gzipMagic, unpackGzip},
	{"zstd", "\x28\xb5\x2f\xfd", unpackZstd},
	{"zstd", "\x50\x2a\x4d\x18", unpackZstd}, // as pzstd starts
	{"bzip2", "BZh", unpackBzip2},
	{"compress", "\x1f\x9d", nil},
	{"pack", "\x1f\x1e", nil},
	{"xz", "\xfd7zXZ", nil},
	{"lzma", "\x5d\x00\x00", nil},
	{"lzip", "LZIP", nil},
	{"lzop", "\x89LZO", nil},
	{"lz4", "\x04\x22\x4d\x18", nil},
	{"zip", "PK\x03\x04", nil},
	{"7-Zip", "7z\xbc\xaf", nil},
}

func compressionOf(start []byte) *compression {
	for i := range compressions {
		if bytes.HasPrefix(start, []byte(compressions[i].magic)) {
			return &compressions[i]
		}
	}
	return nil
}

func firstBytes(file *os.File) []byte {
	start := make([]byte, magicSize)
	n, _ := file.ReadAt(start, 0) // a short read is judged by what it holds
	return start[:n]
}

func compressionOfFile(file *os.File) *compression { return compressionOf(firstBytes(file)) }

// Compressor returns the name of the program that wrote bytes which start so, or "".
func Compressor(start []byte) string {
	if c := compressionOf(start); c != nil {
		return c.name
	}
	return ""
}

func (c *compression) isReadable() bool { return c != nil && c.unpack != nil }

// unpackTo copies the bytes unchanged if it cannot unpack them.
func (c *compression) unpackTo(out io.Writer, in *bufio.Reader) (checked int64, err error) {
	if !c.isReadable() {
		return copyInto(out, in)
	}
	return c.unpack(out, in)
}

// copyInto hides a reader's WriteTo, so that it reads straight into the writer's buffer.
func copyInto(out io.Writer, in io.Reader) (int64, error) {
	return io.Copy(out, struct{ io.Reader }{in})
}

var errTrailing = errors.New("is followed by other bytes")

// unpackGzip takes the members one by one, as each has a checksum of its own.
func unpackGzip(out io.Writer, in *bufio.Reader) (checked int64, err error) {
	var member gzip.Reader
	for more := true; more; {
		err := member.Reset(in)
		if err == io.EOF {
			return checked, io.ErrUnexpectedEOF
		}
		if err != nil {
			return checked, err
		}
		member.Multistream(false)
		n, err := copyInto(out, &member)
		if err != nil {
			return checked, err
		}
		checked += n
		next, _ := in.Peek(len(gzipMagic)) // an error shows again below
		more = string(next) == gzipMagic
	}
	// Tapes and dd pad with zeros, which gzip allows.
	for {
		b, err := in.ReadByte()
		switch {
		case err == io.EOF:
			return checked, nil
		case err != nil:
			return checked, err
		case b != 0:
			return checked, errTrailing
		}
	}
}

func unpackZstd(out io.Writer, in *bufio.Reader) (checked int64, err error) {
	frames, err := zstd.NewReader(in, zstd.WithDecoderConcurrency(1))
	if err != nil {
		return 0, err
	}
	defer frames.Close()
	_, err = copyInto(out, frames)
	return 0, err
}

func unpackBzip2(out io.Writer, in *bufio.Reader) (checked int64, err error) {
	_, err = copyInto(out, bzip2.NewReader(in))
	return 0, err
}

// endsWhole reports whether a gzip stream that ran out of input is corrupt near its end, and not cut.
// A whole stream's last four bytes, count, give about the size unpacked. Those of a cut one are random.
func (c *compression) endsWhole(count uint32, unpacked int64) bool {
	if !c.isReadable() || c.magic != gzipMagic || unpacked == 0 {
		return false
	}
	difference := int64(int32(count - uint32(unpacked))) // gzip counts modulo 2^32
	tolerance := min(unpacked/4+1<<10, 1<<20)
	return max(difference, -difference) < tolerance
}

// judge returns how many of the bytes unpacked can be trusted, and what is wrong with the rest.
//
// A stream that is cut is right as far as it goes. One that is corrupt can go
// wrong long before that shows, and yield sound records with false values.
func (c *compression) judge(failure error, size, checked int64) (trusted int64, fault error) {
	switch {
	case failure == nil:
		return size, nil
	case errors.Is(failure, io.ErrUnexpectedEOF):
		return size, fmt.Errorf("the %s stream is cut short", c.name)
	case errors.Is(failure, errTrailing):
		return size, fmt.Errorf("the %s stream %w", c.name, failure)
	case errors.Is(failure, zstd.ErrWindowSizeExceeded), errors.Is(failure, zstd.ErrUnknownDictionary):
		return 0, fmt.Errorf("the zstd stream is corrupt, or needs options to unpack (%w); unpack it first", failure)
	}
	what := "it"
	if checked > 0 {
		what = fmt.Sprintf("what follows RBA %d", checked)
	}
	return checked, fmt.Errorf("the %s stream is corrupt (%w), so %s may hold false values and is not read; "+
		"get another copy, or see what %[1]s -dc gives", c.name, failure, what)
}

// Unpack returns what r holds, and unpacks it on the way if it is compressed. It is for text, which is read once
// and needs no copy. A stream that is cut or corrupt ends in an error, so nothing can be trusted before io.EOF.
func Unpack(r io.Reader) (io.ReadCloser, error) {
	in := bufio.NewReader(r)
	start, _ := in.Peek(magicSize) // an error shows again at the next read
	how := compressionOf(start)
	if how == nil {
		return io.NopCloser(in), nil
	}
	if !how.isReadable() {
		return nil, fmt.Errorf("it is compressed with %s, and only gzip, zstd and bzip2 are read; unpack it first", how.name)
	}
	reader, writer := io.Pipe()
	go func() {
		out := bufio.NewWriterSize(writer, bufferSize)
		_, err := how.unpack(out, bufio.NewReaderSize(in, bufferSize))
		_, cannotRead := errors.AsType[*fs.PathError](err)
		if err == nil {
			err = out.Flush()
		} else if !cannotRead {
			err = fmt.Errorf("the %s stream is cut short or corrupt (%w); get another copy, or see what %[1]s -dc gives", how.name, err)
		}
		writer.CloseWithError(err)
	}()
	return reader, nil
}
