package model

import (
	"cmp"
	"fmt"
	"slices"

	"flamebook/model/heap"
)

// Draft is an entry that an importer is still filling.
type Draft struct {
	// Label is the displayed name. Without one, it is the member's path and the part.
	Label string
	// Default names the measure to open on. Without one, it is the last. If none of the member's
	// entries has data in it, another takes its place.
	Default string
	// Identity makes copies count once: a draft whose identity and part are already
	// in the collection is left out.
	Identity string
	// Partial marks this entry alone as incomplete; warn through the Builder to say why.
	Partial bool
	Origin  Origin
	// Heap leads to the objects of a heap snapshot.
	Heap *heap.Handle
	// Kind says what sort of profile this is, such as "cpu" or "heap".
	Kind string
	// Bookkeeping, if set, answers Entry.IsBookkeeping.
	Bookkeeping func(e *Entry, column string) bool
	// FindSource, if set, answers Entry.FindSource.
	FindSource func(file string) (SourceFile, bool)

	// Run tells apart the runs of a member that holds several, such as the checkpoints of a
	// memory test. Drafts with the same Run are its parts. The fields below are read from the first.
	Run string
	// Clock names the process on whose clock the timestamps are, where it writes one file for
	// each thread. Members of one folder that have the same Clock and overlap in time are one run.
	Clock string
	// Target names what was profiled, where the source says. Runs with different targets are never one series.
	Target string
	// Sequence orders the runs of one target where their times do not. A higher one is later.
	Sequence int64
	// AskedDuration says that the run's length was chosen, and is not how long some work took.
	AskedDuration bool
	// Marks are on the clock of the samples. The threads of a process may share one list.
	Marks []Mark

	traits    map[string]Traits
	builder   *Builder
	part      string
	cells     cells
	recorders []*Recorder
	tracks    []track
}

// Origin is what a source said about its own recording, kept for export.
type Origin struct {
	PeriodType Measure // as the source spelled it
	Period     int64
	Comments   []string
	DocURL     string
	Mappings   []Mapping // the main program first
	// BaseLabel is set if the profile is a difference. It is the key of the label on the samples that were subtracted.
	BaseLabel string
	// Frames says what its frames are, and Facts what else it holds that is of use to a reader.
	Frames FrameSort
	Facts  []FactList
}

// Entry begins an entry. Part tells it from the member's other entries and becomes the
// end of its key; it is empty where a member has only one.
func (b *Builder) Entry(part string) *Draft {
	draft := &Draft{builder: b, part: validText(part)}
	b.drafts = append(b.drafts, draft)
	return draft
}

// Set gives the entry a fact. An empty value removes it.
func (d *Draft) Set(column string, value Value) { d.cells.set(validText(column), value) }

// SetLabel gives the entry a fact whose name comes from the input, and so may be taken.
func (d *Draft) SetLabel(name string, value Value) { d.cells.setLabel(validText(name), value) }

// Value returns a fact that the entry has been given.
func (d *Draft) Value(column string) Value { return d.cells.get(column) }

// Measures lists the measures of the entry's tracks so far, in their base units.
func (d *Draft) Measures() (measures []Measure) {
	for _, r := range d.recorders {
		for _, column := range r.columns {
			if !slices.Contains(measures, column.measure) {
				measures = append(measures, column.measure)
			}
		}
	}
	return measures
}

// Describe says what the measure with a name is, in all of the entry's tracks. The first
// description stands, so that an importer's own outranks a general one that comes later.
func (d *Draft) Describe(measure string, traits Traits) {
	if d.traits == nil {
		d.traits = map[string]Traits{}
	}
	if _, described := d.traits[measure]; !described {
		d.traits[measure] = traits
	}
}

// Track begins a list of samples that each have one value for every given measure. Units
// may be spelled in any usual way: values are converted to the base unit. An entry may
// have several tracks, and those with the same measure add up.
func (d *Draft) Track(measures ...Measure) *Recorder {
	r := &Recorder{builder: d.builder, columns: make([]recorded, len(measures))}
	seen := make(map[Measure]int, len(measures))
	for i, measure := range measures {
		unit := baseUnit(validText(measure.Unit))
		measure = Measure{cmp.Or(validText(measure.Name), unit.base), unit.base}
		seen[measure]++
		if seen[measure] > 1 {
			measure.Name = fmt.Sprintf("%s~%d", measure.Name, seen[measure])
		}
		r.columns[i] = recorded{measure: measure, factor: unit.factor, per: 1, balance: noBalance}
	}
	d.recorders = append(d.recorders, r)
	return r
}

func (d *Draft) finish() {
	d.tracks = make([]track, len(d.recorders))
	for i, r := range d.recorders {
		d.tracks[i] = r.finish()
	}
	d.recorders = nil
	d.checkTotals()
	d.setPeriods()
	d.setConstantLabels()
}

// checkTotals makes sure that no sum within this entry can overflow.
func (d *Draft) checkTotals() {
	if len(d.tracks) < 2 {
		return
	}
	bounds := map[Measure]Amount{}
	for _, t := range d.tracks {
		for _, s := range t.series {
			bound, err := bounds[s.named].Plus(Amount{s.magnitude, s.per})
			if err != nil {
				d.builder.fail(fmt.Errorf("%s: %w", s.named.Name, err))
			}
			bounds[s.named] = bound
		}
	}
}

// setConstantLabels makes a column of each label that all samples share.
func (d *Draft) setConstantLabels() {
	var shared cells
	seen := map[LabelsID]bool{}
	for _, t := range d.tracks {
		if t.labels == nil && len(t.stacks) > 0 {
			return
		}
		for _, id := range t.labels {
			if seen[id] {
				continue
			}
			labels := decodeLabels(d.builder.labelSets.List().At(uint32(id)))
			seen[id] = true
			if len(seen) == 1 {
				shared = publicCells(labels)
			}
			shared = slices.DeleteFunc(shared, func(c Cell) bool { return labelValue(labels, c.Column) != c.Value })
			if len(shared) == 0 {
				return
			}
		}
	}
	for _, cell := range shared {
		d.cells.setLabel(cell.Column, cell.Value)
	}
}

// maxLabelColumns keeps a sample with a flood of labels from flooding the grid.
const maxLabelColumns = 100

func publicCells(labels []Label) cells {
	var found cells
	for i, label := range labels {
		if !label.Private() && (i == 0 || labels[i-1].Key != label.Key) && len(found) < maxLabelColumns {
			found.set(label.Key, labelValue(labels, label.Key))
		}
	}
	return found
}
