package call

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"os"
)

// ReadText calls read with a file that is meant to hold text. It may be a pipe, so Ctrl-C ends any wait for it.
func (c *Call) ReadText(path string, read func(io.Reader) error) error {
	file, err := OpenText(c.Ctx, path)
	if err != nil {
		return err
	}
	closeFile := func() { _ = file.Close() } // it was only read
	defer closeFile()
	defer context.AfterFunc(c.Ctx, closeFile)()
	err = read(file)
	return cmp.Or(c.Ctx.Err(), err)
}

// OpenText opens a file that is meant to hold text. A named pipe makes it wait for a writer, or until ctx ends.
func OpenText(ctx context.Context, path string) (*os.File, error) {
	if info, err := os.Stat(path); err == nil && info.IsDir() {
		return nil, fmt.Errorf("%s is a directory", path)
	}
	var file *os.File
	opened := make(chan error, 1)
	go func() {
		var err error
		file, err = os.Open(path)
		opened <- err
	}()
	select {
	case err := <-opened:
		return file, err
	case <-ctx.Done():
		return nil, ctx.Err() // a file that opens later is closed when it is collected
	}
}
