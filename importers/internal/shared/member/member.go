// Package member is what the loader and the formats agree on: one unpacked file, and
// the pair of functions that tell and read a format.
package member

import (
	"bytes"
	"context"
	"errors"
	"io"

	"flamebook/importers/internal/shared/jsonread"
	"flamebook/importers/internal/shared/limit"
	"flamebook/importers/internal/shared/nearby"
	"flamebook/importers/internal/shared/sourcemaps"
	"flamebook/importers/internal/shared/symbols"
	"flamebook/importers/internal/shared/text"
	"flamebook/model"
	"flamebook/model/charset"
)

// Format is one kind of input.
type Format struct {
	// Name fills the format column.
	Name string
	// Sniff tells the format by the member's head, cheaply and without reading it.
	Sniff func(*Member) bool
	// Read fills the builder. An error costs the whole member; to keep what could be
	// read, call the builder's Partialf and return nil. If the member's own bytes end in
	// an error, the loader marks what was kept as partial.
	Read func(*Member, *model.Builder) error
	// Archive marks a format that is itself a zip or tar, and must not be unpacked.
	Archive bool
	// Report, if set, is the type of stored report whose data has this format.
	Report *ReportType
	// UsuallyStored makes the loader look for a meta.json beside such a file, whatever the
	// name of its folder.
	UsuallyStored bool
}

// ReportType is how a report's meta.json names one type of report.
type ReportType struct {
	Alias, Class string
	// Pattern matches the reportType, as path.Match does.
	Pattern string
	// Extension tells which of the report's files has the stacks. Otherwise does in a report without such a file.
	Extension, Otherwise string
}

// ErrCompanion is Read's answer for a file that another member's importer reads. It is
// passed over in silence.
var ErrCompanion = errors.New("belongs to another member")

// Options are the user's choices that importers need.
type Options struct {
	Limits limit.Limits
	// SymFS is a folder under which binaries are looked for by their recorded paths.
	SymFS string
	// Debuginfod allows asking the servers of DEBUGINFOD_URLS for what is found nowhere else.
	Debuginfod bool
	Inline     Inlining
	// FBA is a Fitbit app package, whose source maps name the functions of a heap snapshot.
	FBA string
	// Device picks one of the builds in that package.
	Device string

	// symbols has a zero byte after each path. A slice would keep options from being compared.
	symbols string
}

// Opener gives a file's bytes from the start, each time it is called.
type Opener func() (io.ReadCloser, error)

// Member is one file, past all its compression. It is valid only during Sniff and Read,
// but Reopen and Folder can be kept and used later.
type Member struct {
	Options
	// Reader gives the bytes from the start. It fails once loading is cancelled.
	io.Reader

	Context context.Context
	// Path is the slash-separated path inside the source.
	Path string
	// Head is how the member begins: all of it if Whole, else at least 64 KiB.
	Head  []byte
	Whole bool

	Reopen Opener
	Folder Folder
	// Opened is the paths that the user gave at the same time, as they were given.
	Opened []string
	// Places are where the files that the member names may be.
	Places nearby.Places
	// Shared is the collection's. A member that is read alone gets its own.
	Shared *Shared

	resolver *sourcemaps.Resolver
	namer    *symbols.Namer
	textHead []byte
	outline  jsonread.Outline
	jsonErr  error

	skippedNotice bool
}

// FromBytes returns a member that is already in memory and has no siblings.
func FromBytes(ctx context.Context, path string, data []byte, options Options) *Member {
	return &Member{
		Options: options, Reader: bytes.NewReader(data), Context: ctx, Path: path, Head: data, Whole: true,
		Reopen: func() (io.ReadCloser, error) { return io.NopCloser(bytes.NewReader(data)), nil },
		Folder: Alone{},
	}
}

// Bytes reads the whole member. With an error it returns what came before it.
func (m *Member) Bytes() ([]byte, error) {
	if m.Whole && int64(len(m.Head)) <= m.Limits.Decodable() {
		return m.Head, nil
	}
	return ReadAll(m.Reader, m.Limits)
}

// ReadAll reads up to the buffer limit. With an error it returns what came before it.
func ReadAll(r io.Reader, limits limit.Limits) ([]byte, error) {
	data, err := io.ReadAll(io.LimitReader(r, limits.Decodable()+1))
	if int64(len(data)) > limits.Decodable() {
		return nil, limits.TooLargeWhole()
	}
	return data, err
}

// Text returns the member as UTF-8.
func (m *Member) Text() io.Reader { return charset.NewDecoder().Reader(m.Reader) }

// TextHead returns the head as UTF-8, or nil if it is binary.
func (m *Member) TextHead() []byte {
	if m.textHead == nil {
		// The decoder replaces what is invalid, and never fails. A binary head is told by its start alone.
		m.textHead = []byte{}
		if start, _ := charset.NewDecoder().Bytes(m.Head[:min(len(m.Head), 4096)]); !text.IsBinary(start) {
			m.textHead, _ = charset.NewDecoder().Bytes(m.Head)
		}
	}
	if len(m.textHead) == 0 {
		return nil
	}
	return m.textHead
}

// Lines returns the member as lines of text.
func (m *Member) Lines() *text.Lines { return text.NewSizedLines(m.Text(), len(m.Head), m.Limits) }

// HeadLines returns up to n lines from the head that are not blank, for sniffing.
// The last may be incomplete if the member is not Whole.
func (m *Member) HeadLines(n int) [][]byte {
	var lines [][]byte
	for line := range bytes.FieldsFuncSeq(m.TextHead(), func(r rune) bool { return r == '\n' || r == '\r' }) {
		if len(lines) == n {
			break
		}
		if len(bytes.TrimSpace(line)) > 0 {
			lines = append(lines, line)
		}
	}
	return lines
}

// JSON returns the member as a JSON document.
func (m *Member) JSON() *jsonread.Reader { return jsonread.NewLimited(m.JSONText(), m.Limits) }

// JSONText is Text without any notice above the JSON.
func (m *Member) JSONText() io.Reader {
	m.skippedNotice = jsonread.NoticeAbove(m.TextHead()) > 0
	return JSONText(m.Reader)
}

// JSONText returns a file's bytes as UTF-8, without any notice above its JSON.
func JSONText(content io.Reader) io.Reader {
	return jsonread.BelowNotice(charset.NewDecoder().Reader(content))
}

// JSONHead is TextHead without any notice above the JSON.
func (m *Member) JSONHead() []byte { return m.TextHead()[jsonread.NoticeAbove(m.TextHead()):] }

// HasJSON reports whether the member is JSON with all the given places; see jsonread.Outline.
func (m *Member) HasJSON(places ...string) bool {
	if m.outline == nil {
		m.outline, m.jsonErr = jsonread.ReadOutline(jsonread.New(bytes.NewReader(m.JSONHead())))
	}
	for _, place := range places {
		if !m.outline[place] {
			return false
		}
	}
	return len(m.outline) > 0
}

// IsJSON reports whether the head is an array or object with no fault but being cut short.
func (m *Member) IsJSON() bool {
	return m.HasJSON() && (m.jsonErr == nil || errors.Is(m.jsonErr, jsonread.ErrCutShort))
}

// OutlineAll makes HasJSON see the whole member, for JSON whose telling keys lie past the
// head. It returns what is wrong with the JSON.
func (m *Member) OutlineAll() error {
	if !m.HasJSON() || m.Whole || !errors.Is(m.jsonErr, jsonread.ErrCutShort) {
		return m.jsonErr
	}
	again, err := m.Reopen()
	if err != nil {
		return err
	}
	defer again.Close()
	m.outline, m.jsonErr = jsonread.ReadOutline(jsonread.NewLimited(JSONText(Cancellable(m.Context, again)), m.Limits))
	return m.jsonErr
}

// Cancellable returns a reader that fails once ctx is done.
func Cancellable(ctx context.Context, r io.Reader) io.Reader { return cancellable{ctx, r} }

type cancellable struct {
	ctx context.Context
	r   io.Reader
}

func (c cancellable) Read(p []byte) (int, error) {
	if err := c.ctx.Err(); err != nil {
		return 0, err
	}
	return c.r.Read(p)
}
