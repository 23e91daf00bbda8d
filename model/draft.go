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
	// Default names the measure to open on. Without one, it is the last.
	Default string
	// Identity makes copies count once: a draft whose identity and part are already
	// in the collection is left out.
	Identity string
	// Partial marks this entry alone as incomplete; warn through the Builder to say why.
	Partial bool
	Origin  Origin
	// Heap leads to the objects of a heap snapshot.
	Heap *heap.Handle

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

// Track begins a run of samples that each have one value for every given measure. Units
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
