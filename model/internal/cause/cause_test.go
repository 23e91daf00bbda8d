package cause_test

import (
	"context"
	"math"
	"strings"
	"testing"

	"flamebook/model"
	"flamebook/model/flame"
	"flamebook/model/internal/cause"
	"flamebook/model/view"
	"flamebook/testdata/kit"
	"flamebook/testdata/load"
)

func compared(t *testing.T, before, after string) (*model.Collection, *flame.Tree) {
	lines := strings.NewReplacer(", ", "\n")
	c := kit.Collect(t, kit.Profile{Path: "old/p", Folded: lines.Replace(before)}, kit.Profile{Path: "new/p", Folded: lines.Replace(after)})
	tree, err := load.Ask(t, c, view.State{}.CompareWith(view.Baseline{Where: "dir1=old"})).Tree()
	kit.Must(t, err)
	return c, tree
}

func TestCauses(t *testing.T) {
	for name, c := range map[string]struct {
		before, after string
		// want has each chain, with a star on its function.
		want []string
	}{
		"own code above a library": {
			"main;a;sort.Slice;runtime.memmove 100, main;b 500", "main;a;sort.Slice;runtime.memmove 300, main;b 500",
			[]string{"main *a sort.Slice runtime.memmove"}},
		"paths that part in a library and meet in own code": {
			"main;rank 10, main;b 500", "main;rank 10, main;rank;sort.A;key 100, main;rank;sort.B;key 100, main;b 500",
			[]string{"main rank *key"}},
		"a library that is slower for all its callers": {
			"main;a;sort.Slice 100, main;b;sort.Slice 100, main;a 300, main;b 300", "main;a;sort.Slice 300, main;b;sort.Slice 300, main;a 300, main;b 300",
			[]string{"*sort.Slice"}},
		"two callers of the allocator": {
			"main;a;runtime.mallocgc 10, main;b;runtime.mallocgc 10, main;a 300, main;b 300", "main;a;runtime.mallocgc 210, main;b;runtime.mallocgc 160, main;a 300, main;b 300",
			[]string{"main *a runtime.mallocgc", "main *b runtime.mallocgc"}},
		"a helper that one caller uses more": {
			"main;a;hash 100, main;b;hash 400", "main;a;hash 300, main;b;hash 400",
			[]string{"main *a"}},
		"two leaves under one caller": {
			"main;h;x 100, main;h;y 60, main;h;z 80, main;b 900", "main;h;x 300, main;h;y 180, main;h;z 80, main;b 900",
			[]string{"main h *x", "main h *y"}},
		"a rise and a fall that cancel": {
			"main;h;x 100, main;h;y 300", "main;h;x 310, main;h;y 100",
			[]string{"main h *x", "main h *y"}},
		"recursion": {
			"main;walk;walk;walk;visit 100, main;walk;visit 100, main;b 500", "main;walk;walk;walk;visit 300, main;walk;visit 300, main;b 500",
			[]string{"main walk *visit"}},
		"the collector's work follows an allocation": {
			"main;a 100, main;b 500, runtime.gc 50", "main;a 400, main;b 500, runtime.gc 150",
			[]string{"main *a"}},
	} {
		collection, tree := compared(t, c.before, c.after)
		causes, err := cause.Search{
			Collection: collection, Load: 1, Most: 5, OwnFirst: true,
			Suspect: func(model.FunctionID, bool) bool { return true },
			Enough:  func(before, after float64) bool { return math.Abs(after-before) > 0.1*before },
		}.In(context.Background(), tree)
		kit.Must(t, err)
		var got []string
		for _, found := range causes {
			var names []string
			for _, function := range found.Chain {
				names = append(names, map[bool]string{true: "*"}[function == found.Function]+collection.Name(function))
			}
			got = append(got, strings.Join(names, " "))
		}
		kit.Equal(t, name, got, c.want)
	}
}

func TestLoadIsWhatMostPartsAgreeOn(t *testing.T) {
	for name, c := range map[string]struct {
		before, after string
		want          float64
	}{
		"all together":            {"m;a 100, m;b 200, m;c 300", "m;a 150, m;b 300, m;c 450", 1.5},
		"beside a new function":   {"m;a 100, m;b 200, m;c 300", "m;a 200, m;b 400, m;c 600, m;d 5000", 2},
		"the largest one changed": {"m;a 600, m;b 100, m;c 100, m;d 100, m;e 100", "m;a 3000, m;b 200, m;c 200, m;d 200, m;e 200", 2},
		"a tie goes to no change": {"m;a 500, m;b 500", "m;a 1500, m;b 500", 1},
	} {
		_, tree := compared(t, c.before, c.after)
		if got := cause.Load(cause.Votes(tree, 1), 1); math.Abs(got-c.want) > 1e-9 {
			t.Errorf("%s: the load is %v, not %v", name, got, c.want)
		}
	}
}
