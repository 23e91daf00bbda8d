package perf

import (
	"bytes"
	"math"
	"slices"

	"flamebook/importers/internal/shared/sampled"
	"flamebook/importers/internal/shared/symbols"
	"flamebook/model"
)

// What perf prints in place of a name or module, and after the path of a file that is gone.
const unknownMark, inlinedMark, deletedSuffix = "[unknown]", "inlined", " (deleted)"

// place is a frame line that was read once. Most lines repeat, and mostly beside the same
// neighbours as last time, so a place remembers those to spare two look-ups in large tables.
type place struct {
	text   string
	caller *place // on the next line
	// Pushing the place on callers gave stack, unless that is 0.
	callers, stack model.StackID
	frame          model.FrameID // 0 until first used
	// inlined means that the function has no frame of its own, and the text gives no module.
	inlined bool
	address uint64
	rare    *rarePlace
}

// rarePlace is what only source lines and inlining need.
type rarePlace struct {
	source     sourceText
	sourceText string
	sourced    *place // the same place with that source line

	host  *place          // the function that holds the code of an inlined one
	inner []model.FrameID // inlined into frame
}

func (at *place) more() *rarePlace {
	if at.rare == nil {
		at.rare = &rarePlace{}
	}
	return at.rare
}

// places turns frame lines into frames.
type places struct {
	builder *model.Builder
	byText  map[string]*place
	held    int // bytes in byText
	modules map[string]*textModule
	unnamed sampled.Unnamed
	scratch []byte
	// binaries is set for the text that perf prints of a recording at hand.
	binaries *binaries
}

type textModule struct {
	id    model.ModuleID
	path  string
	isJIT bool
}

func newPlaces(b *model.Builder) *places {
	return &places{builder: b, byText: map[string]*place{}, modules: map[string]*textModule{}, unnamed: sampled.Unnamed{}}
}

// after returns the place on the line that follows a chain, or nil if that line is new.
func (p *places) after(chain []*place, line []byte) *place {
	if len(chain) == 0 {
		return p.byText[string(line)]
	}
	callee := chain[len(chain)-1]
	if callee.caller == nil || callee.caller.text != string(line) {
		callee.caller = p.byText[string(line)]
	}
	return callee.caller
}

// find returns nil if the line is no frame.
func (p *places) find(line []byte) *place {
	if known := p.byText[string(line)]; known != nil {
		return known
	}
	return p.add(line)
}

func (p *places) add(line []byte) *place {
	const maxHeld, overhead = 128 << 20, 100
	frame, ok := parseFrame(line)
	if !ok {
		return nil
	}
	p.held += len(line) + overhead
	if p.held > maxHeld {
		clear(p.byText)
		p.held = 0
	}
	at := &place{text: string(line), address: frame.address, inlined: string(frame.module) == inlinedMark}
	p.byText[at.text] = at
	if !at.inlined && len(frame.module) > 0 {
		p.intern(at, frame, 0)
	}
	return at
}

func (p *places) withSource(at *place, line []byte) *place {
	rare := at.more()
	if rare.sourced == nil || rare.sourceText != string(line) {
		source := parseSource(bytes.Clone(line))
		rare.sourceText = string(line)
		rare.sourced = &place{text: at.text, address: at.address, inlined: at.inlined || source.inlined, rare: &rarePlace{source: source}}
	}
	return rare.sourced
}

// stack interns a chain that begins with the leaf.
func (p *places) stack(chain []*place) (stack model.StackID) {
	var host *place
	for _, at := range slices.Backward(chain) {
		if !at.inlined || host == nil || host.address != at.address {
			host = at
		}
		if at.frame == 0 || at.inlined && at.more().host != host {
			p.internInside(at, host)
		}
		if at.stack == 0 || at.callers != stack {
			at.callers, at.stack = stack, p.push(stack, at)
		}
		stack = at.stack
	}
	return stack
}

func (p *places) push(stack model.StackID, at *place) model.StackID {
	stack = p.builder.Push(stack, at.frame)
	if at.rare != nil {
		for _, frame := range at.rare.inner {
			stack = p.builder.Push(stack, frame)
		}
	}
	return stack
}

// internInside gives an inlined function the module of its host. Any other is its own host.
func (p *places) internInside(at, host *place) {
	p.scratch = append(append(p.scratch[:0], at.text...), host.text...)
	frame, _ := parseFrame(p.scratch[:len(at.text)])
	outer, _ := parseFrame(p.scratch[len(at.text):])
	var flags model.FrameFlags
	frame.module = outer.module
	if host != at {
		flags = model.Inlined
	}
	if at.inlined {
		at.more().host = host
	}
	p.intern(at, frame, flags)
}

func (p *places) intern(at *place, text frameText, flags model.FrameFlags) {
	var source sourceText
	if at.rare != nil {
		source = at.rare.source
	}
	b, in, name := p.builder, p.module(text.module), string(text.symbol)
	frame := model.Frame{Address: text.address, Line: source.line, Module: in.id, Flags: flags}
	at.stack, at.frame = 0, 0
	isUnnamed := name == "" || name == unknownMark
	if isUnnamed || p.binaries.expands() {
		at.setFrames(p.binaries.frames(in.path, frame))
	}
	switch {
	case at.frame != 0:
		return
	case isUnnamed:
		p.unnamed.Add(in.path, 1)
		at.frame = b.Frame(frame)
		return
	}
	if frame.Address > math.MaxUint32 {
		frame.Address = 0 // no offset into a file, but an address that differs from run to run
	}
	if in.isJIT {
		at.setFrames(jitFrames(b, frame, name, string(source.file)))
		return
	}
	symbol := model.Symbol{File: b.Text(string(source.file))}
	if found, has := p.binaries.place(in.path, text.address, symbols.Name(name), flags&model.Inlined != 0); has {
		symbol.File, symbol.StartLine, frame.Line = b.Text(found.File), found.StartLine, found.Line
	}
	at.frame = symbols.Function(b, name, symbol, frame)
}

func (at *place) setFrames(frames []model.FrameID) {
	if len(frames) > 0 {
		at.frame = frames[0]
	}
	if len(frames) > 1 {
		at.more().inner = frames[1:]
	}
}

func (p *places) module(text []byte) *textModule {
	in := p.modules[string(text)]
	if in == nil {
		in = &textModule{}
		if path := string(text); path != unknownMark && path != inlinedMark {
			*in = textModule{p.builder.Module(path, ""), path, holdsJITCode(path)}
		}
		p.modules[string(text)] = in
	}
	return in
}
