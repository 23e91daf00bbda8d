package ui

import (
	"runtime"
	"testing"
	"time"
	"weak"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/test"

	"flamebook/model/view"
)

func TestNothingHoldsOnToAClosedCollection(t *testing.T) {
	tr := newShopTrial(t)
	entry := weak.Make(tr.doc.Collection().Entries[0])
	tr.key(fyne.KeyRight).Canvas().Capture()
	for _, spec := range panelSpecs() {
		openPanel(spec.id)(tr.ws)
		tr.settle().Canvas().Capture()
	}
	edit(func(s *view.State) { s.Mode = view.Merge })(tr.ws)
	test.Tap(tr.settle().grid.group)
	tr.Canvas().Capture()
	tr.Canvas().Overlays().Top().Hide()
	promptAnything(tr.ws)
	test.Type(tr.Canvas().Focused(), "main")
	tr.Canvas().Capture()
	tr.Canvas().Focused().TypedKey(&fyne.KeyEvent{Name: fyne.KeyReturn})
	tr.settle()

	closeDocument(tr.ws)
	for patience := 100; entry.Value() != nil; patience-- {
		if patience == 0 {
			t.Fatal("its entries are still in memory")
		}
		time.Sleep(50 * time.Millisecond) // for cancelled work to end
		for len(tr.queue) > 0 {
			(<-tr.queue)()
		}
		runtime.GC()
	}
	runtime.KeepAlive(tr)
}
