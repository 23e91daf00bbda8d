package heap_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"flamebook/model/heap"
	"flamebook/testdata/kit"
)

// randomBuilder has small objects of few classes, and references of every kind that matters.
func randomBuilder(t *rapid.T) (b *heap.Builder, count int) {
	b, count = &heap.Builder{}, rapid.IntRange(1, 40).Draw(t, "objects")
	for i := range count {
		class := rapid.SampledFrom([]string{"A", "B", "C"}).Draw(t, "class")
		b.Add(heap.Facts{ID: uint64(i), Class: class, Size: rapid.Int64Range(0, 9).Draw(t, "size")})
	}
	kinds := rapid.SampledFrom([]heap.Kind{heap.Property, heap.Property, heap.Element, heap.Internal, heap.Weak, heap.Shortcut})
	for range rapid.IntRange(0, 3*count).Draw(t, "references") {
		from := rapid.IntRange(0, count-1).Draw(t, "from")
		to := (from + rapid.IntRange(1, count).Draw(t, "step")) % count
		b.Refer(heap.Object(from), heap.Object(to), kinds.Draw(t, "kind").Type(), "field")
	}
	return b, count
}

func randomGraph(t *rapid.T) *heap.Graph {
	b, count := randomBuilder(t)
	for _, o := range rapid.SliceOfN(rapid.IntRange(0, count-1), 0, 3).Draw(t, "roots") {
		b.Root(heap.Object(o), heap.GCRoots)
	}
	g, err := b.Graph(t.Context())
	kit.Must(t, err)
	return g
}

func owns(r heap.Reference) bool {
	return r.Type.Kind != heap.Weak && r.Type.Kind != heap.Shortcut && r.From != r.To
}

// reach returns what the starts own, directly or not, once one object is taken away.
func reach(g *heap.Graph, starts []heap.Object, without int) map[heap.Object]bool {
	reached := map[heap.Object]bool{}
	for queue := slices.Clone(starts); len(queue) > 0; queue = queue[1:] {
		if o := queue[0]; !reached[o] && int(o) != without {
			reached[o] = true
			for r := range g.References(o) {
				if owns(r) {
					queue = append(queue, r.To)
				}
			}
		}
	}
	return reached
}

// naiveDominated returns, for each object, all that is lost without it.
func naiveDominated(g *heap.Graph) [][]heap.Object {
	starts := slices.Collect(g.Objects())
	for o := range g.Objects() {
		for r := range g.References(o) {
			starts = slices.DeleteFunc(starts, func(start heap.Object) bool { return owns(r) && start == r.To })
		}
	}
	all, lost := reach(g, starts, -1), make([][]heap.Object, g.Len())
	for o := range g.Objects() {
		left := reach(g, starts, int(o))
		lost[o] = slices.Collect(g.Where(func(x heap.Object) bool { return x == o || o == g.Root() || all[x] && !left[x] }))
	}
	return lost
}

func sizeOf(g *heap.Graph, objects []heap.Object) (size int64) {
	for _, o := range objects {
		size += g.Size(o)
	}
	return size
}

func TestDominatorsAgreeWithTheirDefinition(t *testing.T) {
	kit.Check(t, func(t *rapid.T) {
		for range 5 {
			g := randomGraph(t)
			lost := naiveDominated(g)
			for o := range g.Objects() {
				nearest := g.Root()
				for other := range g.Objects() {
					if other != o && slices.Contains(lost[other], o) && len(lost[other]) < len(lost[nearest]) {
						nearest = other
					}
				}
				kit.Equal(t, "dominator", g.Dominator(o), nearest)
				kit.Equal(t, "retained", g.Retained(o), sizeOf(g, lost[o]))
			}
		}
	})
}

func TestClassesRetainEachObjectOnce(t *testing.T) {
	kit.Check(t, func(t *rapid.T) {
		g := randomGraph(t)
		lost := naiveDominated(g)
		for _, class := range g.Classes() {
			var held []heap.Object
			own := slices.Collect(g.Where(func(o heap.Object) bool { return g.Class(o) == class.Name && g.Size(o) > 0 }))
			for _, o := range own {
				held = append(held, lost[o]...)
			}
			slices.Sort(held)
			kit.Equal(t, "size", class.Size, sizeOf(g, own))
			kit.Equal(t, "retained", class.Retained, sizeOf(g, slices.Compact(held)))
		}
	})
}

func TestPathsAreShortest(t *testing.T) {
	kit.Check(t, func(t *rapid.T) {
		g := randomGraph(t)
		want := map[heap.Object]int{g.Root(): 0}
		for range g.Len() {
			for o, distance := range want {
				for r := range g.References(o) {
					if old, known := want[r.To]; r.Type.Kind != heap.Weak && (!known || distance+1 < old) {
						want[r.To] = distance + 1
					}
				}
			}
		}
		for o := range g.Objects() {
			path, alive := g.Path(o)
			distance, reachable := want[o]
			kit.Equal(t, "alive", alive, reachable)
			if !alive {
				kit.Equal(t, "distance", g.Distance(o), heap.NoDistance)
				continue
			}
			kit.Equal(t, "distance and length", []int{g.Distance(o), len(path)}, []int{distance, distance})
			at := g.Root()
			for _, r := range path {
				retainers, _ := g.Retainers(r.To, 0)
				kit.Equal(t, "a step that exists", r.From == at && slices.Contains(retainers, r), true)
				at = r.To
			}
			kit.Equal(t, "end", at, o)
		}
	})
}

func TestGuessedRootsAreTheFirstOfWhatNothingElseOwns(t *testing.T) {
	kit.Check(t, func(t *rapid.T) {
		b, count := randomBuilder(t)
		b.GuessRoots()
		g, err := b.Graph(t.Context())
		kit.Must(t, err)
		reaches := make([]map[heap.Object]bool, count)
		for o := range heap.Object(count) {
			reaches[o] = reach(g, []heap.Object{o}, -1)
		}
		want := slices.Collect(g.Where(func(o heap.Object) bool {
			for other := range heap.Object(count) {
				if g.Added(o) || reaches[other][o] && (other < o || !reaches[o][other]) {
					return false
				}
			}
			return true
		}))
		var got []heap.Object
		for r := range g.References(heap.Object(g.Len() - 1)) {
			got = append(got, r.To)
		}
		kit.Equal(t, "roots", got, want)
	})
}

func TestLargestIsTheStartOfASort(t *testing.T) {
	kit.Check(t, func(t *rapid.T) {
		g, n := randomGraph(t), rapid.IntRange(1, 12).Draw(t, "n")
		want := slices.SortedStableFunc(g.Objects(), func(a, b heap.Object) int { return int(g.Retained(b) - g.Retained(a)) })
		got, count := g.Largest(g.Objects(), n)
		kit.Equal(t, "largest", got, want[:min(n, len(want))])
		kit.Equal(t, "count", count, g.Len())
	})
}

// A list whose items an array holds too is the worst case of a plain semi-NCA.
func TestAListOfAMillion(t *testing.T) {
	const links = 1_000_000
	var b heap.Builder
	owner, index := b.Add(heap.Facts{ID: 2, Class: "Owner"}), b.Add(heap.Facts{ID: 4, Class: "Index"})
	b.Root(owner, heap.GCRoots)
	last := owner
	for i := range uint64(links) {
		link, item := b.Add(heap.Facts{ID: 6 + 4*i, Class: "Link", Size: 2}), b.Add(heap.Facts{ID: 8 + 4*i, Class: "Item", Size: 1})
		b.Refer(last, link, heap.Property.Type(), "next")
		b.Refer(link, item, heap.Property.Type(), "item")
		b.ReferAt(index, item, heap.Element.Type(), uint32(i))
		last = link
	}
	b.Refer(owner, index, heap.Property.Type(), "index")
	g, err := b.Graph(t.Context())
	kit.Must(t, err)
	kit.Equal(t, "branches", branches(g), map[string]int64{"(GC roots);Owner;Link": 2 * links, "(GC roots);Owner;Item": links})
	kit.Equal(t, "distance", g.Distance(last), links+2)
	kit.Equal(t, "class", g.Classes()[0], heap.Class{Name: "Link", Objects: links, Size: 2 * links, Retained: 2 * links, Distance: 3})
}

func branches(g *heap.Graph) map[string]int64 {
	sizes, paths := map[string]int64{}, []string{""}
	for _, branch := range g.Branches()[1:] {
		path := strings.TrimPrefix(paths[branch.Parent]+";"+branch.Class, ";")
		paths = append(paths, path)
		if branch.Size > 0 {
			sizes[path] = branch.Size
		}
	}
	return sizes
}

func TestDeepBranchesKeepTheirBytesAndClasses(t *testing.T) {
	const deepest, length = 100, 300
	var b heap.Builder
	path := []string{heap.GCRoots}
	for i := range length {
		o := b.Add(heap.Facts{ID: uint64(i), Class: fmt.Sprint("C", i%2), Size: 1})
		path = append(path, fmt.Sprint("C", i%2))
		if i > 0 {
			b.Refer(o-1, o, heap.Property.Type(), "next")
		}
	}
	b.Root(0, heap.GCRoots)
	g, err := b.Graph(t.Context())
	kit.Must(t, err)
	path = append(path[:deepest], "(deeper)")
	sizes, deeper := branches(g), strings.Join(path, ";")
	kit.Equal(t, "past the depth", []int64{sizes[deeper+";C0"], sizes[deeper+";C1"]}, []int64{100, 101})
	kit.Equal(t, "their objects", len(slices.Collect(g.InBranch(path))), 201)
	kit.Equal(t, "a branch near the top", slices.Collect(g.InBranch(path[:3])), []heap.Object{1})
	kit.Equal(t, "no such branch", slices.Collect(g.InBranch([]string{"C1"})), nil)
}
