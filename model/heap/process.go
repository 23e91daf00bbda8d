package heap

import (
	"cmp"
	"hash/maphash"
	"maps"
	"math"
	"slices"
)

// process is what tells the snapshots of one V8 process from those of another.
//
// V8 counts its objects with odd ids, and never gives one out twice. So each function or instance
// whose id is old enough for an earlier snapshot is in that snapshot too, under the same name. Two
// processes of one program use the same ids as well, but each seeds its hash tables anew, so a
// fifth or more of their functions have swapped places.
type process struct {
	newest    uint32
	witnesses []witness // by name
}

// A witness is the functions, or the instances, of one name.
type witness struct {
	name            uint64
	lowest, highest uint32
}

var witnessSeed = maphash.MakeSeed()

func (g *Graph) process() *process {
	t := &g.table
	if !t.LastingIDs || slices.Max(t.IDs) > math.MaxUint32 {
		return nil
	}
	var p process
	byText := map[uint32]*witness{}
	for o, wide := range t.IDs {
		id := uint32(wide)
		if id%2 == 0 {
			continue
		}
		p.newest = max(p.newest, id)
		if kind := t.ObjectTypes[t.Types[o]].Kind; kind != Closure && kind != Instance {
			continue
		}
		w := byText[t.Names[o]]
		if w == nil {
			w = &witness{maphash.String(witnessSeed, t.Texts.At(t.Names[o])), id, id}
			byText[t.Names[o]] = w
		}
		w.lowest, w.highest = min(w.lowest, id), max(w.highest, id)
	}
	for _, w := range slices.SortedFunc(maps.Values(byText), func(a, b *witness) int { return cmp.Compare(a.name, b.name) }) {
		if last := len(p.witnesses) - 1; last >= 0 && p.witnesses[last].name == w.name {
			w.lowest, w.highest = min(w.lowest, p.witnesses[last].lowest), max(w.highest, p.witnesses[last].highest)
			p.witnesses = p.witnesses[:last]
		}
		p.witnesses = append(p.witnesses, *w)
	}
	return &p
}

// Newest returns the highest id that the process had given out. It is 0 where ids are addresses,
// or anything else that does not stay with an object.
func (c *Census) Newest() uint32 {
	if c.process == nil {
		return 0
	}
	return c.process.newest
}

// Follows reports whether both snapshots are of one process, and this is not the older.
func (c *Census) Follows(earlier *Census) bool {
	// A new object that takes the address of a dead one can inherit its id, so a few may differ.
	const checkedPerMisfit = 100
	if earlier.Newest() == 0 || c.Newest() < earlier.Newest() {
		return false
	}
	checked, misfits, before := 0, 0, earlier.process.witnesses
	for _, w := range c.process.witnesses {
		if w.lowest > earlier.Newest() {
			continue
		}
		for len(before) > 0 && before[0].name < w.name {
			before = before[1:]
		}
		checked++
		if len(before) == 0 || before[0].name != w.name || w.lowest < before[0].lowest || w.lowest > before[0].highest {
			misfits++
		}
	}
	return checked > 0 && misfits*checkedPerMisfit <= checked
}
