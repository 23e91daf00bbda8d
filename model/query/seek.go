package query

import (
	"cmp"
	"slices"
	"strings"

	"flamebook/model"
	"flamebook/model/flame"
	"flamebook/model/grid"
	"flamebook/model/paint"
	"flamebook/model/view"
)

// Seek is a transition that takes a search to work out.
type Seek uint8

// What can be sought.
const (
	Stay Seek = iota
	NextMatch
	PreviousMatch
	// MostUnusual steps to the oddest row, and selects its first cause.
	MostUnusual
	// FirstView picks what a collection opens on: one kind, and the latest moment of a series of levels.
	FirstView
)

// mostMatches bounds the boxes that a search walks through.
const mostMatches = 500

// askMostUnusual waits for the scores, since there is no row to step to without them. If a newer
// request ends the wait, their work goes on in the background.
func (e *Engine) askMostUnusual(a *Answer) (*Answer, error) {
	e.background.available(a.ctx, a.outliers, 0)
	oddities, err := a.Outliers()
	if err != nil {
		return nil, err
	}
	c, state := a.Lens.Collection, a.State
	state.Unusual, state.Sort = true, "-"+grid.UnusualColumn
	if len(oddities) > 0 {
		oddest := oddities[0]
		state.Mode, state.Panel = view.Step, view.DetailsPanel
		state = state.Show(oddest.Row.Key, 0).Select(view.Path{})
		if oddest.Outlier() && len(oddest.Because) > 0 {
			state = state.Select(view.Anywhere(view.FunctionOf(c, oddest.Because[0].Function)))
		}
	}
	return e.Ask(a.ctx, c, state)
}

// revealing returns the state in which a box is selected and in view.
func revealing(subject paint.Subject, path view.Path, port paint.Viewport) view.State {
	graph := subject.Below.Graph
	if path.Callers {
		graph = subject.Above.Graph
	}
	subject.State = subject.State.Select(path)
	if subject.State.Magnified == (view.Part{}) || paint.Lay(subject, port).Selected == nil {
		subject.State.Magnified = view.Part{}
		subject.State = zoomedFor(subject.State, graph, path, port.Width)
	}
	subject.State.Scroll = paint.Lay(subject, port).Revealing(path)
	return subject.State
}

// sought returns the box that a search leads to, the widest of a function that was chosen by name, or the selected one under a new name.
func sought(subject paint.Subject, seek Seek) (path view.Path, found bool) {
	var paths []view.Path
	switch selected := subject.State.Selected; {
	case (seek == NextMatch || seek == PreviousMatch) && subject.Found != nil:
		paths = search(subject, func(id model.FunctionID) bool { return subject.Found[id] }, mostMatches)
		at := slices.IndexFunc(paths, func(p view.Path) bool {
			return p.Contains(selected) && selected.Contains(p) && len(selected.Functions) > 0
		})
		if seek == PreviousMatch {
			at = max(at, 0) + len(paths) - 2
		}
		if len(paths) > 0 {
			return paths[(at+1)%len(paths)], true
		}
	case selected.Anywhere:
		paths = search(subject, func(id model.FunctionID) bool { return id == subject.Chosen }, 1)
		if len(paths) > 0 {
			return paths[0], true
		}
	case len(selected.Functions) > 0 && !selected.Callers:
		return renamed(subject.Below.Graph, selected)
	}
	return view.Path{}, false
}

// renamed finds a box of a heap again after its frames gained or lost their properties. Of several it takes the widest.
func renamed(graph *flame.Graph, path view.Path) (found view.Path, ok bool) {
	c, nodes := graph.Collection(), graph.Follow(path)
	if len(nodes) > len(path.Functions) || !hasSnapshots(c) {
		return view.Path{}, false
	}
	nodes = nodes[:1]
	for _, function := range path.Functions {
		var children []flame.Node
		for _, node := range nodes {
			for child, end := graph.Children(node); child < end; child++ {
				if isSameClass(c.Name(graph.Function(child)), function.Name) {
					children = append(children, child)
				}
			}
		}
		nodes = children
	}
	if len(nodes) == 0 {
		return view.Path{}, false
	}
	return graph.Path(slices.MaxFunc(nodes, func(a, b flame.Node) int { return cmp.Compare(graph.Figures(a).Weight, graph.Figures(b).Weight) })), true
}

// isSameClass is true of "Array" and ".items: Array", and false of two properties.
func isSameClass(a, b string) bool {
	return a == b || strings.HasSuffix(a, ": "+b) || strings.HasSuffix(b, ": "+a)
}

func search(subject paint.Subject, matches func(model.FunctionID) bool, most int) (paths []view.Path) {
	for i, graph := range []*flame.Graph{subject.Below.Graph, subject.Above.Graph} {
		// The tree tells quickly what the graph would have to grow whole to find out.
		if graph == nil || len(paths) >= most || graph.Matching(matches).Weight == 0 {
			continue
		}
		for _, node := range graph.Search(matches, most-len(paths)) {
			path := graph.Path(node)
			path.Callers = i == 1
			paths = append(paths, path)
		}
	}
	return paths
}

// zoomedFor changes the zoom only if the box would be outside it, or too narrow to notice.
func zoomedFor(state view.State, graph *flame.Graph, path view.Path, width float64) view.State {
	const noticeable, comfortable = 6, 60
	nodes := graph.Follow(path)
	widthUnder := func(depth int) float64 {
		return width * graph.Figures(nodes[len(nodes)-1]).Weight / graph.Figures(nodes[depth]).Weight
	}
	depth := 0
	switch {
	case len(state.Zoom.Functions) > 0 && path.Contains(state.Zoom):
		return state
	case state.Zoom.Contains(path):
		depth = len(state.Zoom.Functions)
	}
	if widthUnder(depth) < noticeable {
		for depth < len(nodes)-1 && widthUnder(depth) < comfortable {
			depth++
		}
	}
	state.Zoom = path.Prefix(depth)
	return state
}
