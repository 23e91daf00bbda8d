package model

import "sync"

// A renaming is a name that release 1.0.0 gave a frame's function, and that a saved view may hold.
type renaming struct {
	former TextID
	frame  FrameID
}

// Renamed notes the name that a frame's function has in older saved views, which still find it by that.
func (b *Builder) Renamed(former string, frame FrameID) {
	b.renamings = append(b.renamings, renaming{b.Text(former), frame})
}

func (t *tables) absorbRenamings(b *Builder) {
	for _, r := range b.renamings {
		former := t.ids.texts[r.former]
		if !t.isFormer[former] {
			t.isFormer[former] = true
			t.renamings = append(t.renamings, renaming{former, t.ids.frames[r.frame]})
		}
	}
}

// formerNames is indexed when it is first needed, so that a snapshot stays cheap.
type formerNames struct {
	list      []renaming
	once      sync.Once
	functions map[string]FunctionID
}

// formerlyNamed returns the function that once had a name and no qualifier, or 0.
func (c *Collection) formerlyNamed(name string) FunctionID {
	names := c.formerNames
	if names == nil || len(names.list) == 0 {
		return 0
	}
	names.once.Do(func() {
		names.functions = make(map[string]FunctionID, len(names.list))
		for _, r := range names.list {
			names.functions[c.Text(r.former)] = c.functionOf[r.frame]
		}
	})
	return names.functions[name]
}

// WasNamed reports whether older saved views know a function by a name and qualifier that it no longer has.
func (c *Collection) WasNamed(id FunctionID, name, qualifier string) bool {
	return qualifier == "" && id != 0 && c.formerlyNamed(name) == id
}
