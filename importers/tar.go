package importers

import (
	"archive/tar"
	"bufio"
	"bytes"
	"cmp"
	"errors"
	"io"
	"slices"
	"strconv"
	"sync"
)

const tarBlock = 512

// isTar goes by the header's checksum, since the oldest tars have no magic number.
func isTar(head []byte) bool {
	const sumStart, sumEnd, magicStart = 148, 156, 257
	if len(head) < tarBlock {
		return len(head) > magicStart && magic("ustar")(head[magicStart:])
	}
	stated, err := strconv.ParseUint(string(bytes.Trim(head[sumStart:sumEnd], " \x00")), 8, 32)
	if err != nil {
		return false
	}
	sum := uint64(' ' * (sumEnd - sumStart))
	for i, c := range head[:tarBlock] {
		if i < sumStart || i >= sumEnd {
			sum += uint64(c)
		}
	}
	return sum == stated
}

// nextInTar skips folders and global headers. Members are never unpacked under their names,
// so an insecure name is no fault.
func nextInTar(r *tar.Reader) (*tar.Header, error) {
	for {
		header, err := r.Next()
		if err != nil && !errors.Is(err, tar.ErrInsecurePath) {
			return nil, err
		}
		if header.Typeflag != tar.TypeDir && header.Typeflag != tar.TypeXGlobalHeader {
			return header, nil
		}
	}
}

func (c contents) tarItems(yield func(*item) bool) {
	input := &meter{Reader: bufio.NewReaderSize(c.stream, 64<<10), ctx: c.stream.ctx}
	describe := func(err error) error { return cmp.Or(c.stream.fault, describeDamage(err, "tar", input.count)) }
	r := tar.NewReader(input)
	for position := 0; ; position++ {
		before := input.count
		header, err := nextInTar(r)
		if errors.Is(err, io.EOF) {
			// A whole tar ends in blocks of zeros; the reader also accepts a plain stop between files.
			err = c.stream.drain()
			if err == nil && input.count-before < tarBlock {
				err = io.ErrUnexpectedEOF
			}
			if err == nil {
				return
			}
		}
		if err != nil {
			yield(c.fault(describe(err)))
			return
		}
		name := cleanName(header.Name)
		if isOSMetadata(name) {
			continue
		}
		it := c.item(position, name, header.Size)
		if !c.yieldFromTar(it, header, &meter{Reader: r, ctx: c.stream.ctx, describe: describe}, yield) || it.source.refused.Load() {
			return
		}
	}
}

// largestBuffered is the size up to which a tar's member is copied, so that the next can
// be read while a worker decodes it. A larger one is decoded from the tar's own stream.
const largestBuffered = 4 << 20

func (c contents) yieldFromTar(it *item, header *tar.Header, content *meter, yield func(*item) bool) bool {
	switch {
	case header.Typeflag == tar.TypeLink: // the index leads to its target
	case !header.FileInfo().Mode().IsRegular():
		it.fault = errLink
	case header.Size <= largestBuffered:
		it.openReader = readBuffered(content, int(header.Size))
	case c.stream.layers > 0 && c.stream.budget.checkStatedSize(header.Size) != nil:
		it.fault = c.stream.budget.checkStatedSize(header.Size)
	default:
		// A sparse file can be far larger than its archive.
		content.budgets = []*budget{c.outer.fileBudget}
		lent := &lentReader{content, make(chan struct{})}
		it.openReader, it.size = lent, min(header.Size, c.outer.size)
		defer func() { <-lent.returned }()
	}
	return yield(it)
}

// lentReader is the tar's own stream in a worker's hands. The tar waits until it is closed.
type lentReader struct {
	io.Reader
	returned chan struct{}
}

func (r *lentReader) Close() error {
	close(r.returned)
	return nil
}

// bufferedFile is a whole file in memory that is reused after Close.
type bufferedFile struct {
	bytes.Reader
	data []byte
}

var bufferedFiles = sync.Pool{New: func() any { return new(bufferedFile) }}

func readBuffered(r io.Reader, size int) io.ReadCloser {
	file := bufferedFiles.Get().(*bufferedFile)
	file.data = slices.Grow(file.data[:0], size)[:size]
	if n, err := io.ReadFull(r, file.data); err != nil {
		return io.NopCloser(io.MultiReader(bytes.NewReader(file.data[:n]), errorReader{err}))
	}
	file.Reset(file.data)
	return file
}

func (f *bufferedFile) Close() error {
	bufferedFiles.Put(f)
	return nil
}

// indexTar lists a tar's files, up to any damage.
func indexTar(content *io.SectionReader) *index {
	x, r := &index{}, tar.NewReader(content)
	for {
		header, err := nextInTar(r)
		if err != nil {
			return x
		}
		offset, _ := content.Seek(0, io.SeekCurrent)
		open := func() (io.ReadCloser, error) {
			return io.NopCloser(io.NewSectionReader(content, offset, header.Size)), nil
		}
		if target, found := x.byName[cleanName(header.Linkname)]; header.Typeflag == tar.TypeLink && found {
			open = x.files[target]
		} else if header.Typeflag != tar.TypeReg {
			open = func() (io.ReadCloser, error) { return nil, errLink }
		}
		x.add(cleanName(header.Name), open)
	}
}
