package member

import (
	"io"
	"os"
	"slices"
	"strings"

	"flamebook/importers/internal/shared/nearby"
	"flamebook/importers/internal/shared/sourcemaps"
	"flamebook/importers/internal/shared/symbols"
	"flamebook/model"
)

// Inlining says whether inlined functions are frames of their own.
type Inlining int

// The choices. Release 1.0.0 read perf.data without inlined functions, and other formats with them.
const (
	InlineByFormat Inlining = iota
	InlineAlways
	InlineNever
)

// WithSymbols returns the options with more binaries, debug files and source maps to take names
// from, or folders that hold some. They are searched before any other place.
func (o Options) WithSymbols(paths ...string) Options {
	for _, path := range paths {
		if path != "" && !slices.Contains(o.Symbols(), path) {
			o.symbols += path + "\x00"
		}
	}
	return o
}

// Symbols returns the paths that WithSymbols added.
func (o Options) Symbols() []string {
	return strings.FieldsFunc(o.symbols, func(r rune) bool { return r == 0 })
}

// Shared reads each binary and source map once for all the members of a collection.
type Shared struct {
	Symbolizer *symbols.Symbolizer
	maps       *sourcemaps.Cache
}

// NewShared returns one that has read nothing yet.
func NewShared(o Options) *Shared {
	config := symbols.Config{Limits: o.Limits, SymFS: o.SymFS, Debuginfod: o.Debuginfod, Spool: Spool}
	return &Shared{symbols.NewSymbolizer(config), sourcemaps.NewCache(o.Limits)}
}

func (m *Member) shared() *Shared {
	if m.Shared == nil {
		m.Shared = NewShared(m.Options)
	}
	return m.Shared
}

// Namer returns what names the member's native addresses.
func (m *Member) Namer(b *model.Builder) *symbols.Namer {
	if m.namer == nil {
		m.namer = m.shared().Symbolizer.Namer(m.Context, b, m.Places)
		m.namer.Inline = m.Inline != InlineNever
	}
	return m.namer
}

// SourceMaps returns what gives the member's scripts their original names.
func (m *Member) SourceMaps(b *model.Builder) *sourcemaps.Resolver {
	if m.resolver == nil {
		m.resolver = m.shared().maps.Resolver(b, m.Places)
	}
	return m.resolver
}

// finishNames says what was taken on trust, and lets the entries find their sources later.
func (m *Member) finishNames(b *model.Builder) {
	var mapped map[string]string
	if m.namer != nil {
		m.namer.Finish()
	}
	if m.resolver != nil {
		mapped = m.resolver.Contents()
	}
	m.namer, m.resolver = nil, nil
	find := sourceFinder(nearby.Places{Profile: m.Places.Profile, Folder: m.Places.Folder, Around: m.Places.Around}, mapped)
	for _, draft := range b.Drafts() {
		draft.FindSource = find
	}
}

// sourceFinder prefers the text in a map, which is surely that of the build.
func sourceFinder(places nearby.Places, mapped map[string]string) func(string) (model.SourceFile, bool) {
	const largest = 16 << 20
	return func(name string) (model.SourceFile, bool) {
		if text := mapped[name]; text != "" {
			return model.SourceFile{Place: "the source map", Text: []byte(text)}, true
		}
		for _, file := range slices.Concat(places.Near(name)...) {
			content, err := file.Open()
			if err != nil {
				continue
			}
			text, err := io.ReadAll(io.LimitReader(content, largest+1))
			content.Close()
			if _, onDisk := content.(*os.File); err == nil && len(text) <= largest {
				return model.SourceFile{Place: file.Path, OnDisk: onDisk, Text: text}, true
			}
		}
		return model.SourceFile{}, false
	}
}
