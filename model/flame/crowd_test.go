package flame_test

import (
	"cmp"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"flamebook/model/flame"
	"flamebook/model/view"
	"flamebook/testdata/kit"
)

func TestThousandsOfSiblingsAreSortedAsFarAsTheyAreAskedFor(t *testing.T) {
	type leaf struct {
		name  string
		value int64
	}
	random, leaves := rand.New(rand.NewPCG(1, 2)), make([]leaf, 3000)
	var folded strings.Builder
	for i := range leaves {
		leaves[i] = leaf{fmt.Sprint("f", i), 1 + random.Int64N(100)}
		fmt.Fprintf(&folded, "main;%s %d\n", leaves[i].name, leaves[i].value)
	}
	slices.SortFunc(leaves, func(a, b leaf) int { return cmp.Or(cmp.Compare(b.value, a.value), cmp.Compare(a.name, b.name)) })
	c := kit.Collect(t, kit.Profile{Path: "many", Folded: folded.String()})
	filter, in := compile(t, c, "samples", view.Frames{})
	g := filter.Tree(in).BottomUp()
	listed := func(first, end flame.Node) (found []leaf) {
		for n := first; n < end; n++ {
			found = append(found, leaf{c.Name(g.Function(n)), g.Figures(n).Total})
		}
		return found
	}

	for _, least := range []int64{90, 70, 95} {
		wide := slices.IndexFunc(leaves, func(l leaf) bool { return l.value < least })
		var rest int64
		for _, l := range leaves[wide:] {
			rest += l.value
		}
		first, end, others, sum := g.WideChildren(flame.Root, float64(least))
		kit.Equal(t, "the wide ones are in order", slices.Equal(listed(first, end), leaves[:wide]), true)
		kit.Equal(t, "others", others, len(leaves)-wide)
		kit.Equal(t, "their sum", [2]float64{float64(sum.Total), sum.Weight}, [2]float64{float64(rest), float64(rest)})
	}
	followed := g.Follow(view.Path{Functions: []view.Function{{Name: leaves[2000].name}, {Name: "main"}}})
	first, _, _, _ := g.WideChildren(flame.Root, 90)
	kit.Equal(t, "all are in order", slices.Equal(listed(first, first+2001), leaves[:2001]), true)
	kit.Equal(t, "all are in order", slices.Equal(listed(g.Children(flame.Root)), leaves), true)
	kit.Equal(t, "a narrow one keeps its number", g.Path(followed[2]).Functions[0].Name, leaves[2000].name)
}
