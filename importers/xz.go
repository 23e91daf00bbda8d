package importers

import (
	"bufio"
	"cmp"
	"encoding/binary"
	"errors"
	"hash/crc32"
	"io"

	"github.com/ulikunitz/xz/lzma"
)

// xzFraming passes xz data on while it follows the headers, for the two things that the
// decoder leaves out: it allocates whatever window a block asks for, and it takes a cut
// between blocks for the end. Whatever else is wrong is for the decoder to find.
type xzFraming struct {
	input  *bufio.Reader
	limits Limits
	// next looks at the piece that follows the present one, and returns its length.
	next      func() (int, error)
	remaining int
	offset    int64
	checkSize int
	numbers   uint64 // still to come in the index
}

func newXzFraming(r io.Reader, limits Limits) *xzFraming {
	x := &xzFraming{input: bufio.NewReader(r), limits: limits}
	x.next = x.streamHeader
	return x
}

func (x *xzFraming) Read(p []byte) (n int, err error) {
	for x.remaining == 0 {
		x.remaining, err = x.next()
		if err != nil {
			return 0, err
		}
	}
	n, err = x.input.Read(p[:min(len(p), x.remaining)])
	x.remaining, x.offset = x.remaining-n, x.offset+int64(n)
	return n, noEOF(err)
}

// noEOF turns io.EOF into io.ErrUnexpectedEOF, for a place where the data may not end.
func noEOF(err error) error {
	if errors.Is(err, io.EOF) {
		return io.ErrUnexpectedEOF
	}
	return err
}

// peek returns the next n bytes. With an error they are zeros, so callers may index them first.
func (x *xzFraming) peek(n int) ([]byte, error) {
	piece, err := x.input.Peek(n)
	if err != nil {
		return make([]byte, n), noEOF(err)
	}
	return piece, nil
}

const xzHeaderSize, xzFooterSize, xzWord = 12, 12, 4

// padding returns a length, extended to the next four-byte boundary of the file.
func (x *xzFraming) padding(after int) int { return after + int(-(x.offset+int64(after))&(xzWord-1)) }

func (x *xzFraming) streamHeader() (int, error) {
	if err := seekNextPart(x.input, xzMagic[0]); err != nil {
		return 0, err
	}
	header, err := x.peek(xzHeaderSize)
	x.checkSize, x.next = 0, x.blockHeader
	if kind := header[7] & 0xf; kind > 0 {
		x.checkSize = xzWord << ((kind - 1) / 3)
	}
	return xzHeaderSize, err
}

func (x *xzFraming) blockHeader() (int, error) {
	words, err := x.peek(1)
	if words[0] == 0 {
		x.next = x.indexCount
		return 1, err
	}
	size := (int(words[0]) + 1) * xzWord
	header, err := x.peek(size)
	fields, sum := header[:size-crc32.Size], header[size-crc32.Size:]
	x.next = x.chunk
	if err == nil && crc32.ChecksumIEEE(fields) == binary.LittleEndian.Uint32(sum) && xzWindow(fields) > x.limits.Buffer {
		err = x.limits.TooWide("xz")
	}
	return size, err
}

// xzWindow returns 0 unless a block has the one filter that the decoder knows.
func xzWindow(header []byte) int64 {
	const hasPackedSize, hasUnpackedSize, lzma2 = 0x40, 0x80, 0x21
	filter := header[2:]
	for _, size := range []byte{hasPackedSize, hasUnpackedSize} {
		if _, n := binary.Uvarint(filter); header[1]&size != 0 && n > 0 {
			filter = filter[n:]
		}
	}
	if len(filter) < 3 || filter[0] != lzma2 {
		return 0
	}
	window, _ := lzma.DecodeDictCap(filter[2])
	return window
}

func (x *xzFraming) chunk() (int, error) {
	const end, packed, withProperties = 0, 0x80, 0xc0
	// An index and a footer always follow, so these bytes are there in a whole file.
	header, err := x.peek(5)
	switch control := header[0]; {
	case control == end:
		x.next = x.blockHeader
		return x.padding(1) + x.checkSize, err
	case control < packed:
		return 3 + int(binary.BigEndian.Uint16(header[1:])) + 1, nil
	case control < withProperties:
		return 5 + int(binary.BigEndian.Uint16(header[3:])) + 1, nil
	}
	return 6 + int(binary.BigEndian.Uint16(header[3:])) + 1, nil
}

func (x *xzFraming) number() (value uint64, size int, err error) {
	piece, err := x.peek(binary.MaxVarintLen64)
	value, size = binary.Uvarint(piece)
	if size <= 0 {
		return 0, 0, cmp.Or(err, errors.New("a number in its index is too large"))
	}
	return value, size, err
}

func (x *xzFraming) indexCount() (int, error) {
	blocks, size, err := x.number()
	x.numbers, x.next = 2*blocks, x.indexNumber
	return size, err
}

func (x *xzFraming) indexNumber() (int, error) {
	if x.numbers == 0 {
		x.next = x.streamHeader
		return x.padding(0) + crc32.Size + xzFooterSize, nil
	}
	x.numbers--
	_, size, err := x.number()
	return size, err
}
