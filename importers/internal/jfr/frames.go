package jfr

import (
	"slices"

	"flamebook/importers/internal/shared/javaname"
	"flamebook/model"
)

// truncatedName is the root of the stacks whose outer frames the recorder dropped.
const truncatedName = "[truncated]"

// nativeDescriptor is what async-profiler gives a function that is not Java's.
const nativeDescriptor = "()L;"

// resolver interns the constants of one chunk as events ask for them.
type resolver struct {
	builder *model.Builder
	stacks  map[value]model.StackID
	methods map[value]model.SymbolID
	labels  map[[2]value]model.LabelsID
	frames  []value
}

func newResolver(b *model.Builder) *resolver {
	return &resolver{builder: b, stacks: map[value]model.StackID{}, methods: map[value]model.SymbolID{}, labels: map[[2]value]model.LabelsID{}}
}

func (r *resolver) stack(trace value) model.StackID {
	stack, known := r.stacks[trace]
	if known {
		return stack
	}
	b := r.builder
	if trace.field("truncated").number() != 0 {
		stack = b.Push(0, b.Named(b.Text(truncatedName)))
	}
	r.frames = trace.appendItems(r.frames[:0], "frames")
	for i, f := range slices.Backward(r.frames) {
		frame := model.Frame{Symbol: r.method(f.field("method")), Line: max(0, f.field("lineNumber").number())}
		if hasCaller := i < len(r.frames)-1; hasCaller && f.field("type").text() == "Inlined" {
			frame.Flags = model.Inlined
		}
		stack = b.Push(stack, b.Frame(frame))
	}
	r.stacks[trace] = stack
	return stack
}

// method lets overloads merge, and keeps the descriptor in the system name.
func (r *resolver) method(method value) model.SymbolID {
	id, known := r.methods[method]
	if !known {
		name := method.field("name").text()
		descriptor, file := method.field("descriptor").text(), ""
		full := name + descriptor
		if owner := method.field("type").field("name").text(); owner != "" {
			name, full = javaname.Class(owner)+"."+name, owner+"."+full
			if descriptor != nativeDescriptor && descriptor != "" {
				file = javaname.File(owner)
			}
		}
		id = r.builder.Symbol(model.Symbol{Name: r.builder.Text(name), SystemName: r.builder.Text(full), File: r.builder.Text(file)})
		r.methods[method] = id
	}
	return id
}
