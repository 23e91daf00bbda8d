package ui

import (
	"fyne.io/fyne/v2"

	"flamebook/model/query"
	"flamebook/model/view"
	"flamebook/ui/internal/widgets"
)

// findingsPanel says what is odd, what changed and when. A click shows a finding.
type findingsPanel struct {
	link
	list *widgets.Findings
}

func newFindingsPanel(l link) panel {
	list := widgets.NewFindings()
	list.OnTap = func(index int) {
		l.run(applyOnScreen(func(screen *query.Screen, s view.State) view.State { return screen.ShowFinding(s, index) }))
	}
	return findingsPanel{l, list}
}

func (p findingsPanel) object() fyne.CanvasObject { return p.list }

func (p findingsPanel) render(screen *query.Screen) {
	p.list.Set(screen.Findings, screen.State.Finding-1)
}

func (p findingsPanel) move(rows int) { p.run(stepFinding(rows)) }

func (p findingsPanel) count(screen *query.Screen) int {
	if screen.Findings == nil {
		return 0
	}
	return len(screen.Findings.Findings)
}

func stepFinding(by int) command {
	return applyOnScreen(func(screen *query.Screen, s view.State) view.State { return screen.StepFinding(s, by) })
}
