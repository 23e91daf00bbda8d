package model

import "slices"

// WithLastFrame returns the collection with the value of a label as one more frame at the end of
// each sample that has it. An allocation's class so comes under the function that allocated it.
func (c *Collection) WithLastFrame(label string) *Collection {
	if c.lastFrame == label {
		return c
	}
	t := c.tablesAnew()
	frames := make([]FrameID, c.labelSets.Len()) // by set of labels; 0 without the label
	for id := range frames {
		if value := labelValue(c.Labels(LabelsID(id)), label); value.kind != Empty {
			name, qualifier := TextID(t.texts.Add(value.Human())), TextID(t.texts.Add(label))
			symbol, _ := t.symbols.Add(symbolKey{0, pair(name, 0), pair(0, qualifier)})
			frames[id] = t.frame(frameKey{ids: frameIDs(SymbolID(symbol), 0, 0)})
		}
	}
	derived := *c
	derived.lastFrame = label
	derived.Entries, derived.runs = make([]*Entry, len(c.Entries)), &runIndex{places: c.runs.places}
	for i, e := range c.Entries {
		longer := *e
		longer.tracks = slices.Clone(e.tracks)
		for j, track := range e.tracks {
			if track.labels != nil {
				longer.tracks[j].stacks = t.pushEach(track, frames)
			}
		}
		derived.Entries[i] = &longer
	}
	t.publish(&derived)
	derived.labelSets, derived.modules, derived.formerNames = c.labelSets, c.modules, &formerNames{list: c.formerNames.list}
	return &derived
}

// tablesAnew interns the collection's texts, frames and stacks in their order, so that each keeps its id.
func (c *Collection) tablesAnew() *tables {
	t := newTables()
	for id := range c.texts.Len() {
		t.texts.Add(c.texts.At(uint32(id)))
	}
	for _, symbol := range c.symbols {
		t.symbols.Add(symbol)
	}
	for _, frame := range c.frames {
		t.frame(frame)
	}
	for _, node := range c.stacks[1:] {
		t.stack(StackID(node.Parent), FrameID(node.Key))
	}
	return &t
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
