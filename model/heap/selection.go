package heap

import (
	"cmp"
	"iter"
	"slices"
	"strings"
)

// A Selection is some of a snapshot's objects, in their places in its dominator tree.
type Selection struct {
	// Branches count only the selected objects. The caller must not change them.
	Branches []Branch

	census *Census  // nil if only classes are known
	marks  []uint64 // a bit for each object; nil for all
	// reclassed has the branches of objects that go by the shapes of another snapshot.
	reclassed map[[2]uint32]uint32
}

// where selects among the objects that count.
func (c *Census) where(class func(record) string, selected func(record) bool) *Selection {
	s := &Selection{Branches: slices.Clone(c.branches), census: c, marks: make([]uint64, c.count/64+1), reclassed: map[[2]uint32]uint32{}}
	for i := range s.Branches {
		s.Branches[i].Size, s.Branches[i].Objects = 0, 0
	}
	for r := range c.objects() {
		if !c.counts(r) || !selected(r) {
			continue
		}
		if own := s.Branches[s.branchOf(r)]; own.Class != class(r) {
			s.reclassed[[2]uint32{r.branch, r.layout}] = uint32(len(s.Branches))
			s.Branches = append(s.Branches, Branch{Parent: own.Parent, Class: class(r), Property: own.Property})
		}
		branch := &s.Branches[s.branchOf(r)]
		branch.Size, branch.Objects = branch.Size+r.size, branch.Objects+1
		s.marks[r.object/64] |= 1 << (r.object % 64)
	}
	return s
}

func (s *Selection) branchOf(r record) uint32 {
	if r.layout == 0 {
		return r.branch
	}
	return cmp.Or(s.reclassed[[2]uint32{r.branch, r.layout}], r.branch)
}

// objects visits the selected records.
func (s *Selection) objects(yield func(record) bool) {
	if s.census == nil {
		return
	}
	for r := range s.census.objects() {
		if (s.marks == nil || s.census.counts(r) && s.marks[r.object/64]>>(r.object%64)&1 == 1) && !yield(r) {
			return
		}
	}
}

// In visits the selected objects of the branches that are marked, by position.
func (s *Selection) In(branches []bool) iter.Seq[Object] {
	return func(yield func(Object) bool) {
		for r := range s.objects {
			if branches[s.branchOf(r)] && !yield(r.object) {
				return
			}
		}
	}
}

// Along marks the branches that some names lead to from the top, and reports whether there are any.
func (s *Selection) Along(names []string) (marked []bool, found bool) {
	marked = make([]bool, len(s.Branches))
	matched := make([]int, len(s.Branches)) // how many of the names lead to each; 0 once it is off their path
	for i, b := range s.Branches {
		at := matched[b.Parent]
		if i == 0 || at == 0 && b.Parent != 0 {
			continue
		}
		if at < len(names) && b.Name() == names[at] {
			matched[i] = at + 1
		}
		marked[i] = matched[i] > 0 && matched[i] == len(names) || marked[b.Parent] && s.Branches[b.Parent].Class == deeperClass
		found = found || marked[i]
	}
	return marked, found
}

// A Tally sums up the selected objects of one class.
type Tally struct {
	Class         string
	Objects, Size int64
	// Example is the id of the largest, or 0 if only classes are known.
	Example uint64
}

// Classes lists the classes of the selected objects, by falling size.
func (s *Selection) Classes() []Tally {
	var tallies []Tally
	positions, positionOf := map[string]int{}, make([]int, len(s.Branches))
	for i, b := range s.Branches {
		if b.Size == 0 && b.Objects == 0 {
			continue
		}
		if _, known := positions[b.Class]; !known {
			positions[b.Class], tallies = len(tallies), append(tallies, Tally{Class: b.Class})
		}
		at := positions[b.Class]
		positionOf[i], tallies[at].Objects, tallies[at].Size = at, tallies[at].Objects+b.Objects, tallies[at].Size+b.Size
	}
	largest := slices.Repeat([]int64{-1}, len(tallies))
	for r := range s.objects {
		if at := positionOf[s.branchOf(r)]; s.census.counts(r) && r.size > largest[at] {
			largest[at], tallies[at].Example = r.size, r.id
		}
	}
	slices.SortFunc(tallies, func(a, b Tally) int {
		return cmp.Or(cmp.Compare(b.Size, a.Size), cmp.Compare(b.Objects, a.Objects), strings.Compare(a.Class, b.Class))
	})
	return tallies
}
