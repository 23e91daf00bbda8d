package model

import (
	"slices"
	"sync"
)

// A renaming is what release 1.0.0 called a frame's function, and what a saved view may hold.
type renaming struct {
	name, qualifier TextID
	frame           FrameID
}

// Renamed notes the name and qualifier that a frame's function has in older saved views, which
// still find it by those. Several functions may once have been one.
func (b *Builder) Renamed(name, qualifier string, frame FrameID) {
	b.renamings = append(b.renamings, renaming{b.Text(name), b.Text(qualifier), frame})
}

func (t *tables) absorbRenamings(b *Builder) {
	for _, r := range b.renamings {
		r = renaming{t.ids.texts[r.name], t.ids.texts[r.qualifier], t.firstFrame[t.functionOf[t.ids.frames[r.frame]]]}
		if !t.isFormer[r] {
			t.isFormer[r] = true
			t.renamings = append(t.renamings, r)
		}
	}
}

// formerNames is indexed when it is first needed, so that a snapshot stays cheap.
type formerNames struct {
	list      []renaming
	once      sync.Once
	functions map[qualifiedName][]FunctionID
}

type qualifiedName struct{ name, qualifier string }

// formerlyNamed returns the functions that once had a name and qualifier, unless one has those now.
func (c *Collection) formerlyNamed(name, qualifier string) []FunctionID {
	names := c.formerNames
	if names == nil || len(names.list) == 0 {
		return nil
	}
	names.once.Do(func() {
		names.functions = make(map[qualifiedName][]FunctionID, len(names.list))
		for _, r := range names.list {
			former := qualifiedName{c.Text(r.name), c.Text(r.qualifier)}
			names.functions[former] = append(names.functions[former], c.functionOf[r.frame])
		}
		for id := FunctionID(1); int(id) < len(c.firstFrame); id++ {
			function := c.Function(id)
			delete(names.functions, qualifiedName{function.Name, function.Qualifier})
		}
	})
	return names.functions[qualifiedName{name, qualifier}]
}

// HasName reports whether a function has a name and qualifier, or older saved views know it by those.
func (c *Collection) HasName(id FunctionID, name, qualifier string) bool {
	return c.Name(id) == name && c.Function(id).Qualifier == qualifier || slices.Contains(c.formerlyNamed(name, qualifier), id)
}
