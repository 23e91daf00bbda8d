package speedscope

import (
	"fmt"

	"flamebook/importers/internal/shared/jsonread"
	"flamebook/importers/internal/shared/lazy"
	"flamebook/importers/internal/shared/namesakes"
	"flamebook/importers/internal/shared/symbols"
	"flamebook/importers/internal/shared/v8frame"
	"flamebook/model"
)

// sharedFrame is one element of "frames", as it was written.
type sharedFrame struct {
	name, file   string
	line, column int64
}

func readFrame(r *jsonread.Reader) (f sharedFrame) {
	for key := range r.Object() {
		switch key {
		case "name":
			f.name = string(r.ID())
		case "file":
			f.file = r.String()
		case "line":
			f.line = max(r.Int(), 0)
		case "col":
			f.column = max(r.Int(), 0)
		}
	}
	return f
}

func (f sharedFrame) asScript() v8frame.Function {
	return v8frame.Function{Name: f.name, URL: f.file, Line: f.line, Column: f.column}
}

var script = lazy.Regexp(`^(node|https?):|\.[cm]?[jt]sx?$`)

// internFrames takes a line for that of the definition only in JavaScript. Other writers have
// a frame for each line that was sampled, and those must merge.
func internFrames(b *model.Builder, shared []sharedFrame) []model.FrameID {
	var index namesakes.Index
	for _, f := range shared {
		index.Add(f.name, f.file)
	}
	sampled := sampledScripts(shared)
	frames := make([]model.FrameID, len(shared))
	for i, f := range shared {
		function := f.asScript()
		switch {
		case symbols.IsMangled(f.name):
			frames[i] = symbols.Function(b, f.name, model.Symbol{File: b.Text(f.file)}, model.Frame{Line: f.line, Column: f.column})
		case !script().MatchString(f.file):
			frames[i] = b.Frame(model.Frame{Symbol: index.Symbol(b, f.name, f.file, 0), Line: f.line, Column: f.column})
		case sampled && function.IsNamed():
			frames[i] = function.SampledFrame(b)
		default:
			frames[i] = function.Frame(b)
		}
	}
	return frames
}

// sampledScripts reports whether the lines of JavaScript are sampled ones too. An engine gives
// a definition with its column.
func sampledScripts(shared []sharedFrame) bool {
	lines := map[sharedFrame]v8frame.Lines{}
	for _, f := range shared {
		if f.column > 0 || !script().MatchString(f.file) || !f.asScript().IsNamed() {
			continue
		}
		function := sharedFrame{name: f.name, file: f.file}
		lines[function] = lines[function].With(f.line)
		if lines[function].AreSampled() {
			return true
		}
	}
	return false
}

// frame returns the frame at an index. Where the list of frames was lost, a number stands in.
func (f *file) frame(index int32) model.FrameID {
	if int(index) < len(f.frames) {
		return f.frames[index]
	}
	return f.builder.Named(f.builder.Text(fmt.Sprintf("[frame %d]", index)))
}
