package v8profile

import (
	"math"

	"flamebook/importers/internal/shared/jsonread"
	"flamebook/importers/internal/shared/sourcemaps"
	"flamebook/importers/internal/shared/v8frame"
	"flamebook/model"
)

// callFrame is a function as a node spells it. Its line and column count from 1.
type callFrame struct {
	name, url    text
	line, column int64
}

// text is a position in Frames.texts.
type text uint32

// The names that V8 gives to what is no JavaScript, in the order of pseudoNames.
const (
	rootName text = iota + 1
	programName
	idleName
	collectorName
)

var pseudoNames = []string{"", "(root)", "(program)", "(idle)", "(garbage collector)"}

// Frames turns the many nodes that spell one function into one frame.
type Frames struct {
	builder *model.Builder
	maps    *sourcemaps.Resolver
	texts   []string
	textAt  map[string]text
	aliases map[int64]nodeID

	functions       map[callFrame]function
	callFrames      []callFrame
	frames          []model.FrameID // by function
	linesAreSampled bool
}

// NewFrames returns the table for all profiles of one member.
func NewFrames(b *model.Builder, maps *sourcemaps.Resolver) *Frames {
	t := &Frames{
		builder: b, maps: maps, textAt: map[string]text{}, aliases: map[int64]nodeID{},
		functions: map[callFrame]function{}, callFrames: make([]callFrame, 1), frames: make([]model.FrameID, 1),
	}
	for _, name := range pseudoNames {
		t.text([]byte(name))
	}
	return t
}

// nodeID is narrow because every node and call has one. Where an id does not fit, a negative alias stands in.
type nodeID int32

func (t *Frames) readID(r *jsonread.Reader) nodeID {
	id := r.Int()
	if -1e9 < id && id < 1e9 {
		return nodeID(id)
	}
	if _, known := t.aliases[id]; !known {
		t.aliases[id] = nodeID(math.MinInt32 + len(t.aliases))
	}
	return t.aliases[id]
}

func (t *Frames) text(raw []byte) text {
	at, known := t.textAt[string(raw)]
	if !known {
		at, t.texts = text(len(t.texts)), append(t.texts, string(raw))
		t.textAt[t.texts[at]] = at
	}
	return at
}

// readField reads the value of a key if that is part of a call frame. Offset is what
// makes the source's lines and columns count from 1.
func (t *Frames) readField(r *jsonread.Reader, key string, f *callFrame, offset int64) bool {
	switch key {
	case "functionName":
		f.name = t.text(r.Bytes())
	case "url":
		f.url = t.text(r.Bytes())
	case "lineNumber":
		f.line = r.Int() + offset
	case "columnNumber":
		f.column = r.Int() + offset
	default:
		return false
	}
	return true
}

func (t *Frames) read(r *jsonread.Reader) (f callFrame) {
	for key := range r.Object() {
		t.readField(r, key, &f, 1)
	}
	return f
}

// function is a position in Frames.callFrames. The first is nothing.
type function uint32

func (t *Frames) add(f callFrame) function {
	at, known := t.functions[f]
	if !known {
		at = function(len(t.callFrames))
		t.functions[f], t.callFrames, t.frames = at, append(t.callFrames, f), append(t.frames, 0)
		t.maps.Expect(t.spelled(f))
	}
	return at
}

func (t *Frames) spelled(f callFrame) v8frame.Function {
	return v8frame.Function{Name: t.texts[f.name], URL: t.texts[f.url], Line: f.line, Column: f.column}
}

// frame interns a function when a stack first needs it, by when it is known what its line means.
func (t *Frames) frame(at function) model.FrameID {
	if t.frames[at] != 0 || at == 0 {
		return t.frames[at]
	}
	if f := t.spelled(t.callFrames[at]); t.linesAreSampled && f.IsNamed() {
		t.frames[at] = f.SampledFrame(t.builder)
	} else {
		t.frames[at] = t.maps.Frame(f, model.Frame{})
	}
	return t.frames[at]
}
