package jfr

import (
	"regexp"
	"slices"
	"strings"

	"flamebook/model"
)

// truncatedName is the root of the stacks whose outer frames the recorder dropped.
const truncatedName = "[truncated]"

// resolver interns the constants of one chunk as events ask for them.
type resolver struct {
	builder *model.Builder
	stacks  map[value]model.StackID
	methods map[value]model.SymbolID
	labels  map[value]model.LabelsID
	frames  []value
}

func newResolver(b *model.Builder) *resolver {
	return &resolver{builder: b, stacks: map[value]model.StackID{}, methods: map[value]model.SymbolID{}, labels: map[value]model.LabelsID{}}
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
		full := name + method.field("descriptor").text()
		if owner := method.field("type").field("name").text(); owner != "" {
			name, full = className(owner)+"."+name, owner+"."+full
		}
		id = r.builder.Symbol(model.Symbol{Name: r.builder.Text(name), SystemName: r.builder.Text(full)})
		r.methods[method] = id
	}
	return id
}

// classLabel names what was allocated or waited for.
func (r *resolver) classLabel(class value) model.LabelsID {
	id, known := r.labels[class]
	if !known {
		if name := class.field("name").text(); name != "" {
			id = r.builder.Labels(model.Label{Key: "class", Text: className(name)})
		}
		r.labels[class] = id
	}
	return id
}

var (
	// Lambdas and other hidden classes end in numbers that differ in every run.
	runSpecific = regexp.MustCompile(`(\$\$Lambda)(?:\$\d+)?(?:[+/._](?:0x[0-9a-f]+|\d+))*$|[+/.]0x[0-9a-f]+(?:[/.]\d+)?$`)
	primitives  = map[string]string{
		"B": "byte", "C": "char", "D": "double", "F": "float", "I": "int", "J": "long", "S": "short", "Z": "boolean",
	}
)

// className spells a class as Java source does.
func className(name string) string {
	element := strings.TrimLeft(name, "[")
	dimensions := len(name) - len(element)
	if dimensions > 0 {
		if primitive, is := primitives[element]; is {
			element = primitive
		} else if strings.HasPrefix(element, "L") && strings.HasSuffix(element, ";") {
			element = element[1 : len(element)-1]
		} else {
			return name // such as [vdso], a library to async-profiler
		}
	}
	return strings.ReplaceAll(runSpecific.ReplaceAllString(element, "$1"), "/", ".") + strings.Repeat("[]", dimensions)
}
