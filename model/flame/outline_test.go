package flame_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"pgregory.net/rapid"

	"flamebook/model"
	"flamebook/model/flame"
	"flamebook/model/view"
	"flamebook/testdata/kit"
)

// everyFigure asks a tree all that it can be asked.
func everyFigure(tree *flame.Tree, function model.FunctionID) []any {
	byID := func(functions []flame.Function) []flame.Function {
		return slices.SortedFunc(slices.Values(functions), func(a, b flame.Function) int { return int(a.ID) - int(b.ID) })
	}
	figures := []any{
		tree.Scale, tree.Root(), tree.HasNegative(), byID(tree.Functions()), tree.CallersOf(function), tree.CalleesOf(function),
		byID(tree.Beside(function)), tree.Matching(func(id model.FunctionID) bool { return id == function }),
	}
	for _, graph := range []*flame.Graph{tree.TopDown(), tree.BottomUp()} {
		for node := flame.Root; int(node) < graph.Size(); node++ {
			graph.Children(node)
			figures = append(figures, graph.Path(node), graph.Figures(node))
		}
	}
	return figures
}

func TestATreeOfATimeWindowIsLikeAnyOther(t *testing.T) {
	kit.Check(t, func(t *rapid.T) {
		folded := func(name string) (text string) {
			for _, stack := range rapid.SliceOfN(rapid.StringMatching("[a-d]{1,12}"), 1, 20).Draw(t, name) {
				text += fmt.Sprintln(strings.Join(strings.Split(stack, ""), ";"), rapid.IntRange(0, 9).Draw(t, "value"))
			}
			return text
		}
		c := kit.Collect(t, kit.Profile{Path: "other", Folded: folded("outside")}, kit.Profile{Path: "p", Folded: folded("inside")})
		filter, in := compile(t, c, "samples", view.State{}.TypeFilters(rapid.SampledFrom([]string{"", "HS: d", "SS: b"}).Draw(t, "filter")).Frames)
		want := everyFigure(filter.Tree(in), c.FunctionNamed("a", ""))
		in.Shown.Sum.Windowed = true
		kit.Equal(t, "the figures", everyFigure(filter.Tree(in), c.FunctionNamed("a", "")), want, cmp.AllowUnexported(flame.Scale{}, flame.Figures{}))
	})
}
