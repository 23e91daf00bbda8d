package callgraph

import "slices"

// A shape is a graph with its cycles found.
type shape struct {
	Graph
	// in and out list each function's calls, without those to itself.
	in, out [][]int
	// components are strongly connected: sets of functions that reach each other. Callers come before callees.
	components  [][]int
	componentOf []int
	// roots says where each component without a caller is entered. The first costs decide that for all.
	roots map[int]int
}

// shapeOf uses Kosaraju's two searches, with stacks of its own.
func shapeOf(g Graph) *shape {
	n := len(g.Frames)
	s := &shape{Graph: g, roots: map[int]int{}, in: make([][]int, n), out: make([][]int, n), componentOf: slices.Repeat([]int{-1}, n)}
	for i, c := range g.Calls {
		if c.Caller != c.Callee {
			s.out[c.Caller], s.in[c.Callee] = append(s.out[c.Caller], i), append(s.in[c.Callee], i)
		}
	}
	for _, first := range slices.Backward(s.postOrder()) {
		if s.componentOf[first] >= 0 {
			continue
		}
		s.componentOf[first] = len(s.components)
		component := []int{first}
		for i := 0; i < len(component); i++ {
			for _, call := range s.in[component[i]] {
				if caller := g.Calls[call].Caller; s.componentOf[caller] < 0 {
					s.componentOf[caller], component = len(s.components), append(component, caller)
				}
			}
		}
		s.components = append(s.components, component)
	}
	return s
}

func (s *shape) postOrder() (order []int) {
	seen, followed := make([]bool, len(s.Frames)), make([]int, len(s.Frames))
	for root := range s.Frames {
		if seen[root] {
			continue
		}
		seen[root] = true
		for open := []int{root}; len(open) > 0; {
			f := open[len(open)-1]
			if followed[f] == len(s.out[f]) {
				order, open = append(order, f), open[:len(open)-1]
				continue
			}
			callee := s.Calls[s.out[f][followed[f]]].Callee
			followed[f]++
			if !seen[callee] {
				seen[callee], open = true, append(open, callee)
			}
		}
	}
	return order
}

func (s *shape) isInComponent(call int) bool {
	return s.componentOf[s.Calls[call].Caller] == s.componentOf[s.Calls[call].Callee]
}
