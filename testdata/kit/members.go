package kit

import (
	"archive/tar"
	"bytes"
	"compress/gzip"
	"errors"
	"io"
	"strings"

	"github.com/klauspost/compress/zstd"
)

// File is one member of an archive.
type File struct {
	Name string
	Data []byte
}

// Members unpacks a .tar, .tar.gz or .tar.zst without Flamebook's loader.
func Members(t Failer, path string) (files []File) {
	t.Helper()
	var r io.Reader = bytes.NewReader(ReadFile(t, path))
	var err error
	if strings.HasSuffix(path, ".gz") {
		r, err = gzip.NewReader(r)
	} else if strings.HasSuffix(path, ".zst") {
		r, err = zstd.NewReader(r, zstd.WithDecoderConcurrency(1))
	}
	Must(t, err)
	for archive := tar.NewReader(r); ; {
		header, err := archive.Next()
		if errors.Is(err, io.EOF) {
			return files
		}
		Must(t, err)
		data, err := io.ReadAll(archive)
		Must(t, err)
		if header.Typeflag == tar.TypeReg {
			files = append(files, File{header.Name, data})
		}
	}
}
