// Package processes makes an entry of each process in a Firefox memory report, whatever
// file that came in.
package processes

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"flamebook/importers/internal/shared/standard"
	"flamebook/model"
	"flamebook/model/memreport"
)

// Recorder fills the entries of one member.
type Recorder struct {
	builder *model.Builder
	frames  map[string]model.FrameID
}

// NewRecorder returns a recorder for a builder.
func NewRecorder(b *model.Builder) *Recorder {
	return &Recorder{builder: b, frames: map[string]model.FrameID{}}
}

// Push adds one name of a path to a stack. The frame is named without run-specific ids,
// and keeps them in its system name.
func (r *Recorder) Push(stack model.StackID, name string) model.StackID {
	b := r.builder
	frame, known := r.frames[name]
	if !known {
		shown := cmp.Or(memreport.Unescape(name), "(no name)")
		frame = b.Frame(model.Frame{Symbol: b.Symbol(model.Symbol{Name: b.Text(mask(shown)), SystemName: b.Text(shown)})})
		r.frames[name] = frame
	}
	return b.Push(stack, frame)
}

// Process is the reports of one process.
type Process struct {
	leaves       []leaf
	standalone   []memreport.Report
	unclassified []int // among the leaves
}

type leaf struct {
	memreport.Report // with the tree's name for a path
	stack            model.StackID
}

// AddLeaf adds an amount to a tree. The report's path is the tree's name, and the rest is the stack.
// Unclassified says that this begins with memreport.Unclassified.
func (p *Process) AddLeaf(report memreport.Report, stack model.StackID, unclassified bool) {
	if unclassified && report.Path == memreport.Explicit && report.Units == memreport.Bytes {
		p.unclassified = append(p.unclassified, len(p.leaves))
	}
	p.leaves = append(p.leaves, leaf{report, stack})
}

// AddStandalone adds a number that stands alone or a percentage, which become columns.
func (p *Process) AddStandalone(report memreport.Report) { p.standalone = append(p.standalone, report) }

// Empty reports whether nothing was added.
func (p *Process) Empty() bool { return len(p.leaves)+len(p.standalone) == 0 }

// sum adds without overflow, and keeps the first error.
type sum struct {
	model.Amount
	err error
}

func (s *sum) add(n int64) {
	total, err := s.Plus(model.Whole(n))
	s.Amount, s.err = total, cmp.Or(s.err, err)
}

// ComputeUnclassified adds what Firefox's page adds: the part of the heap that no report claims.
func (r *Recorder) ComputeUnclassified(p *Process) error {
	var rest sum
	hasHeap, hasExplicit := false, false
	for _, number := range p.standalone {
		if number.Path == memreport.HeapAllocated {
			hasHeap = true
			rest.add(number.Amount)
		}
	}
	for _, l := range p.leaves {
		if l.Path == memreport.Explicit && l.Units == memreport.Bytes {
			hasExplicit = true
			if l.Kind == memreport.Heap {
				rest.add(-l.Amount)
			}
		}
	}
	switch {
	case !hasExplicit || len(p.unclassified) > 0:
	case !hasHeap:
		r.builder.Warnf("a process has no %s, so its %s lacks %s", memreport.HeapAllocated, memreport.Explicit, memreport.Unclassified)
	default:
		p.AddLeaf(memreport.Report{
			Path: memreport.Explicit, Kind: memreport.Heap, Amount: rest.Units,
			Description: "The part of heap-allocated that no other report claims.",
		}, r.Push(0, memreport.Unclassified), true)
	}
	return rest.err
}

// noTrees is the measure of a process that has only numbers which stand alone.
const noTrees = "(no trees)"

// Record gives a draft one measure for each tree, and one column for each other number.
// Name is what the process is called when it is written again.
func (r *Recorder) Record(draft *model.Draft, name string, p *Process) error {
	b := r.builder
	draft.Default, draft.Kind, draft.Origin.Frames = memreport.Explicit, standard.MemoryKind, model.ReporterFrames
	tracks := map[model.Measure]*model.Recorder{}
	for _, measure := range p.measures() {
		tracks[measure] = draft.Track(measure)
	}
	for _, l := range p.leaves {
		if l.Amount < 0 {
			b.Warnf("some amounts in %s are negative", l.Path)
		}
		track := tracks[l.measure()]
		track.Label(b.Labels(l.LeafLabels()...))
		track.Add(l.stack, l.Amount)
	}
	// A report that is in no measure is attached to an existing stack, so that it adds no frame.
	var track *model.Recorder
	var stack model.StackID
	if len(p.leaves) > 0 {
		track, stack = tracks[p.leaves[0].measure()], p.leaves[0].stack
	} else {
		track = draft.Track(model.Measure{Name: noTrees})
	}
	for _, number := range append([]memreport.Report{{}}, p.standalone...) {
		number.Process = name
		track.Label(b.Labels(number.AsideLabels()...))
		track.Add(stack, 0)
	}
	if err := cmp.Or(p.setUnclassified(draft), p.setStandaloneColumns(b, draft)); err != nil {
		return fmt.Errorf("%s: %w", name, err)
	}
	return nil
}

// measure returns the measure of a leaf's tree. Trees of counts and times go by the names
// that Flamebook gives them.
func (l *leaf) measure() model.Measure {
	name := memreport.Unescape(l.Path)
	if l.Units == memreport.Bytes {
		return model.Measure{Name: name, Unit: model.Bytes}
	}
	if timed, is := strings.CutSuffix(name, " ("+model.Nanoseconds+")"); is {
		return model.Measure{Name: timed, Unit: model.Nanoseconds}
	}
	return model.Measure{Name: strings.TrimSuffix(name, " ("+model.Count+")"), Unit: model.Count}
}

// measures lists the trees: explicit first, then the others in bytes, then the counts.
func (p *Process) measures() []model.Measure {
	seen := map[model.Measure]bool{}
	for i := range p.leaves {
		seen[p.leaves[i].measure()] = true
	}
	return slices.SortedFunc(maps.Keys(seen), func(a, b model.Measure) int {
		return cmp.Or(strings.Compare(a.Unit, b.Unit), compareRanked([]string{memreport.Explicit}, a.Name, b.Name))
	})
}

// compareRanked puts the given names first, and the others in natural order.
func compareRanked(first []string, a, b string) int {
	return cmp.Or(cmp.Compare(uint(slices.Index(first, a)), uint(slices.Index(first, b))), model.CompareNatural(a, b))
}
