package ui

import (
	"fmt"

	"fyne.io/fyne/v2"

	"flamebook/model/query"
	"flamebook/model/view"
	"flamebook/ui/internal/widgets"
)

// treePanel is the call tree as a table. It shares its selection with the flamegraph.
type treePanel struct {
	link
	table *widgets.Table
	tree  *query.CallTree
}

func newTreePanel(l link) panel {
	p := &treePanel{link: l, table: widgets.NewPanel(l.tip)}
	p.table.OnTap = func(row, _ int) { p.selectRow(row) }
	p.table.OnFold = func(row int) { p.setUnfolded(row, !p.tree.Rows[row].Unfolded) }
	p.table.OnMenu = func(row, _ int, at fyne.Position) {
		if row != widgets.HeadingRow {
			p.selectRow(row)
			p.popUp(at, frameActions)
		}
	}
	return p
}

func (p *treePanel) object() fyne.CanvasObject { return p.table }

func (p *treePanel) render(screen *query.Screen) {
	tree := screen.CallTree
	p.tree = tree
	if tree == nil {
		p.table.Set(widgets.Content{})
		return
	}
	p.table.Set(widgets.Content{
		Headings: screen.Terms.Retitle(tree.Headings), Rows: len(tree.Rows), Cell: tree.Cell, Current: tree.Selected, Active: true,
		Follow: fmt.Sprint(screen.State.Selected), Branch: func(row int) query.TreeRow { return tree.Rows[row] },
	})
}

func (p *treePanel) selectRow(row int) {
	if p.tree != nil && row >= 0 && row < len(p.tree.Rows) {
		path := p.tree.Path(row)
		p.run(func(ws *workspace) {
			state := ws.state().SelectInTree(path)
			if screen := ws.screen(); screen.Scene != nil && screen.Chart == nil {
				state.Scroll = screen.Scene.Revealing(path)
			}
			ws.canvas.Unfocus()
			ws.doc.Commit(state, "select")
		})
	}
}

func (p *treePanel) setUnfolded(row int, unfolded bool) {
	path := p.tree.Path(row)
	p.run(editWithoutHistory(func(s *view.State) {
		if unfolded {
			*s = s.Unfold(path)
		} else {
			*s = s.Fold(path)
		}
	}))
}

func (p *treePanel) move(rows int) {
	if p.tree != nil {
		p.selectRow(max(0, p.tree.Selected+rows))
	}
}

// enter unfolds the selected row, and goes to its first child.
func (p *treePanel) enter() {
	if p.tree == nil || p.tree.Selected < 0 {
		p.move(1)
		return
	}
	switch row := p.tree.Rows[p.tree.Selected]; {
	case row.HasChildren && row.Unfolded:
		p.move(1)
	case row.HasChildren:
		p.setUnfolded(p.tree.Selected, true)
	}
}

// leave folds the selected row, or else its parent.
func (p *treePanel) leave() {
	if p.tree == nil || p.tree.Selected < 0 {
		return
	}
	path := p.tree.Path(p.tree.Selected)
	if row := p.tree.Rows[p.tree.Selected]; (!row.Unfolded || !row.HasChildren) && row.Depth > 0 {
		path = path.Prefix(row.Depth)
	}
	p.run(editWithoutHistory(func(s *view.State) { *s = s.Fold(path) }))
}
