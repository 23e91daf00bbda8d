package model

import (
	"slices"

	"flamebook/model/heap"
)

// WithBranches returns the collection with other flamegraphs for its heap snapshots, given by key.
// If those are of a part of the objects, a snapshot loses its allocation stacks, which are of all
// of them, and one that has no branches here is left without a measure.
func (c *Collection) WithBranches(branches map[string][]heap.Branch, ofAPart bool) *Collection {
	t, entries := c.copyTables(), slices.Clone(c.Entries)
	for i, e := range c.Entries {
		own, given := branches[e.Key]
		if e.Heap == nil || !given && !ofAPart {
			continue
		}
		other := *e
		other.tracks = nil
		for _, track := range e.tracks {
			switch isTree := track.series[0].named.Name == heap.SizeMeasure; {
			case isTree && given:
				other.tracks = append(other.tracks, t.trackOf(own, track.series))
			case !ofAPart:
				other.tracks = append(other.tracks, track)
			}
		}
		entries[i] = &other
	}
	return c.withEntries(entries, t)
}

// trackOf records branches in series like those of a snapshot: its sizes, then its objects.
func (t *tables) trackOf(branches []heap.Branch, like []series) (recorded track) {
	stacks := make([]StackID, len(branches))
	var values [2][]int64
	for i := 1; i < len(branches); i++ {
		b := branches[i]
		stacks[i] = t.stack(stacks[b.Parent], t.namedFrame(b.Name(), ""))
		if b.Size != 0 || b.Objects != 0 {
			recorded.stacks, values[0], values[1] = append(recorded.stacks, stacks[i]), append(values[0], b.Size), append(values[1], b.Objects)
		}
	}
	for i, old := range like {
		s := series{named: old.named, measure: old.measure, per: 1, balance: noBalance, traits: old.traits}
		s.pack(values[i], len(recorded.stacks), false) // they are no more than the snapshot's
		recorded.series = append(recorded.series, s)
	}
	return recorded
}
