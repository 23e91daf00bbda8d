package limit

import (
	"errors"
	"io"

	"github.com/klauspost/compress/zstd"
)

// TooWide refuses compressed data by the window that it needs.
func (l Limits) TooWide(codec string) error {
	return l.TooLarge("the window of its " + codec + " compression")
}

// Unzstd inflates zstd data whose window fits the buffer limit. It reads on the caller's
// goroutine, and no further than it must.
func (l Limits) Unzstd(packed io.Reader) io.ReadCloser {
	const widest = 1 << 41 // that the format allows
	window := uint64(min(max(l.Buffer, zstd.MinWindowSize), widest))
	decoder, _ := zstd.NewReader(packed, zstd.WithDecoderConcurrency(1), zstd.WithDecoderMaxWindow(window)) // the options are valid
	return zstdReader{decoder.IOReadCloser(), l}
}

type zstdReader struct {
	io.ReadCloser
	limits Limits
}

func (z zstdReader) Read(p []byte) (int, error) {
	n, err := z.ReadCloser.Read(p)
	if errors.Is(err, zstd.ErrWindowSizeExceeded) || errors.Is(err, zstd.ErrDecoderSizeExceeded) {
		err = z.limits.TooWide("zstd")
	}
	return n, err
}
