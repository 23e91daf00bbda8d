package model

import "slices"

// WithLastFrame returns the collection with the value of a label as one more frame at the end of
// each sample that has it. An allocation's class so comes under the function that allocated it.
func (c *Collection) WithLastFrame(label string) *Collection {
	if c.lastFrame == label {
		return c
	}
	t := c.copyTables()
	frames := make([]FrameID, c.labelSets.Len()) // by set of labels; 0 without the label
	for id := range frames {
		if value := labelValue(c.Labels(LabelsID(id)), label); value.kind != Empty {
			frames[id] = t.namedFrame(value.Human(), label)
		}
	}
	entries := make([]*Entry, len(c.Entries))
	for i, e := range c.Entries {
		longer := *e
		longer.tracks = slices.Clone(e.tracks)
		for j, track := range e.tracks {
			if track.labels != nil {
				longer.tracks[j].stacks = t.pushEach(track, frames)
			}
		}
		entries[i] = &longer
	}
	derived := c.withEntries(entries, t)
	derived.lastFrame = label
	return derived
}

func (t *tables) pushEach(samples track, frames []FrameID) []StackID {
	stacks := slices.Clone(samples.stacks)
	for i, labels := range samples.labels {
		if frame := frames[labels]; frame != 0 {
			stacks[i] = t.stack(stacks[i], frame)
		}
	}
	return stacks
}
