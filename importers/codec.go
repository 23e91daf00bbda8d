package importers

import (
	"bytes"
	"compress/bzip2"
	"io"
	"sync"

	"github.com/klauspost/compress/gzip"
	"github.com/klauspost/compress/zstd"
	"github.com/ulikunitz/xz"
)

// codec is one kind of compression.
type codec struct {
	name  string
	sniff func(head []byte) bool
	// open may return a function that frees the reader.
	open func(r io.Reader, head []byte, limits Limits) (io.Reader, func(), error)
}

var codecs = []*codec{
	{"gzip", magic("\x1f\x8b"), openGzip},
	{"zstd", isZstd, openZstd},
	{"xz", magic("\xfd7zXZ\x00"), openXz},
	{"bzip2", isBzip2, openBzip2},
}

func codecOf(head []byte) *codec {
	for _, c := range codecs {
		if c.sniff(head) {
			return c
		}
	}
	return nil
}

func magic(prefix string) func([]byte) bool {
	return func(head []byte) bool { return bytes.HasPrefix(head, []byte(prefix)) }
}

// isZstd also knows the skippable frame that pzstd writes first.
func isZstd(head []byte) bool {
	return magic("\x28\xb5\x2f\xfd")(head) || len(head) >= 4 && head[0]&0xf0 == 0x50 && string(head[1:4]) == "\x2a\x4d\x18"
}

// isBzip2 looks past the three letters, which a text could begin with, to the first block's mark.
func isBzip2(head []byte) bool {
	return len(head) > 4 && magic("BZh")(head) && (magic("1AY&SY")(head[4:]) || magic("\x17rE8P\x90")(head[4:]))
}

var gzipReaders = sync.Pool{New: func() any { return new(gzip.Reader) }}

func openGzip(r io.Reader, _ []byte, _ Limits) (io.Reader, func(), error) {
	reader := gzipReaders.Get().(*gzip.Reader)
	return reader, func() { gzipReaders.Put(reader) }, reader.Reset(r)
}

func openZstd(r io.Reader, _ []byte, limits Limits) (io.Reader, func(), error) {
	window := uint64(max(limits.Buffer, zstd.MinWindowSize))
	reader, err := zstd.NewReader(r, zstd.WithDecoderConcurrency(1), zstd.WithDecoderMaxWindow(window))
	if err != nil {
		return nil, nil, err
	}
	return reader, reader.Close, nil
}

func openXz(r io.Reader, _ []byte, _ Limits) (io.Reader, func(), error) {
	reader, err := xz.NewReader(r)
	return reader, nil, err
}

func openBzip2(r io.Reader, _ []byte, _ Limits) (io.Reader, func(), error) {
	return bzip2.NewReader(r), nil, nil
}
