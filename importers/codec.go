package importers

import (
	"bytes"
	"cmp"
	"compress/bzip2"
	"errors"
	"io"
	"strings"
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

const gzipName, gzipMagic, xzMagic = "gzip", "\x1f\x8b", "\xfd7zXZ\x00"

var codecs = []*codec{
	{gzipName, magic(gzipMagic), openGzip},
	{"zstd", isZstd, openZstd},
	{"xz", magic(xzMagic), openXz},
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

// gzipReader reads joined gzip files.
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
	if err := seekNextPart(r.input, gzipMagic[0]); err != nil {
		return n, err
	}
	return n, noEOF(r.nextPart())
}

// padding is what may follow a whole file: bsdtar adds zeros, and shells add a line end.
const padding = "\x00\r\n\t "

var errOtherData = errors.New("data of another kind follows its end")

// trailingText is text after whole compressed data, such as the closing words of the command that fetched it.
type trailingText struct{ text []byte }

func (t *trailingText) Error() string {
	return "text after the compressed data was left out: " + quoted(t.text)
}

// seekNextPart moves from the end of one compressed part to the next, which begins with the
// byte first. If there is none, it returns io.EOF, a *trailingText or the damage.
func seekNextPart(input packedReader, first byte) error {
	next, err := input.ReadByte()
	for err == nil && strings.IndexByte(padding, next) >= 0 {
		next, err = input.ReadByte()
	}
	if err != nil {
		return err
	}
	_ = input.UnreadByte() // it was just read
	if next == first {
		return nil
	}
	const longestText = 4 << 10
	rest, err := io.ReadAll(io.LimitReader(input, longestText))
	if err == nil && len(rest) < longestText && isPrintable(rest) {
		return &trailingText{rest}
	}
	return cmp.Or(err, errOtherData)
}

func openXz(input packedReader, limits Limits) (io.Reader, func(), error) {
	r, err := xz.ReaderConfig{DictCap: lzma.MinDictCap}.NewReader(newXzFraming(input, limits))
	return r, nil, err
}

func openBzip2(input packedReader, _ Limits) (io.Reader, func(), error) {
	return bzip2.NewReader(&bzip2Input{packedReader: input}), nil, nil
}

// bzip2Input watches for the end of each part, where the decoder would take any further
// byte for a part that was cut short.
type bzip2Input struct {
	packedReader
	read, endOfPart int64
	latest          uint64 // the last eight bytes
}

func (in *bzip2Input) ReadByte() (byte, error) {
	if in.read == in.endOfPart && in.read > 0 {
		if err := seekNextPart(in.packedReader, 'B'); err != nil {
			return 0, err
		}
	}
	next, err := in.packedReader.ReadByte()
	in.read, in.latest = in.read+1, in.latest<<8|uint64(next)
	// The end mark can begin at any bit, and only a checksum follows it.
	const endMark, markBits, checksumSize = 0x177245385090, 48, 4
	for shift := range 8 {
		if in.latest>>shift&(1<<markBits-1) == endMark {
			in.endOfPart = in.read + checksumSize
		}
	}
	return next, err
}
