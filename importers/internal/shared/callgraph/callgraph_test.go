package callgraph

import (
	"strconv"
	"testing"

	"pgregory.net/rapid"

	"flamebook/importers/internal/formattest"
	"flamebook/importers/internal/shared/member"
	"flamebook/importers/internal/shared/standard"
	"flamebook/model"
	"flamebook/testdata/kit"
)

// unfolded names each function by its number.
func unfolded(t kit.Failer, calls []Call, costs Costs) model.Lens {
	costs.Measure = standard.Samples
	c := formattest.Bytes(t, member.Format{Sniff: func(*member.Member) bool { return true }, Read: func(_ *member.Member, b *model.Builder) error {
		g := Graph{Calls: calls}
		for f := range costs.Self {
			g.Frames = append(g.Frames, b.Named(b.Text(strconv.Itoa(f))))
		}
		g.Record(b, b.Entry(""), costs)
		return nil
	}}, "graph", nil)
	return kit.Lens(t, c, "samples")
}

func TestSharesCyclesAndRoots(t *testing.T) {
	for name, test := range map[string]struct {
		calls         []Call
		self, weights []int64
		want          map[string]float64
	}{
		"a shared function": {
			[]Call{{0, 1}, {0, 2}, {1, 3}, {2, 3}, {3, 4}}, []int64{0, 0, 0, 40, 80}, []int64{30, 90, 30, 90, 80},
			map[string]float64{"0;1;3": 10, "0;2;3": 30, "0;1;3;4": 20, "0;2;3;4": 60},
		},
		"a cycle":         {[]Call{{0, 1}, {1, 2}, {2, 1}, {2, 2}}, []int64{1, 2, 3}, []int64{5, 9, 7, 4}, map[string]float64{"0": 1, "0;1": 2, "0;1;2": 3}},
		"a root called":   {[]Call{{0, 1}}, []int64{0, 10}, []int64{4}, map[string]float64{"0;1": 4, "1": 6}},
		"a root in cycle": {[]Call{{0, 1}, {1, 0}}, []int64{3, 5}, []int64{2, 5}, map[string]float64{"1": 5, "1;0": 3}},
	} {
		lens := unfolded(t, test.calls, Costs{Self: test.self, Calls: test.weights, Inclusive: true})
		kit.Equal(t, name, kit.Stacks(t, lens, lens.Collection.Entries...), test.want)
	}
}

func TestSelfValuesAreExactInAnyGraph(t *testing.T) {
	kit.Check(t, func(r *rapid.T) {
		self := rapid.SliceOfN(rapid.Int64Range(-5, 1e12), 1, 12).Draw(r, "self")
		function := rapid.IntRange(0, len(self)-1)
		calls := rapid.SliceOfN(rapid.Custom(func(r *rapid.T) Call { return Call{function.Draw(r, "caller"), function.Draw(r, "callee")} }), 0, 40).Draw(r, "calls")
		weights := rapid.SliceOfN(rapid.Int64Range(-1, 1e12), len(calls), len(calls)).Draw(r, "weights")
		lens := unfolded(r, calls, Costs{Self: self, Calls: weights, Inclusive: rapid.Bool().Draw(r, "inclusive")})
		got, _ := formattest.ByFunction(t, lens, lens.Collection.Entries...)
		for f, want := range self {
			kit.Equal(r, "self", got[strconv.Itoa(f)], float64(want))
		}
	})
}

func TestALadderWithAllItsPathsStaysSmall(t *testing.T) {
	const functions = 200 // in pairs that each call both of the next, for 2^100 paths
	var calls []Call
	costs := Costs{Self: make([]int64, functions)}
	for f := range functions {
		costs.Self[f] = 1e9
		for callee := f/2*2 + 2; callee < min(functions, f/2*2+4); callee++ {
			calls, costs.Calls = append(calls, Call{f, callee}), append(costs.Calls, 1)
		}
	}
	lens := unfolded(t, calls, costs)
	kit.Equal(t, "total", kit.Total(lens, lens.Collection.Entries...), functions*1e9)
	kit.Equal(t, "bounded", lens.Collection.Sizes().Stacks <= mostPaths+len(calls)+2*functions, true)
}
