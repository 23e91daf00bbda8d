package flame_test

import (
	"bytes"
	"fmt"
	"maps"
	"os/exec"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/google/pprof/profile"
	"pgregory.net/rapid"

	"flamebook/model"
	"flamebook/model/flame"
	"flamebook/model/view"
	"flamebook/testdata/kit"
	"flamebook/testdata/load"
)

const example = "main;a;b 5\nmain;a 2\nmain;c;b 3\nmain;a;c;a;d 4\nidle 1\n"

type stacks = map[string]float64

// compile takes the last entry of a collection.
func compile(t kit.Failer, c *model.Collection, measure string, choices view.Frames) (*flame.Filter, flame.Input) {
	sum, err := kit.Lens(t, c, measure).Sum(c.Entries[len(c.Entries)-1:])
	kit.Must(t, err)
	filter, err := flame.Compile(c, choices)
	kit.Must(t, err)
	return filter, flame.Input{Shown: flame.Side{Sum: sum}}
}

// ends returns what stops at each box of a graph: its total less its children's.
func ends(g *flame.Graph) stacks {
	found := stacks{}
	var walk func(flame.Node, string)
	walk = func(n flame.Node, path string) {
		rest := g.Figures(n).Total
		for child, end := g.Children(n); child < end; child++ {
			rest -= g.Figures(child).Total
			walk(child, path+";"+g.Collection().Name(g.Function(child)))
		}
		if rest != 0 {
			found[strings.TrimPrefix(path, ";")] = g.Amount(rest).Float()
		}
	}
	walk(flame.Root, "")
	return found
}

func folded(s stacks) string {
	var lines []string
	for _, stack := range slices.Sorted(maps.Keys(s)) {
		lines = append(lines, fmt.Sprint(stack, " ", s[stack]))
	}
	return strings.Join(lines, ", ")
}

func TestWorkedExamples(t *testing.T) {
	c := kit.Collect(t, kit.Profile{Path: "p", Folded: example})
	const all = "idle 1, main;a 2, main;a;b 5, main;a;c;a;d 4, main;c;b 3"
	for typed, want := range map[string]string{
		"":                        all,
		"SFF: /^a$/":              "a 2, a;b 5, a;d 4",
		"P: /^a$/":                "a 2, a;b 5, a;d 4",
		"SS: /^b$/":               "main;a;b 5, main;c;b 3",
		"SS: /^a$/ SS: /^b$/":     "main;a;b 5",
		"HS: /^c$/":               "idle 1, main;a 2, main;a;b 5",
		"HF: /^a$/":               "idle 1, main 2, main;b 5, main;c;b 3, main;c;d 4",
		"HF: /^idle$/":            "main;a 2, main;a;b 5, main;a;c;a;d 4, main;c;b 3",
		"HF: /^c$/ SS: /^c$/":     "",
		"HF: /^c$/ HS: /^c$/":     "idle 1, main;a 2, main;a;a;d 4, main;a;b 5, main;b 3",
		"SS: /^b$/ HS: /^b$/":     "",
		"SS: /^main$/ SFF: /^c$/": "c;a;d 4, c;b 3",
		"SFF: /^[bd]$/":           "b 8, d 4",
		"SS: A":                   "main;a 2, main;a;b 5, main;a;c;a;d 4, main;c;b 3",
		"SS: /IDLE/":              "",
		"SS: /IDLE/i":             "idle 1",
		"SS: ^idle$":              "",
	} {
		filter, in := compile(t, c, "samples", view.State{}.TypeFilters(typed).Frames)
		kit.Equal(t, typed, folded(ends(filter.Tree(in).TopDown())), want)
	}

	filter, in := compile(t, c, "samples", view.Frames{})
	up := filter.Tree(in).BottomUp()
	kit.Equal(t, "bottom up", folded(ends(up)), "a;main 2, b;a;main 5, b;c;main 3, d;a;c;a;main 4, idle 1")
	var firstRow []string
	for n, end := up.Children(flame.Root); n < end; n++ {
		firstRow = append(firstRow, fmt.Sprint(c.Name(up.Function(n)), up.Figures(n).Self, "/", up.Figures(n).Total))
	}
	kit.Equal(t, "its first row", firstRow, []string{"b8/8", "d4/4", "a2/2", "idle1/1"})

	filter, in = compile(t, c, "samples", view.State{}.PivotOn("/^a$/").Frames)
	kit.Equal(t, "callers", folded(ends(filter.Callers(in).BottomUp())), "a;c;a;main 4, a;main 7")
}

// naive applies the steps of a filter to one stack of one-letter names, and returns both
// halves of a sandwich, root first. They are empty if the stack is dropped.
func naive(stack string, choices view.Frames) (below, above string) {
	has := func(pattern string) bool { return strings.Contains(stack, pattern) }
	for _, kind := range []view.FilterKind{view.HideFrame, view.ShowStack, view.HideStack, view.ShowFrom} {
		for _, f := range choices.Filters {
			switch {
			case f.Kind != kind:
			case kind == view.HideFrame:
				stack = strings.ReplaceAll(stack, f.Pattern, "")
			case has(f.Pattern) == (kind == view.HideStack):
				return "", ""
			case kind == view.ShowFrom:
				stack = stack[strings.LastIndex(stack, f.Pattern):]
			}
		}
	}
	below = stack
	if choices.View == view.Sandwich {
		at := strings.LastIndex(stack, choices.Pivot)
		if at < 0 {
			return "", ""
		}
		below, above = stack[at:], stack[:at+1]
	}
	if choices.Collapse {
		return string(slices.Compact([]byte(below))), string(slices.Compact([]byte(above)))
	}
	return below, above
}

func TestTreesAgreeWithANaiveReference(t *testing.T) {
	kit.Check(t, func(t *rapid.T) {
		letter := rapid.SampledFrom([]string{"a", "b", "c", "d"})
		var state view.State
		for range rapid.IntRange(0, 3).Draw(t, "filters") {
			state = state.TypeFilters(rapid.SampledFrom([]string{"SS:", "HS:", "HF:", "SFF:", "P:"}).Draw(t, "kind") + letter.Draw(t, "pattern"))
		}
		state.Collapse = rapid.Bool().Draw(t, "collapse")
		joined := func(stack string, reversed bool) string {
			names := strings.Split(stack, "")
			if reversed {
				slices.Reverse(names)
			}
			return strings.Join(names, ";")
		}
		var text string
		down, up, callers, self, total := stacks{}, stacks{}, stacks{}, stacks{}, stacks{}
		for _, stack := range rapid.SliceOfN(rapid.StringMatching("[a-d]{1,6}"), 1, 12).Draw(t, "stacks") {
			value := float64(rapid.IntRange(-8, 40).Draw(t, "value")) / 4
			text += fmt.Sprintln(joined(stack, false), value)
			below, above := naive(stack, state.Frames)
			if below == "" {
				continue
			}
			down[joined(below, false)] += value
			up[joined(below, true)] += value
			callers[joined(above, true)] += value
			self[below[len(below)-1:]] += value
			for _, name := range slices.Compact(slices.Sorted(strings.SplitSeq(below, ""))) {
				total[name] += value
			}
		}
		// A tree is gathered in one way if it is most of its collection, and in another if not.
		other := strings.Repeat("a;b;", rapid.SampledFrom([]int{0, 300}).Draw(t, "other paths")) + "c 1"
		c := kit.Collect(t, kit.Profile{Path: "other", Folded: other}, kit.Profile{Path: "p", Folded: text})
		filter, in := compile(t, c, "samples", state.Frames)
		tree, gotSelf, gotTotal := filter.Tree(in), stacks{}, stacks{}
		for _, f := range tree.Functions() {
			gotSelf[c.Name(f.ID)], gotTotal[c.Name(f.ID)] = tree.Amount(f.Self).Float(), tree.Amount(f.Total).Float()
		}
		for _, s := range []stacks{down, up, callers, self, total, gotSelf, gotTotal} {
			maps.DeleteFunc(s, func(_ string, value float64) bool { return value == 0 })
		}
		kit.Equal(t, "top down", ends(tree.TopDown()), down)
		kit.Equal(t, "bottom up", ends(tree.BottomUp()), up)
		kit.Equal(t, "self", gotSelf, self)
		kit.Equal(t, "total", gotTotal, total)
		if state.View == view.Sandwich {
			kit.Equal(t, "callers", ends(filter.Callers(in).BottomUp()), callers)
		}
	})
}

func TestFiltersAgreeWithGoToolPprof(t *testing.T) {
	path := kit.Fixture("fleet/compiler.pb.gz")
	c := load.Paths(t, path)
	exact := func(name string) string { return "^" + regexp.QuoteMeta(name) + "$" }
	malloc, ssa, gc := exact("runtime.mallocgc"), exact("cmd/compile/internal/ssa.Compile"), exact("runtime.gcDrain")
	for typed, flags := range map[string][]string{
		"SS: /" + malloc + "/":                     {"-focus=" + malloc},
		"HS: /" + malloc + "/ HS: /" + gc + "/":    {"-ignore=" + malloc + "|" + gc},
		"HF: /" + malloc + "/":                     {"-hide=" + malloc},
		"SFF: /" + ssa + "/":                       {"-show_from=" + ssa},
		"SFF: /" + ssa + "/ HS: /" + malloc + "/ ": {"-show_from=" + ssa, "-ignore=" + malloc},
	} {
		out, err := exec.Command("go", slices.Concat([]string{"tool", "pprof", "-symbolize=none", "-proto"}, flags, []string{path})...).Output()
		kit.Must(t, err)
		filtered, err := profile.Parse(bytes.NewReader(out))
		kit.Must(t, err)
		want := kit.PprofStacks(filtered, 1)
		if len(want) < 50 {
			t.Fatalf("%s leaves only %d stacks to compare", typed, len(want))
		}
		filter, in := compile(t, c, "cpu", view.State{}.TypeFilters(typed).Frames)
		kit.Equal(t, typed, ends(filter.Tree(in).TopDown()), want)
	}
}

func TestCallersCalleesAndMatchesCountAStackOnce(t *testing.T) {
	c := kit.Collect(t, kit.Profile{Path: "p", Folded: example})
	filter, in := compile(t, c, "samples", view.Frames{})
	tree, a := filter.Tree(in), c.FunctionNamed("a", "")
	totals := func(functions []flame.Function) (text string) {
		for _, f := range functions {
			text += fmt.Sprint(c.Name(f.ID), f.Total, " ")
		}
		return text
	}
	kit.Equal(t, "callers", totals(tree.CallersOf(a)), "main11 c4 ")
	kit.Equal(t, "callees", totals(tree.CalleesOf(a)), "b5 c4 d4 ")
	kit.Equal(t, "a or c", tree.Matching(func(id model.FunctionID) bool { return id == a || c.Name(id) == "c" }).Total, 14)
}
