package importers

import (
	"bytes"
	"cmp"
	"compress/bzip2"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"math"
	"slices"
	"sync"
	"unicode/utf8"

	"github.com/klauspost/compress/zip"
	"github.com/klauspost/compress/zstd"
	"golang.org/x/text/encoding/charmap"

	"flamebook/importers/internal/shared/member"
)

func isZip(head []byte) bool { return magic("PK\x03\x04")(head) || magic("PK\x05\x06")(head) }

// zipFile is a file in one of the zips that were joined into the content.
type zipFile struct {
	*zip.File
	// archive tells the joined zips apart.
	archive int
}

// zipFiles lists the files of a zip, or of several joined ones, without folders. With an
// error it returns those that could be listed. As in a tar, an insecure name is no fault.
func zipFiles(content *io.SectionReader, limits Limits) ([]zipFile, error) {
	var files []zipFile
	var fault error
	// A zip is read from its end, so the last of several is found first.
	for end, archive := content.Size(), 0; end > 0; archive++ {
		start := zipStart(content, end)
		r, err := zip.NewReader(io.NewSectionReader(content, start, end-start), end-start)
		if err != nil && !errors.Is(err, zip.ErrInsecurePath) {
			fault = fmt.Errorf("a zip without its table of contents: damaged, or cut short after %d bytes", content.Size())
			break
		}
		r.RegisterDecompressor(zstd.ZipMethodWinZip, limits.Unzstd)
		r.RegisterDecompressor(zipMethodBzip2, func(r io.Reader) io.ReadCloser { return io.NopCloser(bzip2.NewReader(r)) })
		for _, file := range slices.Backward(r.File) {
			if !file.FileInfo().IsDir() && !isFolderName(file.Name) {
				files = append(files, zipFile{file, archive})
			}
		}
		end = start
	}
	slices.Reverse(files)
	return files, fault
}

const zipMethodBzip2 = 12

// zipStart returns where the zip begins whose end record is the last before end. The record
// follows the table of contents, and gives that table's size and its offset from the start.
func zipStart(content io.ReaderAt, end int64) int64 {
	const recordSize, record64Size, locatorSize = 22, 56, 20
	tail := make([]byte, min(end, record64Size+locatorSize+recordSize+math.MaxUint16))
	_, _ = content.ReadAt(tail, end-int64(len(tail))) // the zip's reader meets the same error
	at := bytes.LastIndex(tail, []byte("PK\x05\x06"))
	if at < 0 || len(tail)-at < recordSize {
		return 0
	}
	order := binary.LittleEndian
	size, offset := int64(order.Uint32(tail[at+12:])), int64(order.Uint32(tail[at+16:]))
	if at64 := at - locatorSize - record64Size; at64 >= 0 && magic("PK\x06\x06")(tail[at64:]) {
		at, size, offset = at64, int64(order.Uint64(tail[at64+40:])), int64(order.Uint64(tail[at64+48:]))
	}
	start := end - int64(len(tail)-at) - size - offset
	head := make([]byte, len("PK\x03\x04"))
	if _, err := content.ReadAt(head, start); err != nil || start >= end || !isZip(head) {
		return 0
	}
	return start
}

// name is in code page 437 unless it is UTF-8, by the format's specification.
func (f zipFile) name() string {
	if utf8.ValidString(f.Name) {
		return cleanName(f.Name)
	}
	name, _ := charmap.CodePage437.NewDecoder().String(f.Name) // every byte has a character
	return cleanName(name)
}

func openInZip(file *zip.File) (io.ReadCloser, error) {
	const encrypted = 1
	switch {
	case file.Flags&encrypted != 0:
		return nil, errors.New("encrypted: unpack the zip with its password first")
	case file.Mode()&fs.ModeSymlink != 0: // what was zipped from a pipe has the mode of one
		return nil, errLink
	}
	content, err := file.Open()
	if errors.Is(err, zip.ErrAlgorithm) {
		return nil, fmt.Errorf("packed by zip method %d, which is not deflate, bzip2 or zstd: unpack the zip first", file.Method)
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
		wanted := yield(c.fault(err))
		if !wanted || fault != nil {
			return
		}
	}
	for position, file := range files {
		if isOSMetadata(file.name()) {
			continue
		}
		stored := storedFile{file.archive, func() *item { return c.zipItem(position, file, content.Size()) }}
		isNew := c.repeats.add(file.name(), stored)
		if isNew && (!yield(stored.item()) || c.outer.source.refused.Load()) {
			return
		}
	}
}

func (c contents) zipItem(position int, file zipFile, zipSize int64) *item {
	it := c.item(position, file.name(), int64(min(file.CompressedSize64, uint64(zipSize))))
	memberBudget := newBudget(c.archive.loader.options.Limits.Expanded, it.size)
	it.openReader = c.lazyMember(file.File, it.size, memberBudget)
	it.fault = memberBudget.checkStatedSize(int64(min(file.UncompressedSize64, math.MaxInt64)))
	return it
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
	files, _ := zipFiles(content, limits) // the fault was listed when the zip was loaded
	for _, file := range files {
		x.add(file.name(), func() (io.ReadCloser, error) { return openInZip(file.File) })
	}
	return x
}
