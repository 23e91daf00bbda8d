package cause

import (
	"cmp"
	"math"
	"slices"

	"flamebook/model"
	"flamebook/model/flame"
	"flamebook/model/internal/code"
)

// A Vote is what one part of a program says about the load: its values on two sides.
type Vote struct {
	Function              model.FunctionID
	Weight, Before, After float64

	node int32
}

func (v Vote) ratio() float64 { return v.After / v.Before }

func (v Vote) agreesWith(load float64) bool {
	const factor = 1.4
	return v.ratio() <= factor*load && load <= factor*v.ratio()
}

// Votes divides a tree into parts, whose weights add up to 1. Each call shares its weight among
// its callees by the square root of their size, so that one function that is most of a program does
// not outvote all others. A part has at least a fiftieth of the whole, and some samples of the given period.
func Votes(compared *flame.Tree, period float64) []Vote { return newTree(compared).votes(period) }

func (t tree) votes(period float64) []Vote {
	const smallestPart, fewestSamples = 0.02, 30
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
			votes = append(votes, Vote{t[id].function, weights[id] * math.Sqrt(size(rest)) / sum, rest.before, rest.after, id})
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
	const leaning = 0.2
	votes = slices.DeleteFunc(slices.Clone(votes), func(v Vote) bool { return v.Before <= 0 })
	var weight float64
	for _, vote := range votes {
		weight += vote.Weight
	}
	ranked := append(slices.Clip(votes), Vote{Weight: leaning * weight, Before: 1, After: expected})
	slices.SortStableFunc(ranked, func(a, b Vote) int { return cmp.Compare(a.ratio(), b.ratio()) })
	median, below := expected, 0.0
	for _, vote := range ranked {
		below += vote.Weight
		if 2*below >= (1+leaning)*weight {
			median = vote.ratio()
			break
		}
	}
	var sum, agreeing float64
	for _, vote := range votes {
		if vote.agreesWith(median) {
			sum, agreeing = sum+vote.Weight*vote.ratio(), agreeing+vote.Weight
		}
	}
	return cmp.Or(flame.Share(sum, agreeing), expected)
}

// LevelLoad is Load for memory and other levels. A leak can be nearly all of a heap, so it is 1
// unless nearly all votes agree, and come from several of the program's own functions.
func LevelLoad(c *model.Collection, compared *flame.Tree, period float64) float64 {
	const fewestOwners, smallestLoad, errors = 4, 1.15, 3
	x := searcher{Search: Search{Collection: c}, tree: newTree(compared), origins: map[model.FunctionID]code.Origin{}}
	votes := x.votes(period)
	load, owners := Load(votes, 1), map[model.FunctionID]bool{}
	var agreeing float64
	for _, vote := range votes {
		byChance := math.Abs(vote.After-load*vote.Before) <= errors*math.Sqrt(period*load*(load*vote.Before+vote.After))
		if !vote.agreesWith(load) && !byChance {
			continue
		}
		owner := vote.node
		if owner != 0 && !x.isOwn(owner) {
			owner = x.ownCaller(owner)
		}
		agreeing, owners[x.tree[owner].function] = agreeing+vote.Weight, true
	}
	if agreeing < nearly || len(owners) < fewestOwners || max(load, 1/load) < smallestLoad {
		return 1
	}
	return load
}
