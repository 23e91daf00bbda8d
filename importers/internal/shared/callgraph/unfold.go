package callgraph

import (
	"cmp"
	"container/heap"
	"math"
	"slices"
)

const (
	noPath = -1
	noCall = -1
	// finest is the number of parts of the total below which paths are joined, and mostPaths
	// how many there may be, beside one for each call and function.
	finest    = 1_000_000
	mostPaths = 200_000
)

// A path ends in a function, and has a share of that function's cost.
type path struct {
	caller, function int
	share            float64
}

// An entrance is a way into a component, with its part of all that goes in.
type entrance struct {
	call, function int
	part           float64
}

type unfolding struct {
	*shape
	costs     Costs
	entrances [][]entrance
	// weights holds each component's cost with all that it calls.
	weights []float64
	total   float64

	paths []path
	// pathsTo lists each function's paths, from the largest share down.
	pathsTo [][]int
}

// unfold returns paths to every function, callers first. It tries ever coarser until they are few enough.
func (s *shape) unfold(costs Costs) []path {
	u := unfolding{shape: s, costs: costs, entrances: make([][]entrance, len(s.components)), weights: make([]float64, len(s.components))}
	for k, component := range slices.Backward(s.components) {
		for _, f := range component {
			own := math.Abs(float64(costs.Self[f]))
			u.weights[k], u.total = u.weights[k]+own, u.total+own
		}
		u.entrances[k] = u.entrancesOf(component)
		for _, e := range u.entrances[k] {
			if e.call != noCall {
				u.weights[s.componentOf[s.Calls[e.call].Caller]] += e.part * u.weights[k]
			}
		}
	}
	for parts := finest; !u.try(parts); {
		parts /= 10
	}
	return u.paths
}

func (u *unfolding) weight(call int) float64 { return float64(max(0, u.costs.Calls[call])) }

func (u *unfolding) entrancesOf(component []int) (entrances []entrance) {
	var entering, spent float64
	root, mostUnexplained := component[0], math.Inf(-1)
	for _, f := range component {
		unexplained := float64(u.costs.Self[f])
		for _, call := range u.out[f] {
			unexplained += u.weight(call)
		}
		for _, call := range u.in[f] {
			unexplained -= u.weight(call)
			if !u.isInComponent(call) {
				entrances, entering = append(entrances, entrance{call, f, u.weight(call)}), entering+u.weight(call)
			}
		}
		spent += unexplained
		if unexplained > mostUnexplained {
			root, mostUnexplained = f, unexplained
		}
	}
	const rounding = 0.01
	switch {
	case len(entrances) == 0:
		if _, decided := u.roots[component[0]]; !decided {
			u.roots[component[0]] = root
		}
		return []entrance{{noCall, u.roots[component[0]], 1}}
	case u.costs.Inclusive && spent > rounding*entering:
		entrances, entering = append(entrances, entrance{noCall, root, spent}), entering+spent
	case entering == 0:
		entrances[0].part, entering = 1, 1
	}
	for i := range entrances {
		entrances[i].part /= entering
	}
	return slices.DeleteFunc(entrances, func(e entrance) bool { return e.part == 0 })
}

// try gives up if there are too many paths. With no parts there never are.
func (u *unfolding) try(parts int) bool {
	u.paths, u.pathsTo = u.paths[:0], make([][]int, len(u.Frames))
	most := mostPaths + len(u.Calls) + 2*len(u.Frames)
	for k, component := range u.components {
		arrivals := u.arrivals(k, u.total/float64(parts), most-len(u.paths))
		slices.SortStableFunc(arrivals, func(a, b path) int { return cmp.Compare(b.share, a.share) })
		if kept := max(1, parts/len(component)); len(component) > 1 && len(arrivals) > kept {
			for _, small := range arrivals[kept:] {
				arrivals[0].share += small.share
			}
			arrivals = arrivals[:kept]
		}
		if parts > 0 && len(u.paths)+len(arrivals)*len(component) > most {
			return false
		}
		for _, arrival := range arrivals {
			u.enter(arrival)
		}
	}
	return true
}

// arrivals extends the callers' paths into a component. What would cost less than least joins its
// call's largest path.
func (u *unfolding) arrivals(k int, least float64, most int) (arrivals []path) {
	for _, e := range u.entrances[k] {
		if e.call == noCall {
			arrivals = append(arrivals, path{noPath, e.function, e.part})
			continue
		}
		largest, rest := len(arrivals), e.part
		for i, from := range u.pathsTo[u.Calls[e.call].Caller] {
			share := u.paths[from].share * e.part
			isLarge := share*u.weights[k] > least
			if i > 0 && (!isLarge || len(arrivals) > most) {
				arrivals[largest].share += max(0, rest)
				break
			}
			arrivals, rest = append(arrivals, path{from, e.function, share}), rest-share
		}
	}
	return arrivals
}

// enter adds a path to every function of the component that arrival leads into, along the heaviest calls.
func (u *unfolding) enter(arrival path) {
	first := len(u.paths)
	var next steps
	for p := arrival; ; {
		if known := u.pathsTo[p.function]; len(known) == 0 || known[len(known)-1] < first {
			u.pathsTo[p.function], u.paths = append(known, len(u.paths)), append(u.paths, p)
			for _, call := range u.out[p.function] {
				if u.isInComponent(call) {
					heap.Push(&next, step{path{len(u.paths) - 1, u.Calls[call].Callee, arrival.share}, u.weight(call)})
				}
			}
		}
		if len(next) == 0 {
			return
		}
		p = heap.Pop(&next).(step).path
	}
}

type step struct {
	path
	weight float64
}

// steps is a heap with the heaviest on top.
type steps []step

func (s steps) Len() int           { return len(s) }
func (s steps) Less(i, j int) bool { return s[i].weight > s[j].weight }
func (s steps) Swap(i, j int)      { s[i], s[j] = s[j], s[i] }
func (s *steps) Push(item any)     { *s = append(*s, item.(step)) }

func (s *steps) Pop() any {
	last := (*s)[len(*s)-1]
	*s = (*s)[:len(*s)-1]
	return last
}
