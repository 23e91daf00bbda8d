package ui

import (
	"fmt"
	"slices"
	"testing"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/test"

	"flamebook/model"
	"flamebook/model/query"
	"flamebook/model/view"
	"flamebook/testdata/kit"
	"flamebook/ui/internal/document"
)

func TestNoKeyHasTwoActions(t *testing.T) {
	expectOneActionToAKey(t, platformOf("linux"))
	expectOneActionToAKey(t, platformOf("darwin"))
}

func expectOneActionToAKey(t *testing.T, on platform) {
	owners := map[string]string{}
	for _, menu := range mainMenus(on) {
		for _, a := range menu.actions {
			var bindings []string
			for _, key := range a.keys {
				bindings = append(bindings, "key "+string(key))
			}
			for _, letter := range a.letters {
				bindings = append(bindings, "letter "+string(letter))
			}
			if a.shortcut != nil {
				bindings = append(bindings, a.shortcut.ShortcutName())
			}
			for _, binding := range bindings {
				if owner, taken := owners[binding]; taken {
					t.Errorf("%s runs both %s and %s", binding, owner, a.title)
				}
				owners[binding] = a.title
			}
		}
	}
	kit.Equal(t, "the action of m", owners["letter m"], "Merge or Step")
}

func TestEveryPanelOpensFromItsMenuItemAndItsTab(t *testing.T) {
	tr := newShopTrial(t)
	expectOnly := func(open int) {
		t.Helper()
		for i, tab := range tr.flame.sidebar.tabs {
			kit.Equal(t, fmt.Sprintf("panel %d while %d is open", i, open), tab.panel.object().Visible(), i == open)
		}
	}
	for i, spec := range panelSpecs() {
		tr.choose(fixedList(panelActions()), "No Panel")
		kit.Equal(t, "the sidebar", tr.flame.sidebar.content.Visible(), false)
		tr.choose(fixedList(panelActions()), spec.title+" Panel")
		kit.Equal(t, "the sidebar", tr.flame.sidebar.content.Visible(), true)
		expectOnly(i)
	}
	for i, tab := range tr.flame.sidebar.tabs {
		test.Tap(tab.button)
		tr.settle()
		expectOnly(i)
	}
}

func TestTheMenuBarTicksWatchWhileItRuns(t *testing.T) {
	folder := t.TempDir()
	kit.WriteFile(t, folder, "a.folded", []byte("main 1\n"))
	tr := newTrial(t, Launch{Paths: []string{folder}})
	watchItem := func() *fyne.MenuItem {
		items := tr.MainMenu().Items[0].Items
		return items[slices.IndexFunc(items, func(item *fyne.MenuItem) bool { return item.Label == "Watch" })]
	}
	watchItem().Action()
	kit.Equal(t, "the tick while watching", watchItem().Checked, true)
	test.Tap(tr.status.cancel)
	tr.settle()
	kit.Equal(t, "the tick after Cancel", watchItem().Checked, false)
}

func TestASearchThatIsAFrameFilterBecomesOne(t *testing.T) {
	tr := newShopTrial(t)
	find := tr.flame.toolbar.find
	tr.letters("/").enter("HF: /(/")
	kit.Equal(t, "filters after a bad pattern", tr.state().Filters, nil)
	kit.Equal(t, "the field after a bad pattern", find.Text, "HF: /(/")
	tr.enter("HF: runtime")
	kit.Equal(t, "filters", tr.state().Filters, []view.Filter{{Kind: view.HideFrame, Pattern: "runtime"}})
	kit.Equal(t, "the field", find.Text, "")
}

func TestNothingInTheStatusBarResizesTheFlamegraph(t *testing.T) {
	tr := newShopTrial(t)
	size, minSize := tr.flame.graph.Size(), tr.status.content.MinSize()
	noticed := *tr.screen()
	noticed.Notices = []string{"a notice\nof two lines"}
	for name, c := range map[string]struct {
		status     document.Status
		screen     *query.Screen
		collection *model.Collection
	}{
		"progress": {document.Status{Progress: "Working…"}, tr.screen(), tr.doc.Collection()},
		"message":  {document.Status{Message: query.Cell{Text: "a message\nof two lines"}}, tr.screen(), tr.doc.Collection()},
		"notice":   {document.Status{}, &noticed, tr.doc.Collection()},
		"problems": {document.Status{}, tr.screen(), &model.Collection{Cancelled: true, Skipped: make([]model.Problem, 3)}},
	} {
		tr.status.render(c.status, c.screen, c.collection)
		tr.Content().Refresh() // the real driver lays out anew at its next frame
		kit.Equal(t, "the bar with "+name, tr.status.content.MinSize(), minSize)
		kit.Equal(t, "the flamegraph with "+name, tr.flame.graph.Size(), size)
		kit.Equal(t, "a request after "+name, tr.doc.Pending(), false)
	}
}
