package cause

import (
	"cmp"
	"math"
	"slices"

	"flamebook/model"
	"flamebook/model/flame"
)

// A Vote is what one part of a program says about the load: its values on two sides.
type Vote struct {
	Function              model.FunctionID
	Weight, Before, After float64
}

// Votes divides a tree into parts, whose weights add up to 1. Each call shares its weight among
// its callees by the square root of their size, so that one function that is most of a program does
// not outvote all others. A part has at least a fiftieth of the whole, and some samples of the given period.
func Votes(compared *flame.Tree, period float64) []Vote {
	const smallestPart, fewestSamples = 0.02, 30
	t := newTree(compared)
	whole := t[0].total
	size := func(p pair) float64 {
		if whole.before == 0 {
			return max(0, flame.Share(p.after, whole.after))
		}
		return max(0, min(flame.Share(p.before, whole.before), flame.Share(p.after, whole.after)))
	}
	smallest := min(max(smallestPart, flame.Share(fewestSamples*period, whole.after)), 0.1)
	weights := map[int32]float64{0: 1}
	var votes []Vote
	for pending := []int32{0}; len(pending) > 0; pending = pending[1:] {
		id := pending[0]
		rest, first, sum := t[id].total, len(pending), 0.0
		for callee := id + 1; callee < t[id].end; callee = t[callee].end {
			switch total := t[callee].total; {
			case size(total) >= smallest:
				pending, rest, sum = append(pending, callee), rest.minus(total), sum+math.Sqrt(size(total))
			case max(flame.Share(total.before, whole.before), flame.Share(total.after, whole.after)) >= 2*smallest:
				rest = rest.minus(total) // it came or went, and says nothing of the load
			}
		}
		if size(rest) >= smallest || sum == 0 && size(rest) > 0 {
			sum += math.Sqrt(size(rest))
			votes = append(votes, Vote{t[id].function, weights[id] * math.Sqrt(size(rest)) / sum, rest.before, rest.after})
		}
		for _, callee := range pending[first:] {
			weights[callee] = weights[id] * math.Sqrt(size(t[callee].total)) / sum
		}
	}
	return votes
}

// Load returns the factor from before to after on which most of the votes agree. Where they are
// divided, it leans to the factor that was expected.
func Load(votes []Vote, expected float64) float64 {
	const leaning, agreement = 0.2, 1.4
	votes = slices.DeleteFunc(slices.Clone(votes), func(v Vote) bool { return v.Before <= 0 })
	ratio := func(v Vote) float64 { return v.After / v.Before }
	var weight float64
	for _, vote := range votes {
		weight += vote.Weight
	}
	ranked := append(slices.Clip(votes), Vote{Weight: leaning * weight, Before: 1, After: expected})
	slices.SortStableFunc(ranked, func(a, b Vote) int { return cmp.Compare(ratio(a), ratio(b)) })
	median, below := expected, 0.0
	for _, vote := range ranked {
		below += vote.Weight
		if 2*below >= (1+leaning)*weight {
			median = ratio(vote)
			break
		}
	}
	var sum, agreeing float64
	for _, vote := range votes {
		if ratio(vote) <= agreement*median && median <= agreement*ratio(vote) {
			sum, agreeing = sum+vote.Weight*ratio(vote), agreeing+vote.Weight
		}
	}
	return cmp.Or(flame.Share(sum, agreeing), expected)
}
