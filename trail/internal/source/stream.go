package source

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"io/fs"
)

// Unpack returns what r holds, and unpacks it on the way if it is compressed. It is for text, which is read once
// and needs no copy. A stream that is cut or corrupt ends in an error, so nothing can be trusted before io.EOF.
func Unpack(r io.Reader) (io.ReadCloser, error) {
	in := bufio.NewReader(r)
	start, _ := in.Peek(magicSize) // an error shows again at the next read
	how := formatOf(start)
	if how == nil {
		return io.NopCloser(in), nil
	} else if !how.isReadable() {
		return nil, fmt.Errorf("it is compressed with %s, and only gzip, zstd and bzip2 are read; unpack it first", how.name)
	}
	reader, writer := io.Pipe()
	go func() {
		out := bufio.NewWriterSize(writer, bufferSize)
		_, err := how.unpack(out, bufio.NewReaderSize(in, bufferSize))
		if _, unreadable := errors.AsType[*fs.PathError](err); err == nil {
			err = out.Flush()
		} else if !unreadable {
			err = fmt.Errorf("the %s stream is cut short or corrupt (%w); get another copy, or see what %[1]s -dc gives", how.name, err)
		}
		writer.CloseWithError(err)
	}()
	return reader, nil
}
