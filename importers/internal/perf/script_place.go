package perf

import (
	"math"
	"regexp"
	"strings"

	"flamebook/importers/internal/shared/sampled"
	"flamebook/importers/internal/shared/symbols"
	"flamebook/model"
)

// What perf prints in place of a name or module, and after the path of a file that is gone.
const unknownMark, inlinedMark, deletedSuffix = "[unknown]", "inlined", " (deleted)"

// place is a frame line that was read once. Most lines of a text repeat.
type place struct {
	frames []model.FrameID // the outermost first; nil until first used

	address        uint64
	symbol, module string
	file           string
	line           int64
	// inlined means that the function has no frame of its own, and the text gives no module.
	inlined bool

	// The same place with a source line, and inside the function that holds its code.
	sourceText string
	sourced    *place
	host       *place
	hosted     []model.FrameID
}

// places turns frame lines into frames.
type places struct {
	builder *model.Builder
	byText  map[string]*place
	held    int // bytes in byText
	unnamed sampled.Unnamed
}

func newPlaces(b *model.Builder) *places {
	return &places{builder: b, byText: map[string]*place{}, unnamed: sampled.Unnamed{}}
}

// parse returns nil if the line is no frame.
func (p *places) parse(line []byte) *place {
	const maxHeld, overhead = 128 << 20, 200
	if known := p.byText[string(line)]; known != nil {
		return known
	}
	frame, ok := parseFrame(line)
	if !ok {
		return nil
	}
	if p.held += 2*len(line) + overhead; p.held > maxHeld {
		p.forget()
	}
	at := &place{address: frame.address, symbol: string(frame.symbol), module: string(frame.module)}
	if at.inlined = at.module == inlinedMark; at.inlined || at.module == unknownMark {
		at.module = ""
	}
	if at.symbol == unknownMark {
		at.symbol = ""
	}
	p.byText[string(line)] = at
	return at
}

func (p *places) forget() {
	clear(p.byText)
	p.held = 0
}

func (p *places) withSource(at *place, line []byte) *place {
	if at.sourced == nil || at.sourceText != string(line) {
		source := parseSource(line)
		at.sourceText, at.sourced = string(line), &place{
			address: at.address, symbol: at.symbol, module: at.module,
			file: string(source.file), line: source.line, inlined: at.inlined || source.inlined,
		}
	}
	return at.sourced
}

// stack interns a chain that begins with the leaf.
func (p *places) stack(chain []*place) (stack model.StackID) {
	var host *place
	for i := len(chain) - 1; i >= 0; i-- {
		at := chain[i]
		var frames []model.FrameID
		if at.inlined && host != nil && host.address == at.address {
			if at.host != host {
				at.host, at.hosted = host, p.intern(at, host.module, model.Inlined)
			}
			frames = at.hosted
		} else {
			if at.frames == nil {
				at.frames = p.intern(at, at.module, 0)
			}
			host, frames = at, at.frames
		}
		for _, frame := range frames {
			stack = p.builder.Push(stack, frame)
		}
	}
	return stack
}

func (p *places) intern(at *place, module string, flags model.FrameFlags) []model.FrameID {
	b := p.builder
	frame := model.Frame{Address: at.address, Line: at.line, Module: b.Module(module, ""), Flags: flags}
	if at.symbol == "" {
		p.unnamed.Add(module, 1)
		return []model.FrameID{b.Frame(frame)}
	}
	if frame.Address > math.MaxUint32 {
		frame.Address = 0 // no offset into a file, but an address that differs from run to run
	}
	if jitMapName.MatchString(model.BaseName(module)) {
		return jitFrames(b, frame, at.symbol)
	}
	frame.Symbol = function(b, at.symbol, symbols.Demangle(at.symbol), at.file)
	return []model.FrameID{b.Frame(frame)}
}

func function(b *model.Builder, name, readable, file string) model.SymbolID {
	symbol := model.Symbol{Name: b.Text(readable), File: b.Text(file)}
	if name != readable {
		symbol.SystemName = b.Text(name)
	}
	return b.Symbol(symbol)
}

var jitMapName = regexp.MustCompile(`^perf-\d+\.map$`)

// jitFrames splits the chain of inlined methods that a Java agent writes as one name.
func jitFrames(b *model.Builder, frame model.Frame, name string) (frames []model.FrameID) {
	names := []string{name}
	if strings.Contains(name, "::") && !strings.Contains(name, " ") && !strings.Contains(name, "operator->") {
		names = strings.Split(name, "->")
	}
	for _, name := range names {
		frame.Symbol = function(b, name, symbols.Demangle(name), "")
		frames = append(frames, b.Frame(frame))
		frame.Flags |= model.Inlined
	}
	return frames
}
