package model

import (
	"maps"
	"slices"
)

// Split returns one entry for each value that a label has in e, and one for the samples
// without it. An entry that never has the label is returned as it is.
func (c *Collection) Split(e *Entry, label string) []*Entry {
	values := map[LabelsID]Value{}
	positions := map[Value][][]uint32{} // for each value, its samples in each track
	for i := range e.tracks {
		for sample := range e.tracks[i].stacks {
			id := e.tracks[i].labelsAt(sample)
			value, known := values[id]
			if !known {
				value = labelValue(c.Labels(id), label)
				values[id] = value
			}
			if positions[value] == nil {
				positions[value] = make([][]uint32, len(e.tracks))
			}
			positions[value][i] = append(positions[value][i], uint32(sample))
		}
	}
	if len(positions) == 0 || len(positions) == 1 && positions[Value{}] != nil {
		return []*Entry{e}
	}
	var parts []*Entry
	for _, value := range slices.SortedFunc(maps.Keys(positions), Value.Compare) {
		part := *e
		part.whole = e
		part.Key += "#" + label + "=" + value.String()
		part.Label += " · " + label + "=" + value.Human()
		part.cells = slices.Clone(e.cells)
		part.cells.setLabel(label, value)
		part.tracks = make([]track, len(e.tracks))
		for i := range e.tracks {
			part.tracks[i] = e.tracks[i].subset(positions[value][i])
		}
		parts = append(parts, &part)
	}
	return parts
}

// LabelKeys lists the labels that entries can be split by.
func (c *Collection) LabelKeys() []string {
	keys := map[string]bool{}
	for id := range c.labelSets.Len() {
		for _, label := range c.Labels(LabelsID(id)) {
			if !label.Private() {
				keys[label.Key] = true
			}
		}
	}
	return slices.Sorted(maps.Keys(keys))
}
