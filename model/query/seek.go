package query

import (
	"slices"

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
)

// mostMatches bounds the boxes that a search walks through.
const mostMatches = 500

func (a *Answer) seekUnusual() (view.State, error) {
	state := a.State
	state.Unusual, state.Sort = true, "-"+grid.UnusualColumn
	oddities, err := a.Unpivoted().Outliers()
	if err != nil || len(oddities) == 0 {
		return state, err
	}
	state.Mode, state.Panel = view.Step, view.DetailsPanel
	state = state.Show(oddities[0].Row.Key, 0).Select(view.Path{})
	if oddities[0].Outlier() && len(oddities[0].Because) > 0 {
		state = state.Select(view.Anywhere(view.FunctionOf(a.Lens.Collection, oddities[0].Because[0].Function)))
	}
	return state, nil
}

// seekScene lays out the flamegraph, once the box that is sought is selected and in view.
func (a *Answer) seekScene(seek Seek, port paint.Viewport) (*paint.Scene, error) {
	subject, err := a.subject()
	if err != nil {
		return nil, err
	}
	path, found := a.sought(subject, seek)
	if !found {
		return paint.Lay(subject, port), nil
	}
	graph := subject.Below.Graph
	if path.Callers {
		graph = subject.Above.Graph
	}
	a.State = zoomedFor(a.State, graph, path, port.Width).Select(path)
	subject.State, subject.Chosen = a.State, a.chosen()
	a.State.Scroll = paint.Lay(subject, port).Revealing(path)
	subject.State = a.State
	return paint.Lay(subject, port), nil
}

func (a *Answer) sought(subject paint.Subject, seek Seek) (path view.Path, found bool) {
	var paths []view.Path
	switch selected := a.State.Selected; {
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
		if paths = search(subject, func(id model.FunctionID) bool { return id == subject.Chosen }, 1); len(paths) > 0 {
			return paths[0], true
		}
	}
	return view.Path{}, false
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
