package importers

import (
	"bufio"
	"io"

	"github.com/klauspost/compress/zstd"
)

const zstdMagic = "\x28\xb5\x2f\xfd"

// isZstd also accepts the skippable frame that pzstd writes first.
func isZstd(head []byte) bool {
	return magic(zstdMagic)(head) || len(head) >= 4 && head[0]&0xf0 == 0x50 && string(head[1:4]) == "\x2a\x4d\x18"
}

func openZstd(input packedReader, limits Limits) (io.Reader, func(), error) {
	r := limits.Unzstd(&zstdFraming{input: bufio.NewReader(input)})
	return r, func() { _ = r.Close() }, nil
}

// zstdFraming passes zstd data on while it follows the headers to the end of each frame,
// where the decoder would take any further byte for a frame that was cut short.
type zstdFraming struct {
	input        *bufio.Reader
	remaining    int64 // of the present header or block
	inFrame      bool
	checksumSize int64
}

func (z *zstdFraming) Read(p []byte) (int, error) {
	if z.remaining == 0 && z.inFrame {
		z.enterBlock()
	} else if z.remaining == 0 {
		if err := z.enterFrame(); err != nil {
			return 0, err
		}
	}
	n, err := z.input.Read(p[:min(int64(len(p)), z.remaining)])
	z.remaining -= int64(n)
	return n, err
}

// unframed passes on all the rest, for the decoder to say what is wrong with it.
const unframed = 1 << 62

func (z *zstdFraming) enterFrame() error {
	if start, _ := z.input.Peek(len(zstdMagic)); !isZstd(start) {
		if err := seekNextPart(z.input, zstdMagic[0]); err != nil {
			return err
		}
	}
	var header zstd.Header
	start, _ := z.input.Peek(zstd.HeaderMaxSize) // the last frame may be shorter
	if err := header.Decode(start); err != nil {
		z.remaining = unframed
		return nil //nolint:nilerr // the decoder reports it
	}
	z.remaining, z.inFrame, z.checksumSize = int64(header.HeaderSize)+int64(header.SkippableSize), !header.Skippable, 0
	if header.HasCheckSum {
		z.checksumSize = 4
	}
	return nil
}

func (z *zstdFraming) enterBlock() {
	const headerSize, repeatedByte = 3, 1
	header, err := z.input.Peek(headerSize)
	if err != nil {
		z.remaining = unframed
		return
	}
	bits := int64(header[0]) | int64(header[1])<<8 | int64(header[2])<<16
	isLast, kind, size := bits&1 != 0, bits>>1&3, bits>>3
	if kind == repeatedByte {
		size = 1
	}
	z.remaining, z.inFrame = headerSize+size, !isLast
	if isLast {
		z.remaining += z.checksumSize
	}
}
