package cause

import (
	"math"
	"slices"

	"flamebook/model"
	"flamebook/model/internal/code"
)

func (x *searcher) describe(s site) Cause {
	chain := x.callersOf(s)
	slices.Reverse(chain)
	chain = slices.Compact(slices.Concat(chain, []model.FunctionID{s.function}, x.calleesOf(s)))
	return Cause{Function: x.innermost(chain, s.function), Chain: chain, Tested: s.function, Before: s.before, After: s.after}
}

func (x *searcher) innermost(chain []model.FunctionID, fallback model.FunctionID) model.FunctionID {
	for _, wanted := range []code.Origin{code.Own, code.Library} {
		for _, function := range slices.Backward(chain) {
			if x.origin(function) == wanted {
				return function
			}
		}
	}
	return fallback
}

// largestPart returns the candidate that has most of a site's difference, and how much of it.
func (s site) largestPart(candidates []site) (site, float64) {
	return best(candidates, func(c site) float64 { return c.difference() / s.difference() })
}

func (x *searcher) isOwn(id int32) bool { return x.origin(x.tree[id].function) == code.Own }

// ownCaller returns the nearest caller in the program's own code, or 0.
func (x *searcher) ownCaller(id int32) int32 {
	id = x.tree[id].parent
	for id != 0 && !x.isOwn(id) {
		id = x.tree[id].parent
	}
	return id
}

// otherCaller returns the nearest caller that is another function, or 0.
func (x *searcher) otherCaller(id int32) int32 {
	function := x.tree[id].function
	for id != 0 && x.tree[id].function == function {
		id = x.tree[id].parent
	}
	return id
}

// callersOf returns the callers through which nearly all of a difference comes, the nearest
// first. Paths that part within a library and meet again in own code count as one.
func (x *searcher) callersOf(s site) (chain []model.FunctionID) {
	// Each of the site's calls climbs its own stack.
	reached, climbing := slices.Clone(s.nodes), make([]int32, len(s.nodes))
	for i := range climbing {
		climbing[i] = int32(i)
	}
	climb := func(step func(int32) int32) bool {
		var callers sites
		for _, i := range climbing {
			callers.add(x.tree[step(reached[i])].function, i, x.tree[s.nodes[i]].total)
		}
		caller, part := s.largestPart(callers.list)
		if part < nearly || caller.function == 0 {
			return false
		}
		chain, climbing = append(chain, caller.function), caller.nodes
		for _, i := range climbing {
			reached[i] = step(reached[i])
		}
		return true
	}
	for climbed := true; climbed; {
		climbed = climb(x.otherCaller) || climb(x.ownCaller)
	}
	return chain
}

// calleesOf is callersOf toward the leaves.
func (x *searcher) calleesOf(s site) (chain []model.FunctionID) {
	for current := s; ; {
		callee, part := s.largestPart(x.first(current, func(id int32) bool { return x.tree[id].function != current.function }))
		if part < nearly {
			callee, part = s.largestPart(x.first(current, func(id int32) bool { return x.isOwn(id) && x.tree[id].function != current.function }))
		}
		if part < nearly || x.isSharedHelper(callee) {
			return chain
		}
		chain, current = append(chain, callee.function), callee
	}
}

// isSharedHelper is true of an own function that others call as much, and that is the same for
// them, or that has only changed callers. It has then not changed itself.
func (x *searcher) isSharedHelper(s site) bool {
	if x.origin(s.function) != code.Own {
		return false
	}
	var all pair
	for _, calls := range x.beneath([]int32{0}, func(f model.FunctionID) bool { return f == s.function }) {
		all = all.plus(calls.pair)
	}
	elsewhere, changedCallers := all.minus(s.pair), math.Abs(all.difference()) < math.Abs(s.difference())/2
	return changedCallers || min(elsewhere.before, elsewhere.after) > min(s.before, s.after)/2 && elsewhere.gain() < s.gain()/2
}
