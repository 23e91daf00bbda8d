package perf

import (
	"strings"

	"flamebook/importers/internal/shared/member"
	"flamebook/importers/internal/shared/symbols"
	"flamebook/model"
)

// binaries adds to the stacks that perf unwinds: their lines, which perf is very slow to find,
// and the names that it lacks. A nil one adds nothing.
type binaries struct {
	finder
	namer   *symbols.Namer
	modules map[string]*symbols.Module
}

func newBinaries(m *member.Member, b *model.Builder, file *dataFile) *binaries {
	namer := m.Namer(b)
	namer.Inline = true // as in perf's text
	return &binaries{finder{member: m, file: file}, namer, map[string]*symbols.Module{}}
}

// module returns nil for code that no binary holds.
func (b *binaries) module(path string) *symbols.Module {
	if b == nil || path == "" || path[0] == '[' || holdsJITCode(path) {
		return nil
	}
	if b.modules[path] == nil {
		b.modules[path] = b.binary(moduleKey{path, b.file.buildIDs[path]})
	}
	return b.modules[path]
}

// place returns the line of a function that perf has named at an offset. An inlined one can lack its scopes.
func (b *binaries) place(path string, offset uint64, name string, isInlined bool) (symbols.Frame, bool) {
	module := b.module(path)
	if module == nil {
		return symbols.Frame{}, false
	}
	for depth, frame := range b.namer.Lookup(*module, offset) {
		if !isInlined || depth > 0 && (frame.Name == name || strings.HasSuffix(frame.Name, "::"+name)) {
			return frame, true
		}
	}
	return symbols.Frame{}, false
}

// expands reports whether perf was told to leave inlined functions to the symbolizer.
func (b *binaries) expands() bool { return b != nil && b.member.Inline != member.InlineByFormat }

// frames returns nil for an address that no binary names.
func (b *binaries) frames(path string, unnamed model.Frame) []model.FrameID {
	module := b.module(path)
	if module == nil {
		return nil
	}
	return b.namer.Frames(*module, unnamed.Address, unnamed)
}
