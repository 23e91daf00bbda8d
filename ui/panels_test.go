package ui

import (
	"strings"
	"testing"

	"flamebook/model/view"
	"flamebook/testdata/kit"
)

func newFoldedTrial(t *testing.T, folded string) *trial {
	return newTrial(t, Launch{Paths: []string{kit.WriteFile(t, t.TempDir(), "p.folded", []byte(folded))}})
}

func TestTheCallTreeByKeyboard(t *testing.T) {
	tr := newFoldedTrial(t, "main;a;x 5\nmain;a 1\nmain;b;y 3\nidler 1\n").letters("p")
	for _, step := range [][2]string{
		{"", "main 9, idler 1"},
		{"JL", "[main] 9, a 6, b 3, idler 1"},
		{"LLL", "main 9, a 6, [x] 5, b 3, idler 1"},
		{"J", "main 9, a 6, x 5, [b] 3, idler 1"},
		{"KH", "main 9, [a] 6, b 3, idler 1"},
		{"H", "[main] 9, idler 1"},
		{"jlj", "main 9, a 6, b 3, [y] 3, idler 1"}, // a selection in the flamegraph unfolds its callers
	} {
		tree := tr.letters(step[0]).screen().CallTree
		var rows []string
		for row := range tree.Rows {
			name := tree.Cell(row, 3).Text
			if row == tree.Selected {
				name = "[" + name + "]"
			}
			rows = append(rows, name+" "+tree.Cell(row, 1).Text)
		}
		kit.Equal(t, "after "+step[0], strings.Join(rows, ", "), step[1])
	}
}

func TestFunctionsAndDetailsByKeyboard(t *testing.T) {
	tr := newFoldedTrial(t, "main;a;x 5\nmain;a 2\nmain;b 3\n").letters("JJ")
	kit.Equal(t, "the second by self", selectedName(tr.state()), "b")
	kit.Equal(t, "its share", tr.screen().Functions.Cell(1, 2).Text, "30.0 %")
	kit.Equal(t, "the panel", tr.letters("pp").state().Panel, view.DetailsPanel)
	kit.Equal(t, "its caller", selectedName(tr.letters("JJJJJL").state()), "main")
}

func TestAFramesMenuActsOnItsFunctionAndNotItsNamesakes(t *testing.T) {
	const recording = `{"startTime": 0, "endTime": 3, "samples": [2, 2, 3], "timeDeltas": [0, 1, 1], "nodes": [
		{"id": 1, "callFrame": {"functionName": "(root)"}, "children": [2, 3]},
		{"id": 2, "callFrame": {"functionName": "run$", "url": "a.js", "lineNumber": 1, "columnNumber": 1}},
		{"id": 3, "callFrame": {"functionName": "run$", "url": "b.js", "lineNumber": 1, "columnNumber": 1}}]}`
	path := kit.WriteFile(t, t.TempDir(), "p.cpuprofile", []byte(recording))
	for title, want := range map[string]int64{"Hide Its Stacks": 1, "Hide This Frame": 1, "Sandwich": 2, "Show from This Frame": 2} {
		tr := newTrial(t, Launch{Paths: []string{path}})
		setMeasure("samples")(tr.ws)
		tr.settle().letters("j").choose(frameActions, title)
		kit.Equal(t, title, tr.screen().Scene.Boxes[0].Total, want)
	}
}

func TestTheBreadcrumbLeadsBackOut(t *testing.T) {
	tr := newFoldedTrial(t, "main;outer;inner 5\nmain;other 5\n")
	zoomTo(view.Path{Functions: []view.Function{{Name: "main"}, {Name: "outer"}, {Name: "inner"}}})(tr.ws)
	for _, want := range []int{2, 1, 0} {
		tr.settle().Canvas().Capture()
		for x := range int(tr.flame.graph.Size().Width) {
			if zoom, found := tr.flame.graph.CrumbAt(float64(x), 5); found && len(zoom.Functions) == want {
				tr.click(tr.flame.graph, float32(x), 5)
				break
			}
		}
		kit.Equal(t, "the zoom", len(tr.state().Zoom.Functions), want)
	}
}
