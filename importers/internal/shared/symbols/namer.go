package symbols

import (
	"context"
	"slices"
	"strings"

	"flamebook/importers/internal/shared/nearby"
	"flamebook/model"
)

// Module is an executable or library as a profile describes it.
type Module struct {
	Path, BuildID string
	Addressing    Addressing
	// MappedEnd is the offset in the file at which its code's mapping ended, or 0.
	MappedEnd uint64
	// RanHere says that the profile was recorded on this machine.
	RanHere bool
}

// Addressing is what a profile's addresses count from.
type Addressing int

const (
	// FileOffset counts from the start of the file, as perf and pprof do.
	FileOffset Addressing = iota
	// Relative counts from the first byte that is loaded, as Firefox and Instruments do.
	Relative
	// Virtual is the address that the linker gave, as on Android.
	Virtual
)

// Frame is a line of a function. SystemName is set where the name was mangled.
type Frame struct {
	Name, SystemName, File string
	Line, StartLine        int64
}

// Namer names the addresses of one member, and warns through its builder.
type Namer struct {
	// Inline gives inlined functions frames of their own.
	Inline bool

	symbolizer *Symbolizer
	ctx        context.Context
	builder    *model.Builder
	places     nearby.Places
	programs   map[Module]*program
	unchecked  []string
}

// Namer returns one for a member, which searches the places around that.
func (s *Symbolizer) Namer(ctx context.Context, b *model.Builder, places nearby.Places) *Namer {
	return &Namer{symbolizer: s, ctx: ctx, builder: b, places: places, programs: map[Module]*program{}}
}

// Lookup returns the calls at an address, the outermost first, or nil. For a caller, the
// address must be inside the call, and not the one that is returned to.
func (n *Namer) Lookup(module Module, address uint64) []Frame {
	p, searched := n.programs[module]
	if !searched {
		p = n.find(module)
		n.programs[module] = p
	}
	if p == nil {
		return nil
	}
	address, isLoaded := p.linkAddress(module.Addressing, address)
	if !isLoaded {
		return nil
	}
	frames, err := p.frames(address, n.Inline)
	if err != nil {
		n.builder.Warnf("some lines are missing, since the debug information of %s is damaged: %v", module.Path, err)
	}
	return frames
}

// Frames is Lookup for a frame without a name, whose module and address the results keep.
func (n *Namer) Frames(module Module, address uint64, unnamed model.Frame) (ids []model.FrameID) {
	b, frame := n.builder, unnamed
	for _, f := range n.Lookup(module, address) {
		frame.Line = f.Line
		frame.Symbol = b.Symbol(model.Symbol{Name: b.Text(f.Name), SystemName: b.Text(f.SystemName), File: b.Text(f.File), StartLine: f.StartLine})
		ids = append(ids, b.Frame(frame))
		frame.Flags |= model.Inlined
	}
	if len(ids) > 0 {
		b.Symbolized(unnamed, ids[0])
	}
	return ids
}

// Finish warns of the files that were used on trust.
func (n *Namer) Finish() {
	const listed = 3
	if len(n.unchecked) == 0 {
		return
	}
	list := strings.Join(n.unchecked[:min(listed, len(n.unchecked))], ", ")
	if len(n.unchecked) > listed {
		list += " and others"
	}
	n.builder.Warnf("names come from %s, which may not be what ran: the profile has no build id to check", list)
}

// Advice says what would name the frames of a binary.
const Advice = "install their debug symbols, or give --symbols the binaries that ran or a folder that holds them"

// program is the files of one build, which between them have its layout, symbols and DWARF.
type program struct {
	segments   []segment
	parts      []*contents // the one with the fullest symbols first
	supplement *debugInfo
}

func (p *program) linkAddress(addressing Addressing, address uint64) (_ uint64, isLoaded bool) {
	switch {
	case addressing == Virtual:
		return address, true
	case addressing == Relative && len(p.segments) > 0:
		return p.segments[0].address - p.segments[0].offset + address, true
	}
	for _, s := range p.segments {
		if address-s.offset < s.size {
			return address - s.offset + s.address, true
		}
	}
	return 0, false
}

// frames prefers the symbol table's name for the outermost function, since profilers that name
// their own frames do. DWARF can call it by an alias.
func (p *program) frames(address uint64, inline bool) (frames []Frame, err error) {
	var outer Frame
	for _, part := range p.parts {
		if outer.Name == "" {
			outer = part.function(address)
		}
		if len(frames) == 0 && part.debug != nil {
			frames, err = part.debug.frames(address, p.supplement)
		}
	}
	for _, part := range p.parts {
		if len(frames) == 0 && err == nil && part.golang != nil {
			frames, err = part.golang.frames(address)
		}
	}
	if len(frames) == 0 {
		frames = []Frame{{}}
	}
	// A compiler's clone, such as knead.part.0 or knead.cold, is the function that it was made from.
	isClone := inline && frames[0].Name != "" && strings.HasPrefix(outer.Name, frames[0].Name+".")
	if outer.Name != "" && !isClone {
		frames[0].Name, frames[0].SystemName = outer.Name, outer.SystemName
	}
	switch {
	case frames[0].Name == "":
		return nil, err
	case !inline:
		return frames[:1], err
	}
	return slices.DeleteFunc(frames, func(f Frame) bool { return f.Name == "" }), err
}
