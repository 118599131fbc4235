package source

import (
	"bufio"
	"bytes"
	"encoding/binary"
	"io"
	"io/fs"
	"os"

	"github.com/klauspost/compress/zstd"

	"logdump/internal/osfile"
	"logdump/trail/format"
	"logdump/trail/internal/frame"
)

// This file tells what can be told of a file without unpacking all of it.

// ReadStart returns up to n plain bytes from the start of a file, or none if it cannot be read.
func (p *Pool) ReadStart(path string, n int) []byte {
	if s := p.finishedPipe(path); s != nil {
		defer s.Release()
		return bytes.Clone(s.Data[:min(n, len(s.Data))])
	}
	start := make(boundedBuffer, 0, n)
	peek(path, func(file *os.File, _ int64) {
		_, _ = compressionOfFile(file).unpackTo(&start, bufio.NewReader(file)) // a short read is judged by what it holds
	})
	return start
}

// IsTrail reports whether the file at path, once unpacked, starts with a file header or a record.
func IsTrail(path string) bool {
	start := Shared.ReadStart(path, frame.MaxRecord)
	_, hasRecord := frame.OrderOf(start)
	return hasRecord || format.ParseHeader(start) != nil
}

// ReadHeader returns the header of the file at path, or nil if none can be read. Info is nil for a pipe.
func ReadHeader(path string) (h *format.Header, info fs.FileInfo) {
	// A question may read thousands, so the usual case takes one small read.
	const usualSize = 4 << 10
	info = peek(path, func(file *os.File, _ int64) {
		var start [usualSize]byte
		n, _ := file.ReadAt(start[:], 0) // a short read is judged by what it holds
		h = format.ParseHeader(start[:n])
	})
	// The file may be compressed or a pipe, or its header large.
	for _, size := range [...]int{usualSize, frame.MaxRecord} {
		if h == nil {
			h = format.ParseHeader(Shared.ReadStart(path, size))
		}
	}
	return h, info
}

// boundedBuffer is a writer that fails once it is full.
type boundedBuffer []byte

func (p *boundedBuffer) Write(b []byte) (int, error) {
	n := min(len(b), cap(*p)-len(*p))
	*p = append(*p, b[:n]...)
	if len(*p) == cap(*p) {
		return n, io.ErrShortWrite
	}
	return n, nil
}

// CompressorOf returns the name of the program that compressed the file at path, or "".
func CompressorOf(path string) (name string) {
	peek(path, func(file *os.File, _ int64) { name = Compressor(firstBytes(file)) })
	return name
}

// Size returns the number of plain bytes in a file, or 0. For a compressed one it is an estimate.
func (p *Pool) Size(path string) (size int64) {
	if s := p.finishedPipe(path); s != nil {
		defer s.Release()
		return int64(len(s.Data))
	}
	if info, err := os.Stat(path); err == nil && Suffix(path) == "" {
		return info.Size()
	}
	path, _, _ = Locate(path) // peek passes over one that is gone
	peek(path, func(file *os.File, onDisk int64) { size, _ = likelySize(file, onDisk) })
	return size
}

// likelySize returns a file's plain size, which is a guess unless isStated.
func likelySize(file *os.File, onDisk int64) (size int64, isStated bool) {
	const usualRatio = 8
	const bestRatio = 1032 // that gzip can reach
	how := compressionOfFile(file)
	if !how.isReadable() {
		return onDisk, how == nil
	}
	size = statedSize(file)
	if how.magic == gzipMagic {
		// It ends in its size, unless it is cut.
		var last [4]byte
		_, _ = file.ReadAt(last[:], onDisk-int64(len(last))) // zeros count as unknown
		size = int64(binary.LittleEndian.Uint32(last[:]))
	}
	if size == 0 || size > bestRatio*onDisk {
		return usualRatio * onDisk, false
	}
	return size, true
}

// statedSize returns the size that a zstd file gives at its start, or 0.
func statedSize(file *os.File) int64 {
	var header zstd.Header
	if header.Decode(firstBytes(file)) != nil {
		return 0
	}
	return int64(min(header.FrameContentSize, 2*maxSize))
}

// peek opens a file for look, and returns its FileInfo. It returns nil if the file cannot be opened.
func peek(path string, look func(file *os.File, size int64)) fs.FileInfo {
	info, err := statRegular(path)
	if err != nil {
		return nil
	}
	file, err := osfile.Open(path)
	if err != nil {
		return nil
	}
	look(file, info.Size())
	_ = file.Close() // it was only read
	return info
}
