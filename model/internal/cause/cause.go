// Package cause says where the differences between two call trees begin. A slower function moves
// all its callers and callees, and is still one cause.
//
// It takes the function whose difference says most, follows the stack outward and inward for as
// long as one path carries nearly all of that difference, takes those stacks out, and looks again.
package cause

import (
	"cmp"
	"context"
	"math"
	"slices"

	"flamebook/model"
	"flamebook/model/flame"
	"flamebook/model/internal/code"
)

const (
	// nearly is the part of a difference that counts as all of it.
	nearly = 0.85
	// worthSplitting is how much more a callee and the rest must say apart than together.
	worthSplitting = 1.25
	// mostRounds bounds the work, since each round passes over the tree.
	mostRounds = 24
)

// A Cause is a stretch of the stack that carries a difference.
type Cause struct {
	// Function is the one of the chain that a person would open.
	Function model.FunctionID
	// Chain has the outermost function first.
	Chain []model.FunctionID
	// Tested is the function of the chain that Suspect let through.
	Tested model.FunctionID
	// Before and After are the values of the cause's stacks. Before is times the load.
	Before, After float64
}

// Rose reports whether the cause has more on the new side.
func (c Cause) Rose() bool { return c.After > c.Before }

// A Search says what may count as a cause.
type Search struct {
	Collection *model.Collection
	// Load multiplies the baseline, so that what moves all functions together is no cause.
	Load float64
	// Suspect reports whether a function differs by more than chance, in the given direction.
	Suspect func(function model.FunctionID, rose bool) bool
	// Noise, unless nil, returns the standard error of a suspect's difference, given its mean size.
	// A part of a function, such as what an earlier cause has left of it, must still be beyond that.
	Noise func(function model.FunctionID, size float64) float64
	// Enough reports whether a difference is worth naming. It sees what is left after earlier causes.
	Enough func(before, after float64) bool
	// OwnFirst leaves out the runtime's work where a larger cause elsewhere moved the same way.
	// The collector works harder because some function allocates more.
	OwnFirst bool
	Most     int
}

type searcher struct {
	Search
	tree
	origins map[model.FunctionID]code.Origin
	// least has, for each suspect, the difference that some of its calls must have.
	least map[model.FunctionID]float64
}

// In returns the causes of a comparison, the largest difference first.
func (s Search) In(ctx context.Context, compared *flame.Tree) ([]Cause, error) {
	x := searcher{s, newTree(compared), map[model.FunctionID]code.Origin{}, map[model.FunctionID]float64{}}
	for id := range x.tree {
		x.tree[id].self.before *= s.Load
	}
	x.addUp()
	x.findSuspects()
	var causes []Cause
	for round := 0; round < mostRounds && len(causes) < s.Most; round++ {
		if err := ctx.Err(); err != nil {
			return nil, err
		}
		found, exists := x.next()
		if !exists {
			break
		}
		causes = merge(causes, x.describe(found))
		x.clear(found)
	}
	slices.SortStableFunc(causes, func(a, b Cause) int {
		return cmp.Compare(math.Abs(b.After-b.Before), math.Abs(a.After-a.Before))
	})
	if s.OwnFirst {
		return x.withoutSideEffects(causes), nil
	}
	return causes, nil
}

func (x *searcher) withoutSideEffects(causes []Cause) (kept []Cause) {
	for _, c := range causes {
		explains := func(larger Cause) bool { return larger.Rose() == c.Rose() }
		if x.origin(c.Function) != code.Runtime || !slices.ContainsFunc(kept, explains) {
			kept = append(kept, c)
		}
	}
	return kept
}

// merge makes one cause of two that name the same function, and go the same way.
func merge(causes []Cause, next Cause) []Cause {
	at := slices.IndexFunc(causes, func(c Cause) bool { return c.Function == next.Function && c.Rose() == next.Rose() })
	if at < 0 {
		return append(causes, next)
	}
	known := &causes[at]
	known.Before, known.After = known.Before+next.Before, known.After+next.After
	known.Chain = known.Chain[:slices.Index(known.Chain, known.Function)+1]
	return causes
}

func (x *searcher) origin(function model.FunctionID) code.Origin {
	origin, known := x.origins[function]
	if !known {
		origin = code.OriginOf(x.Collection.Function(function))
		x.origins[function] = origin
	}
	return origin
}

func (x *searcher) findSuspects() {
	const errors = 4
	either := func(f model.FunctionID) bool { return x.Suspect(f, true) || x.Suspect(f, false) }
	for _, whole := range x.beneath([]int32{0}, either) {
		x.least[whole.function] = 0
		if x.Noise != nil {
			x.least[whole.function] = min(nearly*math.Abs(whole.difference()), errors*x.Noise(whole.function, (whole.before+whole.after)/2))
		}
	}
}

// suspects returns the functions within some subtrees that may be causes.
func (x *searcher) suspects(roots []int32) []site {
	isSuspect := func(f model.FunctionID) bool {
		_, is := x.least[f]
		return is
	}
	return slices.DeleteFunc(x.beneath(roots, isSuspect), func(s site) bool {
		return math.Abs(s.difference()) < x.least[s.function] || !x.Enough(s.before, s.after) || !x.Suspect(s.function, s.difference() > 0)
	})
}

// best breaks ties toward the first, which is the outermost.
func best(candidates []site, score func(site) float64) (found site, most float64) {
	for _, candidate := range candidates {
		if value := score(candidate); value > most*(1+1e-9) {
			found, most = candidate, value
		}
	}
	return found, most
}

func (x *searcher) next() (site, bool) {
	found, gain := best(x.suspects([]int32{0}), site.gain)
	if gain == 0 {
		return site{}, false
	}
	for {
		inner, splits := x.split(found)
		if !splits {
			return x.byOwner(found), true
		}
		found = inner
	}
}

// split returns a cause beneath a site, if the site is only where several add up. Their shared
// caller can seem to say more than any of them.
func (x *searcher) split(whole site) (site, bool) {
	const mostParts, goodPart, asItWas = 3, 0.1, 0.25
	inside := x.suspects(whole.nodes)
	inner, apart := best(inside, func(s site) float64 { return s.gain() + whole.minus(s.pair).gain() })
	if apart >= worthSplitting*whole.gain() {
		return inner, true
	}
	// A few callees may have all of the difference, while a good part of the function is as it was.
	first, _ := best(inside, site.gain)
	rest := whole.pair
	for parts := 1; parts <= mostParts && len(inside) > 0; parts++ {
		part, _ := best(inside, site.gain)
		rest = rest.minus(part.pair)
		size := flame.Share(rest.before, whole.before)
		if parts > 1 && size >= goodPart && math.Abs(rest.difference()) <= asItWas*size*math.Abs(whole.difference()) {
			return first, true
		}
		inside = slices.DeleteFunc(inside, func(s site) bool { return x.overlap(s, part) })
	}
	return site{}, false
}

// byOwner narrows a function of the runtime, such as the allocator, to its calls from the
// program's own function that has most of its difference.
func (x *searcher) byOwner(s site) site {
	const goodPart = 0.3
	if x.origin(s.function) != code.Runtime {
		return s
	}
	var owners sites
	for _, id := range s.nodes {
		owners.add(x.tree[x.ownCaller(id)].function, id, x.tree[id].total)
	}
	owned, part := s.largestPart(owners.list)
	if part < goodPart || !x.Enough(owned.before, owned.after) {
		return s
	}
	owned.function = s.function
	return owned
}
