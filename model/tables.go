package model

import (
	"slices"

	"flamebook/model/internal/intern"
)

// tables are a collection's interned values while it grows.
type tables struct {
	texts      intern.Strings
	labelSets  intern.Strings
	moduleKeys intern.Set[textPair]
	symbols    intern.Set[symbolKey]
	frames     intern.Set[frameKey]
	functions  intern.Set[textPair]
	stacks     intern.Tree
	paths      intern.Tree

	modules    []Module
	functionOf []FunctionID
	firstFrame []FrameID
	pathOf     []PathID
	namesakes  namesakes

	renamings []renaming
	isFormer  map[renaming]bool

	ids translation
}

func newTables() tables {
	return tables{
		modules: []Module{{}}, functionOf: []FunctionID{0}, firstFrame: []FrameID{0}, pathOf: []PathID{0},
		isFormer: map[renaming]bool{}, namesakes: namesakes{},
	}
}

// translation maps one builder's ids to the collection's.
type translation struct {
	texts   []TextID
	labels  []LabelsID
	modules []ModuleID
	symbols []SymbolID
	frames  []FrameID
	stacks  []StackID
}

func (ids *translation) pair(p textPair) textPair {
	return pair(ids.texts[p.first()], ids.texts[p.second()])
}

// absorb interns all that a builder holds. The result is valid until the next call.
func (t *tables) absorb(b *Builder) *translation {
	ids := &t.ids
	*ids = translation{ids.texts[:0], ids.labels[:0], ids.modules[:0], ids.symbols[:0], ids.frames[:0], append(ids.stacks[:0], 0)}
	for list, i := b.texts.List(), 0; i < list.Len(); i++ {
		ids.texts = append(ids.texts, TextID(t.texts.Add(list.At(uint32(i)))))
	}
	for list, i := b.labelSets.List(), 0; i < list.Len(); i++ {
		ids.labels = append(ids.labels, LabelsID(t.labelSets.Add(list.At(uint32(i)))))
	}
	for _, m := range b.modules.Values() {
		ids.modules = append(ids.modules, t.module(Module{ids.texts[m.first()], ids.texts[m.second()]}))
	}
	for _, s := range b.symbols.Values() {
		id, _ := t.symbols.Add(symbolKey{s.startLine, ids.pair(s.names), ids.pair(s.places)})
		ids.symbols = append(ids.symbols, SymbolID(id))
	}
	for _, f := range b.frames.Values() {
		f.ids = frameIDs(ids.symbols[f.symbol()], ids.modules[f.module()], f.flags())
		ids.frames = append(ids.frames, t.frame(f))
	}
	t.reserveStacks(len(b.stacks.Nodes()))
	for _, node := range b.stacks.Nodes()[1:] {
		ids.stacks = intern.Append(ids.stacks, t.stack(ids.stacks[node.Parent], ids.frames[node.Key]))
	}
	t.absorbRenamings(b)
	return ids
}

// reserveStacks spares the tables from growing in steps for a member that has more stacks than they.
func (t *tables) reserveStacks(n int) {
	if n > 2*len(t.pathOf) {
		t.stacks.Reserve(n)
		t.paths.Reserve(n)
		t.pathOf, t.ids.stacks = slices.Grow(t.pathOf, n), slices.Grow(t.ids.stacks, n)
	}
}

// module tells modules apart by build id where there is one, since paths differ between hosts.
func (t *tables) module(m Module) ModuleID {
	key := pair(m.File, 0)
	if m.BuildID != 0 {
		key = pair(0, m.BuildID)
	}
	id, added := t.moduleKeys.Add(key)
	if added {
		t.modules = append(t.modules, m)
	}
	return ModuleID(id)
}

func (t *tables) frame(f frameKey) FrameID {
	id, added := t.frames.Add(f)
	if added {
		t.functionOf = append(t.functionOf, t.function(FrameID(id), t.symbols.Values()[f.symbol()].symbol()))
	}
	return FrameID(id)
}

func (t *tables) stack(callers StackID, frame FrameID) StackID {
	id, added := t.stacks.Child(uint32(callers), uint32(frame))
	if added {
		path, _ := t.paths.Child(uint32(t.pathOf[callers]), uint32(t.functionOf[frame]))
		t.pathOf = intern.Append(t.pathOf, PathID(path))
	}
	return StackID(id)
}

func (ids *translation) translate(e *Entry) {
	for _, t := range e.tracks {
		for i, stack := range t.stacks {
			t.stacks[i] = ids.stack(stack)
		}
		for i, labels := range t.labels {
			t.labels[i] = ids.labels[labels]
		}
	}
	// Entries of one member may share their mappings, so these are copied.
	mappings := make([]Mapping, len(e.Origin.Mappings))
	for i, mapping := range e.Origin.Mappings {
		mapping.Module = ids.modules[mapping.Module]
		mappings[i] = mapping
	}
	e.Origin.Mappings = mappings
}

func (t *tables) publish(c *Collection) {
	c.texts, c.labelSets = t.texts.List(), t.labelSets.List()
	c.modules, c.symbols, c.frames = t.modules, t.symbols.Values(), t.frames.Values()
	c.stacks, c.paths = t.stacks.Nodes(), t.paths.Nodes()
	c.functionOf, c.firstFrame, c.pathOf = t.functionOf, t.firstFrame, t.pathOf
	c.formerNames = &formerNames{list: t.renamings}
}

// copyTables interns the collection's texts, frames and stacks in their order, so that each keeps its id.
func (c *Collection) copyTables() *tables {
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

// namedFrame interns a frame of which only the name and the qualifier are known.
func (t *tables) namedFrame(name, qualifier string) FrameID {
	symbol, _ := t.symbols.Add(symbolKey{0, pair(TextID(t.texts.Add(name)), 0), pair(0, TextID(t.texts.Add(qualifier)))})
	return t.frame(frameKey{ids: frameIDs(SymbolID(symbol), 0, 0)})
}

// withEntries returns the collection with other entries in the same runs. Their stacks are in a copy of its tables.
func (c *Collection) withEntries(entries []*Entry, t *tables) *Collection {
	derived := *c
	derived.Entries, derived.runs = entries, &runIndex{places: c.runs.places}
	t.publish(&derived)
	derived.labelSets, derived.modules, derived.formerNames = c.labelSets, c.modules, &formerNames{list: c.formerNames.list}
	return &derived
}
