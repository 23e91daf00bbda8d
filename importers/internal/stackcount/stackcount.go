// Package stackcount reads the stacks and counts that bpftrace, DTrace and bcc's tools print.
package stackcount

import (
	"cmp"
	"slices"
	"strings"

	"flamebook/importers/internal/shared/lazy"
	"flamebook/importers/internal/shared/standard"
	"flamebook/importers/internal/shared/symbols"
	"flamebook/model"
)

// A row is the records of one map that agree in all but their stacks.
type row struct{ table, key string }

type rows struct {
	builder *model.Builder
	tracks  map[row]*model.Recorder
	frames  map[string]model.FrameID
}

func newRows(b *model.Builder) *rows {
	return &rows{builder: b, tracks: map[row]*model.Recorder{}, frames: map[string]model.FrameID{}}
}

// add takes frames from the innermost.
func (r *rows) add(to row, frames []string, value int64) {
	if r.tracks[to] == nil {
		entry := r.builder.Entry(strings.TrimSpace(to.table + " " + to.key))
		entry.Set("map", model.TextValue(to.table))
		entry.Set("map_key", model.TextValue(to.key))
		r.tracks[to] = entry.Track(model.Measure{Name: cmp.Or(strings.TrimPrefix(to.table, "@"), standard.Samples.Name), Unit: model.Count})
	}
	var stack model.StackID
	for _, line := range slices.Backward(frames) {
		if r.frames[line] == 0 {
			r.frames[line] = r.frame(line)
		}
		stack = r.builder.Push(stack, r.frames[line])
	}
	r.tracks[to].Add(stack, value)
}

// frameLine allows for the address and module of bpftrace's perf layout.
var frameLine = lazy.Regexp(`^(?:[0-9a-f]{6,16} )?(.*?)(?:\+(?:0x[0-9a-f]+|\d+))?(?: \(([/\[][^()]*)\))?$`)

func (r *rows) frame(line string) model.FrameID {
	b, match := r.builder, frameLine().FindStringSubmatch(line)
	if match == nil {
		return b.Named(b.Text(line))
	}
	if address, isAddress := symbols.ParseAddress(match[1]); isAddress {
		return b.Frame(model.Frame{Address: address})
	}
	if strings.Contains(match[1], "`") { // DTrace's module`function stays whole, as in folded stacks
		return b.Named(b.Text(match[1]))
	}
	return symbols.Function(b, match[1], model.Symbol{}, model.Frame{Module: b.Module(match[2], "")})
}

func isIndented(line string) bool {
	return strings.HasPrefix(line, " ") || strings.HasPrefix(line, "\t")
}
