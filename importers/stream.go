package importers

import (
	"bufio"
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"sync"
	"sync/atomic"

	"flamebook/importers/internal/shared/gunzip"
	"flamebook/importers/internal/shared/limit"
	"flamebook/importers/internal/shared/member"
)

// headSize is how much of a member is read to tell its format. Most profiles fit in it whole.
const headSize = 256 << 10

var heads = sync.Pool{New: func() any { return new([headSize]byte) }}

// stream is an item's bytes past all its compression.
type stream struct {
	ctx    context.Context
	head   []byte
	unread []byte    // the part of the head that Read has not given yet
	rest   io.Reader // nil once its end or an error was met
	fault  error
	// trailer is set if text followed the compressed data.
	trailer *trailingText

	layers  int64    // of compression
	stored  *meter   // counts the bytes as they are stored
	budget  *budget  // what its layers may unpack to
	file    *os.File // set if the stream is a file on disk as it is
	closers []func()
}

func (s *stream) Read(p []byte) (int, error) {
	if len(s.unread) > 0 {
		n := copy(p, s.unread)
		s.unread = s.unread[n:]
		return n, nil
	}
	if s.rest == nil {
		return 0, cmp.Or(s.fault, io.EOF)
	}
	n, err := s.rest.Read(p)
	s.noteEnd(err)
	return n, err
}

// noteEnd stops the reading at the end or at an error, and keeps the error.
func (s *stream) noteEnd(err error) {
	if err != nil {
		s.rest = nil
	}
	if err != nil && !errors.Is(err, io.EOF) {
		s.fault = err
	}
}

func (s *stream) whole() bool { return s.rest == nil && s.fault == nil }

// explain returns the stream's own read error or damage if it has one, since that is the
// cause of whatever a format then complained about.
func (s *stream) explain(err error) error {
	if err == nil || errors.Is(err, member.ErrCompanion) {
		return err
	}
	return cmp.Or(s.fault, checkRecoding(s.head), err)
}

// drain reads on to the end, where a compressed stream or a zip's member has its checksum.
func (s *stream) drain() error {
	if s.file == nil && s.rest != nil {
		s.unread = nil
		_, _ = io.Copy(io.Discard, s) // Read notes the fault
	}
	return s.fault
}

func (s *stream) close() {
	for _, closer := range slices.Backward(s.closers) {
		closer()
	}
	s.closers = nil
}

// Close makes a stream an io.ReadCloser.
func (s *stream) Close() error {
	s.close()
	return nil
}

// readHead makes r the stream's content, and reads its first headSize bytes.
func (s *stream) readHead(r io.Reader) {
	buffer := heads.Get().(*[headSize]byte)
	s.closers = append(s.closers, func() { heads.Put(buffer) })
	s.rest, s.fault = r, nil
	filled := 0
	for filled < headSize && s.rest != nil {
		n, err := r.Read(buffer[filled:])
		filled += n
		s.noteEnd(err)
	}
	s.head, s.unread = buffer[:filled], buffer[:filled]
}

// unpack opens an item and peels off its compression.
func (l *Loader) unpack(ctx context.Context, it *item) (*stream, error) {
	raw := it.openReader
	if raw == nil {
		var err error
		raw, err = it.open()
		if err != nil {
			return nil, err
		}
	}
	s := &stream{ctx: ctx, closers: []func(){func() { _ = raw.Close() }}}
	stored := &meter{Reader: raw, ctx: ctx}
	if it.counted {
		stored.progress = &l.read
	}
	if buffered, ok := raw.(*bufferedFile); ok {
		s.head, s.unread, stored.count = buffered.data, buffered.data, int64(len(buffered.data))
	} else {
		s.file, _ = raw.(*os.File)
		s.readHead(stored)
	}
	s.stored, s.budget = stored, newBudget(l.options.Limits.Expanded, it.size)
	for codec := codecOf(s.head); codec != nil; codec = codecOf(s.head) {
		s.layers++
		if it.nesting+s.layers > l.options.Limits.Nesting {
			s.close()
			return nil, l.tooNested(it)
		}
		packed := *s
		s.file = nil
		s.readHead(&meter{
			Reader: s.inflate(codec, &packed, l.options.Limits), ctx: ctx, budgets: []*budget{s.budget, it.fileBudget},
			describe: func(err error) error {
				if hasOnlyCRLF(packed.head) && !errors.As(err, new(*limit.Error)) {
					return errLineEnds
				}
				return cmp.Or(packed.fault, describeDamage(err, codec.name, stored.count))
			},
		})
	}
	return s, nil
}

func (s *stream) inflate(codec *codec, packed *stream, limits Limits) io.Reader {
	if codec.name == gzipName && packed.whole() {
		if output := s.gunzipAtOnce(packed.head); output != nil {
			return output
		}
	}
	var input packedReader = bytes.NewReader(packed.head)
	if !packed.whole() {
		input = bufio.NewReaderSize(packed, 64<<10)
	}
	output, release, err := codec.open(input, limits)
	if err != nil {
		return errorReader{err}
	}
	if release != nil {
		s.closers = append(s.closers, release)
	}
	return inflated{output, s}
}

// largestAtOnce is how much a member may unpack to, to be inflated in one call.
const largestAtOnce = 4 * headSize

var atOnceBuffers = sync.Pool{New: func() any { return new([largestAtOnce]byte) }}

// gunzipAtOnce returns nil for what it leaves to the streaming reader, which words every fault.
func (s *stream) gunzipAtOnce(packed []byte) io.Reader {
	buffer := atOnceBuffers.Get().(*[largestAtOnce]byte)
	size, ok := gunzip.Whole(buffer[:], packed)
	if !ok {
		atOnceBuffers.Put(buffer)
		return nil
	}
	s.closers = append(s.closers, func() { atOnceBuffers.Put(buffer) })
	return bytes.NewReader(buffer[:size])
}

// inflated ends where text follows the compressed data, and notes that text.
type inflated struct {
	io.Reader
	stream *stream
}

func (r inflated) Read(p []byte) (int, error) {
	n, err := r.Reader.Read(p)
	if trailer, is := errors.AsType[*trailingText](err); is {
		r.stream.trailer, err = trailer, io.EOF
	}
	return n, err
}

// reopener returns a way to read a member again, long after its first stream is closed.
func (l *Loader) reopener(it *item, first *stream) member.Opener {
	if first.layers == 0 {
		return it.open
	}
	open, size, nesting := it.open, it.size, it.nesting
	return func() (io.ReadCloser, error) {
		again := &item{open: open, size: size, nesting: nesting}
		s, err := l.unpack(context.Background(), again)
		if err != nil {
			return nil, err
		}
		l.addExpansionCheck(again, s)
		return s, nil
	}
}

// errorReader fails every read.
type errorReader struct{ err error }

func (f errorReader) Read([]byte) (int, error) { return 0, noEOF(f.err) }

// meter counts the bytes that pass, and stops them on cancellation or past a budget.
type meter struct {
	io.Reader
	ctx      context.Context
	count    int64
	progress *atomic.Int64
	budgets  []*budget
	describe func(error) error
}

func (m *meter) Read(p []byte) (int, error) {
	if err := m.ctx.Err(); err != nil {
		return 0, err
	}
	n, err := m.Reader.Read(p)
	m.count += int64(n)
	if m.progress != nil {
		m.progress.Add(int64(n))
	}
	for _, b := range m.budgets {
		if refusal := b.spend(int64(n)); refusal != nil {
			return 0, refusal
		}
	}
	if err != nil && !errors.Is(err, io.EOF) && m.describe != nil {
		err = m.describe(err)
	}
	return n, err
}

func describeDamage(err error, container string, offset int64) error {
	switch {
	case errors.Is(err, io.ErrUnexpectedEOF):
		return fmt.Errorf("cut short after %d bytes", offset)
	case errors.As(err, new(*limit.Error)):
		return err
	}
	return fmt.Errorf("damaged %s data: %w", container, err)
}
