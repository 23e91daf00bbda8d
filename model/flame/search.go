package flame

import (
	"container/heap"

	"flamebook/model"
)

// Search returns up to most matching nodes that lie beneath no other match, widest first.
func (g *Graph) Search(matches func(model.FunctionID) bool, most int) []Node {
	var found []Node
	for frontier := (&widestNodes{g, []Node{Root}}); len(frontier.nodes) > 0 && len(found) < most; {
		n := frontier.nodes[0]
		heap.Pop(frontier)
		if n != Root && matches(g.boxes[n].function) {
			found = append(found, n)
			continue
		}
		for child, end := g.Children(n); child < end; child++ {
			frontier.nodes = append(frontier.nodes, child)
			heap.Fix(frontier, len(frontier.nodes)-1)
		}
	}
	return found
}

// widestNodes is a heap. Nodes go in and out through the slice, which saves boxing them.
type widestNodes struct {
	graph *Graph
	nodes []Node
}

func (w *widestNodes) Len() int      { return len(w.nodes) }
func (w *widestNodes) Swap(i, j int) { w.nodes[i], w.nodes[j] = w.nodes[j], w.nodes[i] }
func (w *widestNodes) Push(any)      {}

func (w *widestNodes) Pop() any {
	w.nodes = w.nodes[:len(w.nodes)-1]
	return nil
}

func (w *widestNodes) Less(i, j int) bool {
	a, b := &w.graph.boxes[w.nodes[i]], &w.graph.boxes[w.nodes[j]]
	return widerFirst(w.graph.collection, a.Weight, b.Weight, a.function, b.function) < 0
}
