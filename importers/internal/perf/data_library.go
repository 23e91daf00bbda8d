package perf

import (
	"cmp"
	"fmt"
	"math"
	"strings"

	"flamebook/importers/internal/shared/member"
	"flamebook/importers/internal/shared/sampled"
	"flamebook/importers/internal/shared/symbols"
	"flamebook/model"
)

// The modules that no file holds. A 32-bit process has a vDSO of its own.
const kernelName, vdsoName, vdso32Name = "[kernel.kallsyms]", "[vdso]", "[vdso32]"

// library names the addresses of a recording. It looks for a module's symbols only once a
// sample lies in it.
type library struct {
	finder
	builder *model.Builder
	namer   *symbols.Namer
	modules map[moduleKey]*module
	jit     map[int64]*module
	unnamed [moduleKinds]sampled.Unnamed
}

type moduleKey struct{ path, buildID string }

type moduleKind int

const (
	userCode moduleKind = iota
	kernelCode
	jitCode
	moduleKinds
)

type module struct {
	moduleKey
	kind moduleKind
	// A binary is for the symbolizer. Other modules have a list of names.
	binary *symbols.Module
	load   func() lookup
	lookup lookup
	// The frames by offset, for sampled addresses and for return addresses.
	sampled, returns map[uint64][]model.FrameID
}

// lookup returns the name at an offset, or "".
type lookup func(offset uint64) string

// site is an offset in a module. A return address belongs to the instruction before it,
// which can be the last of another function.
type site struct {
	offset   uint64
	isReturn bool
}

func newLibrary(m *member.Member, b *model.Builder, file *dataFile) *library {
	namer := m.Namer(b)
	namer.Inline = m.Inline == member.InlineAlways
	return &library{
		finder: finder{member: m, file: file}, builder: b, namer: namer,
		modules: map[moduleKey]*module{}, jit: map[int64]*module{}, unnamed: [...]sampled.Unnamed{{}, {}, {}},
	}
}

// userModule returns nil for memory that no file backs, where only a JIT compiler puts code.
func (l *library) userModule(path, buildID string, start uint64) *module {
	for _, prefix := range []string{"//anon", "/dev/zero", "/anon_hugepage", "/memfd:", "/SYSV", "[heap]", "[stack", "[anon"} {
		if strings.HasPrefix(path, prefix) {
			return nil
		}
	}
	key := moduleKey{path, cmp.Or(buildID, l.file.buildIDs[path], l.file.buildIDs[path+deletedSuffix])}
	if path == vdsoName && start <= math.MaxUint32 {
		key.path, key.buildID = vdso32Name, cmp.Or(l.file.buildIDs[vdso32Name], key.buildID)
	}
	if l.modules[key] == nil {
		l.modules[key] = &module{moduleKey: key}
	}
	return l.modules[key]
}

// kernelModule counts offsets from the mapping's start, which differs from boot to boot.
// The path of the kernel itself ends in the name of the symbol that lies at anchorAddress.
func (l *library) kernelModule(path, buildID string, start, anchorAddress uint64) *module {
	anchor, isKernel := strings.CutPrefix(path, kernelName)
	if isKernel {
		path = kernelName
	}
	key := moduleKey{path, cmp.Or(buildID, l.file.buildIDs[path])}
	if isKernel {
		l.kernel = kernelSymbols{buildID: key.buildID, anchor: anchor, anchorAddress: anchorAddress}
	}
	return &module{moduleKey: key, kind: kernelCode, load: func() lookup {
		table, shift := l.kernelTable()
		if shift != 0 && !isKernel {
			table = nil // after another boot, only the kernel itself has moved as a whole
		}
		return func(offset uint64) string { return table.Lookup(start + offset + shift) }
	}}
}

func (l *library) singleFunction(name string) *module {
	return &module{moduleKey: moduleKey{path: kernelName}, kind: kernelCode, lookup: func(uint64) string { return name }}
}

func (l *library) jitModule(pid int64) *module {
	if l.jit[pid] == nil {
		name := fmt.Sprintf("perf-%d.map", pid)
		l.jit[pid] = &module{moduleKey: moduleKey{path: "/tmp/" + name}, kind: jitCode, load: func() lookup { return l.jitMap(name).Lookup }}
	}
	return l.jit[pid]
}

func (l *library) frames(in *module, at site) []model.FrameID {
	if in.sampled == nil {
		in.sampled, in.returns = map[uint64][]model.FrameID{}, map[uint64][]model.FrameID{}
	}
	known := in.sampled
	if at.isReturn {
		known = in.returns
	}
	frames := known[at.offset]
	if frames == nil {
		frames = l.name(in, at)
		known[at.offset] = frames
	}
	return frames
}

func (l *library) name(in *module, at site) []model.FrameID {
	frame := model.Frame{Address: at.offset, Module: l.builder.Module(in.path, in.buildID)}
	offsets := []uint64{at.offset}
	if at.isReturn {
		offsets = []uint64{at.offset - 1, at.offset} // without frame pointers, a chain can hold a function's own address
	}
	for _, offset := range offsets {
		if frames := l.framesAt(in, offset, frame); frames != nil {
			return frames
		}
	}
	l.unnamed[in.kind].Add(in.path, 1)
	return []model.FrameID{l.builder.Frame(frame)}
}

// framesAt returns nil if the offset has no name.
func (l *library) framesAt(in *module, offset uint64, frame model.Frame) []model.FrameID {
	if in.kind == userCode && in.binary == nil {
		in.binary = l.binary(in.moduleKey)
	} else if in.kind != userCode && in.lookup == nil {
		in.lookup = in.load()
	}
	var name string
	switch {
	case in.kind != userCode:
		name = in.lookup(offset)
	case !holdsJITCode(in.path):
		return l.namer.Frames(*in.binary, offset, frame)
	default:
		if found := l.namer.Lookup(*in.binary, offset); found != nil {
			name = cmp.Or(found[0].SystemName, found[0].Name)
		}
	}
	switch {
	case name == "":
		return nil
	case in.kind == kernelCode:
		frame.Symbol = function(l.builder, name, symbols.Demangle(name), "")
		return []model.FrameID{l.builder.Frame(frame)}
	}
	frame.Address = 0 // it differs from run to run
	return jitFrames(l.builder, frame, name, "")
}

func (l *library) warn() {
	l.unnamed[userCode].Warn(l.builder, symbols.Advice)
	l.unnamed[kernelCode].Warn(l.builder, "copy /proc/kallsyms of the recorded machine, as root, to proc/kallsyms under the --symfs folder")
	l.unnamed[jitCode].Warn(l.builder, "have the runtime write that map file (node --perf-basic-prof, java -XX:+DumpPerfMapAtExit) and put it beside the recording")
}
