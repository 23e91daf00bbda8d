package ui

import (
	"testing"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/driver/desktop"

	"flamebook/model/view"
	"flamebook/testdata/kit"
	"flamebook/ui/internal/widgets"
)

func TestTheDemoOpensOnItsFindingsAndOneKeyShowsEach(t *testing.T) {
	tr := newTrial(t, Launch{Demo: true})
	opened := tr.state()
	kit.Equal(t, "the panel", opened.Panel, view.FindingsPanel)
	kit.Equal(t, "its tab", tr.flame.sidebar.tabs[0].button.Text, "Findings 5")
	for _, finding := range tr.screen().Findings.Findings {
		scene := tr.letters(".").screen().Scene
		if scene == nil || scene.Selected == nil {
			t.Fatalf("nothing is selected for: %s", finding.Text)
		}
		_, inView := scene.Area(scene.Selected)
		kit.Equal(t, "in view", inView, true)
		kit.Equal(t, "what is shown", tr.state().Measure+" "+scene.Describe(scene.Selected).Name, finding.Measure+" "+finding.Function)
	}
	for range tr.screen().Findings.Findings {
		tr.doc.Back()
		tr.settle()
	}
	kit.Equal(t, "the view after going back", tr.state(), opened)
}

func TestAClickShowsAFinding(t *testing.T) {
	tr := newTrial(t, Launch{Demo: true})
	tr.flame.sidebar.tabs[0].panel.(findingsPanel).list.Tapped(&fyne.PointEvent{Position: fyne.NewPos(20, 20)})
	kit.Equal(t, "the selection", selectedName(tr.settle().state()), tr.screen().Findings.Findings[0].Function)
}

func TestWithoutFindingsThePanelStaysOnFunctions(t *testing.T) {
	tr := newTrial(t, Launch{Paths: []string{kit.WriteFile(t, t.TempDir(), "one.folded", []byte("main;work 5\n"))}})
	kit.Equal(t, "the panel", tr.state().Panel, view.FunctionsPanel)
	if report := tr.screen().Findings; len(report.Findings) != 0 || len(report.Checked) == 0 {
		t.Errorf("the report is %+v", report)
	}
}

// dragOver drags between two places of a history's width, from 0 to 1.
func dragOver(history *widgets.History, from, until float32, modifier fyne.KeyModifier) {
	at := func(place float32) fyne.PointEvent {
		return fyne.PointEvent{Position: fyne.NewPos(place*history.Size().Width, 40)}
	}
	history.MouseDown(&desktop.MouseEvent{PointEvent: at(from), Modifier: modifier})
	history.Dragged(&fyne.DragEvent{PointEvent: at(until)})
	history.DragEnd()
}

// The demo has 8 rounds of 3 hosts. The axis begins after its labels, so the first 40 % hold three rounds.
func TestTwoStretchesOfTimeAreCompared(t *testing.T) {
	tr := newTrial(t, Launch{Demo: true}).letters("}}")
	kit.Equal(t, "the lines", tr.screen().History.Names, []string{"host-1", "host-2", "host-3"})
	kit.Equal(t, "the marks", len(tr.screen().History.Marks), 1)
	history := tr.flame.bands[1].(historyBand).History
	dragOver(history, 0, 0.4, 0)
	kit.Equal(t, "rows in the first stretch", len(tr.settle().screen().Grid.Working), 3*3)
	kit.Equal(t, "points in the chart", len(tr.screen().History.Lines[0].Points), 8)
	dragOver(history, 0, 0.4, fyne.KeyModifierShift)
	tr.settle()
	dragOver(history, 0.78, 1, 0)
	tr.settle().expect("demo · compared 6 with 9")
}
