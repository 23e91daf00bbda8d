package importers

import (
	"bytes"
	"compress/bzip2"
	"errors"
	"io"
	"sync"

	"github.com/klauspost/compress/gzip"
	"github.com/ulikunitz/xz"
	"github.com/ulikunitz/xz/lzma"
)

// codec is one kind of compression.
type codec struct {
	name  string
	sniff func(head []byte) bool
	// open may return a function that frees the reader.
	open func(packedReader, Limits) (io.Reader, func(), error)
}

// packedReader is buffered, so that a decoder takes no more of it than it uses.
type packedReader interface {
	io.Reader
	io.ByteScanner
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

// isZstd also accepts the skippable frame that pzstd writes first.
func isZstd(head []byte) bool {
	return magic("\x28\xb5\x2f\xfd")(head) || len(head) >= 4 && head[0]&0xf0 == 0x50 && string(head[1:4]) == "\x2a\x4d\x18"
}

// isBzip2 looks past the three letters, which a text could begin with, to the first block's mark.
func isBzip2(head []byte) bool {
	return len(head) > 4 && magic("BZh")(head) && (magic("1AY&SY")(head[4:]) || magic("\x17rE8P\x90")(head[4:]))
}

var gzipReaders = sync.Pool{New: func() any { return new(gzipReader) }}

func openGzip(input packedReader, _ Limits) (io.Reader, func(), error) {
	r := gzipReaders.Get().(*gzipReader)
	r.input = input
	return r, func() { gzipReaders.Put(r) }, r.nextPart()
}

// gzipReader reads joined gzip files, and allows the zeros with which bsdtar pads its output.
type gzipReader struct {
	part  gzip.Reader
	input packedReader
}

func (r *gzipReader) nextPart() error {
	defer r.part.Multistream(false)
	return r.part.Reset(r.input)
}

func (r *gzipReader) Read(p []byte) (int, error) {
	n, err := r.part.Read(p)
	if !errors.Is(err, io.EOF) {
		return n, err
	}
	for next := byte(0); next == 0; {
		next, err = r.input.ReadByte()
		if err != nil {
			return n, err
		}
	}
	_ = r.input.UnreadByte() // it was just read
	return n, noEOF(r.nextPart())
}

func openZstd(input packedReader, limits Limits) (io.Reader, func(), error) {
	r := limits.Unzstd(input)
	return r, func() { _ = r.Close() }, nil
}

func openXz(input packedReader, limits Limits) (io.Reader, func(), error) {
	r, err := xz.ReaderConfig{DictCap: lzma.MinDictCap}.NewReader(newXzFraming(input, limits))
	return r, nil, err
}

func openBzip2(input packedReader, _ Limits) (io.Reader, func(), error) {
	return bzip2.NewReader(input), nil, nil
}
