package importers

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"math"
	"sync"

	"github.com/klauspost/compress/zip"
	"github.com/klauspost/compress/zstd"

	"flamebook/importers/internal/shared/member"
)

func isZip(head []byte) bool { return magic("PK\x03\x04")(head) || magic("PK\x05\x06")(head) }

// zipFiles lists a zip's files, without its folders. As in a tar, an insecure name is no fault.
func zipFiles(content *io.SectionReader, limits Limits) ([]*zip.File, error) {
	r, err := zip.NewReader(content, content.Size())
	if err != nil && !errors.Is(err, zip.ErrInsecurePath) {
		return nil, fmt.Errorf("a zip without its table of contents: damaged, or cut short after %d bytes", content.Size())
	}
	r.RegisterDecompressor(zstd.ZipMethodWinZip, limits.Unzstd)
	var files []*zip.File
	for _, file := range r.File {
		if !file.FileInfo().IsDir() {
			files = append(files, file)
		}
	}
	return files, nil
}

func openInZip(file *zip.File) (io.ReadCloser, error) {
	const encrypted = 1
	switch {
	case file.Flags&encrypted != 0:
		return nil, errors.New("encrypted: unpack the zip with its password first")
	case !file.Mode().IsRegular():
		return nil, errLink
	}
	content, err := file.Open()
	if errors.Is(err, zip.ErrAlgorithm) {
		return nil, fmt.Errorf("packed by zip method %d, which is neither deflate nor zstd: unpack the zip first", file.Method)
	}
	return content, err
}

func (c contents) zipItems(yield func(*item) bool) {
	var input io.Reader = c.stream
	if c.stream.file != nil {
		input = c.stream.file
	}
	content, fault := member.Seekable(input)
	files, err := zipFiles(content, c.archive.loader.options.Limits)
	err = cmp.Or(fault, err)
	if err != nil {
		yield(c.fault(err))
		return
	}
	for position, file := range files {
		name := cleanName(file.Name)
		if isOSMetadata(name) {
			continue
		}
		it := c.item(position, name, int64(min(file.CompressedSize64, uint64(content.Size()))))
		memberBudget := newBudget(c.archive.loader.options.Limits.Expanded, it.size)
		it.openReader, it.fault = c.lazyMember(file, it.size, memberBudget), memberBudget.checkStatedSize(int64(min(file.UncompressedSize64, math.MaxInt64)))
		if !yield(it) || it.source.refused.Load() {
			return
		}
	}
}

// lazyMember leaves the opening and inflating of a zip's member to the worker that reads it.
func (c contents) lazyMember(file *zip.File, packedSize int64, memberBudget *budget) io.ReadCloser {
	if c.outer.counted && c.stream.file != nil {
		c.archive.loader.read.Add(packedSize)
	}
	z := &zipMember{open: sync.OnceValues(func() (io.ReadCloser, error) { return openInZip(file) })}
	z.meter = meter{
		ctx: c.stream.ctx, budgets: []*budget{memberBudget, c.outer.fileBudget},
		describe: func(err error) error { return describeDamage(err, "zip", z.count) },
	}
	return z
}

type zipMember struct {
	meter
	open   func() (io.ReadCloser, error)
	opened io.ReadCloser
}

func (z *zipMember) Read(p []byte) (n int, err error) {
	z.opened, err = z.open()
	if err != nil {
		return 0, err
	}
	z.Reader = z.opened
	return z.meter.Read(p)
}

func (z *zipMember) Close() error {
	if z.opened == nil {
		return nil
	}
	return z.opened.Close()
}

func indexZip(content *io.SectionReader, limits Limits) *index {
	x := &index{}
	files, _ := zipFiles(content, limits) // a damaged zip gave no member that could ask
	for _, file := range files {
		x.add(cleanName(file.Name), func() (io.ReadCloser, error) { return openInZip(file) })
	}
	return x
}
