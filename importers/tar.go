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

// The types of header that GNU tar adds for --listed-incremental, --label and --multi-volume.
const typeDumpDir, typeVolumeLabel, typeContinued = 'D', 'V', 'M'

// tarReader reads the files of a tar, and of any that are joined to its end.
type tarReader struct {
	*tar.Reader
	input io.Reader
	// archive counts the tars that have ended.
	archive int
}

func newTarReader(input io.Reader) *tarReader {
	return &tarReader{Reader: tar.NewReader(input), input: input}
}

// nextFile skips folders and headers that describe the archive. Members are never unpacked
// under their names, so an insecure name is no fault.
func (r *tarReader) nextFile() (*tar.Header, error) {
	for {
		header, err := r.Next()
		if errors.Is(err, io.EOF) {
			header, err = r.nextArchive()
		}
		if err != nil && !errors.Is(err, tar.ErrInsecurePath) {
			return nil, err
		}
		switch header.Typeflag {
		case tar.TypeDir, tar.TypeXGlobalHeader, typeDumpDir, typeVolumeLabel:
		default:
			if !isFolderName(header.Name) {
				return header, nil
			}
		}
	}
}

// nextArchive passes the zeros that end a tar, and returns the first header after them.
func (r *tarReader) nextArchive() (*tar.Header, error) {
	block := make([]byte, tarBlock)
	for {
		n, err := r.input.Read(block)
		if start := bytes.TrimLeft(block[:n], padding); len(start) > 0 {
			r.Reader, r.archive = tar.NewReader(io.MultiReader(bytes.NewReader(start), r.input)), r.archive+1
			break
		}
		if err != nil {
			return nil, err
		}
	}
	header, err := r.Next()
	if header == nil {
		return nil, errOtherData
	}
	return header, err
}

var errContinued = errors.New("the rest of a file from another volume: unpack all the volumes first")

// checkTarType says why a header has no content to read, if it has none.
func checkTarType(header *tar.Header) error {
	switch {
	case header.Typeflag == typeContinued:
		return errContinued
	case header.Typeflag != tar.TypeLink && !header.FileInfo().Mode().IsRegular():
		return errLink
	}
	return nil
}

func (c contents) tarItems(yield func(*item) bool) {
	input := &meter{Reader: bufio.NewReaderSize(c.stream, 64<<10), ctx: c.stream.ctx}
	describe := func(err error) error { return cmp.Or(c.stream.fault, describeDamage(err, "tar", input.count)) }
	r := newTarReader(input)
	for position := 0; ; position++ {
		before := input.count
		header, err := r.nextFile()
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
		size, fault := header.Size, checkTarType(header)
		file := storedFile{r.archive, func() *item {
			it := c.item(position, name, size)
			it.fault = fault
			return it
		}}
		if isOSMetadata(name) {
			continue
		}
		isNew := c.repeats.add(name, file)
		if !isNew {
			continue
		}
		it := file.item()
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
	case it.fault != nil:
	case header.Typeflag == tar.TypeLink: // the index leads to its target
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

// tarFile keeps the random access that spares a binary being copied.
type tarFile struct{ *io.SectionReader }

func (tarFile) Close() error { return nil }

// indexTar lists a tar's files, up to any damage.
func indexTar(content *io.SectionReader) *index {
	x, r := &index{}, newTarReader(content)
	for {
		header, err := r.nextFile()
		if err != nil {
			return x
		}
		offset, _ := content.Seek(0, io.SeekCurrent)
		open := func() (io.ReadCloser, error) {
			if header.Size > content.Size()-offset {
				return nil, describeDamage(io.ErrUnexpectedEOF, "tar", content.Size())
			}
			return tarFile{io.NewSectionReader(content, offset, header.Size)}, nil
		}
		if target, found := x.byName[cleanName(header.Linkname)]; header.Typeflag == tar.TypeLink && found {
			open = x.files[target]
		} else if header.Typeflag != tar.TypeReg {
			open = func() (io.ReadCloser, error) { return nil, errLink }
		}
		x.add(cleanName(header.Name), open)
	}
}
