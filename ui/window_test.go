package ui

import (
	"image"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/driver/desktop"
	"fyne.io/fyne/v2/test"
	"fyne.io/fyne/v2/widget"

	"flamebook/assets"
	"flamebook/importers"
	"flamebook/model/paint"
	"flamebook/model/view"
	"flamebook/testdata/kit"
	"flamebook/testdata/load"
	"flamebook/ui/internal/widgets"
)

// trial is a window under Fyne's test driver, whose UI goroutine is the test's.
type trial struct {
	*window
	*workspace
	t     *testing.T
	queue chan func()
	// answer is what the next file dialog gives.
	answer string
}

func (tr *trial) File(string) (string, error)           { return tr.answer, nil }
func (tr *trial) Folder() (string, error)               { return tr.answer, nil }
func (tr *trial) Output(string, string) (string, error) { return tr.answer, nil }

func newTrial(t *testing.T, launch Launch) *trial {
	tr := &trial{t: t, queue: make(chan func(), 1000)}
	launch.Options = importers.DefaultOptions()
	post := func(f func()) { tr.queue <- f }
	tr.window = newWindow(host{app: test.NewTempApp(t), pickers: tr, shelf: view.Shelf(t.TempDir()), recordings: filepath.Join(t.TempDir(), "recordings"), post: post}, launch)
	tr.workspace = tr.ws
	t.Cleanup(func() { kit.Must(t, tr.doc.Shutdown()) })
	return tr.settle()
}

// newShopTrial has a small fleet open, and the panel of functions in place of its findings.
func newShopTrial(t *testing.T) *trial {
	tr := newTrial(t, Launch{})
	tr.doc.OpenBytes(assets.DemoName, kit.ReadFile(t, kit.Fixture(load.ShopFile)))
	editWithoutHistory(func(s *view.State) { s.Panel = view.FunctionsPanel })(tr.settle().workspace)
	return tr.settle()
}

// settle runs the UI goroutine until nothing is left to wait for.
func (tr *trial) settle() *trial {
	return tr.until(func() bool {
		analyzing := tr.screen() != nil && tr.screen().Pending != ""
		return !tr.doc.Pending() && !tr.doc.Busy() && !tr.dialogs.picking && !analyzing
	})
}

func (tr *trial) until(done func() bool) *trial {
	for !done() {
		select {
		case run := <-tr.queue:
			run()
		case <-time.After(time.Minute):
			tr.t.Fatal("the window never came to rest")
		}
	}
	return tr
}

func (tr *trial) letters(text string) *trial {
	for _, r := range text {
		tr.menuBar.TypedRune(r)
		tr.settle()
	}
	return tr
}

func (tr *trial) key(name fyne.KeyName) *trial {
	tr.menuBar.TypedKey(&fyne.KeyEvent{Name: name})
	return tr.settle()
}

func (tr *trial) choose(menu actionList, title string) {
	tr.t.Helper()
	items := menuItems(tr.ws, menu(tr.ws))
	at := slices.IndexFunc(items, func(item *fyne.MenuItem) bool { return item.Label == title })
	if at < 0 {
		tr.t.Fatalf("the menu has no %q", title)
	}
	items[at].Action()
	tr.settle()
}

func (tr *trial) click(target desktop.Mouseable, x, y float32) {
	target.MouseDown(&desktop.MouseEvent{PointEvent: fyne.PointEvent{Position: fyne.NewPos(x, y)}, Button: desktop.MouseButtonPrimary})
	tr.settle()
}

func (tr *trial) expect(title string) {
	tr.t.Helper()
	kit.Equal(tr.t, "title", strings.TrimSuffix(tr.Title(), " · "+programName), title)
}

// bandOf returns the band of a type.
func bandOf[T band](tr *trial) T {
	at := slices.IndexFunc(tr.flame.bands, func(b band) bool { _, is := b.(T); return is })
	return tr.flame.bands[at].(T)
}

// dialogText returns what the open dialog says.
func (tr *trial) dialogText() (text string) {
	if top := tr.Canvas().Overlays().Top(); top != nil {
		for _, object := range test.LaidOutObjects(top) {
			if label, is := object.(*widget.Label); is {
				text += label.Text + "\n"
			}
		}
	}
	return text
}

func TestAHeldKeyBuildsNoBacklog(t *testing.T) {
	tr := newShopTrial(t)
	for range 3*32 + 5 {
		tr.menuBar.TypedKey(&fyne.KeyEvent{Name: fyne.KeyRight})
	}
	for shown := tr.screen(); tr.doc.Pending(); {
		run := <-tr.queue
		run()
		if tr.doc.Pending() && tr.screen() != shown {
			t.Fatalf("a stale screen was shown: %s", tr.Title())
		}
	}
	tr.expect("cpu/v1/host-5.pb.gz · 5 of 16")
}

func TestTheLastValidFilterStaysInForce(t *testing.T) {
	tr := newShopTrial(t)
	test.Type(tr.grid.filter.Field, "dir2=v1")
	tr.until(func() bool { return tr.screen().State.Where != "" })
	test.Type(tr.grid.filter.Field, " cup>1s")
	tr.grid.filter.TypedKey(&fyne.KeyEvent{Name: fyne.KeyReturn})
	tr.settle().expect("demo · merged 8 of 32")
	kit.Equal(t, "the fault is shown", tr.grid.filter.fault.Visible(), true)
	tr.doc.Back()
	tr.settle().expect("demo · merged 16 of 32")
	kit.Equal(t, "the field follows", tr.grid.filter.Text, "")
}

func TestTheGridByMouse(t *testing.T) {
	tr := newShopTrial(t)
	const row = 21
	tr.choose(kindActions, "All 32")
	grid := tr.grid.table
	tr.click(grid, 60, 3.5*row)
	tr.expect("cpu/v1/host-3.pb.gz · 3 of 32")
	tr.click(grid, 12, 1.5*row)
	tr.expect("cpu/v1/host-3.pb.gz · 2 of 31")
	tr.click(grid, 60, grid.Size().Height-5)
	tr.expect("cpu/v1/host-3.pb.gz · 2 of 31") // the totals row is inert
	tr.click(grid, 60, 10)
	tr.click(grid, 60, 10)
	tr.expect("cpu/v1/host-3.pb.gz · 30 of 31")

	g := tr.screen().Grid
	tr.choose(cellActions(g.Rows[0], g.Column("dir2")), "Filter: version!=v2")
	tr.expect("cpu/v1/host-3.pb.gz · 14 of 15")
	tr.choose(groupActions, "dir1")
	tr.letters("m").expect("demo · merged 15 of 32")
	kit.Equal(t, "groups", tr.screen().Count, "15 of 32 in 2 groups")
}

func TestFramesByKeyboardAndMenu(t *testing.T) {
	tr := newShopTrial(t).letters("jjj")
	tr.choose(frameActions, "Copy Stack")
	kit.Equal(t, "the stack", tr.app.Clipboard().Content(), "main.(*shop).serve\nmain.(*shop).handle\nmain.(*shop).search")
	kit.Equal(t, "zoom", len(tr.key(fyne.KeyReturn).state().Zoom.Functions), 3)
	kit.Equal(t, "zoom", len(tr.key(fyne.KeyEscape).state().Zoom.Functions), 2)
	tr.choose(frameActions, "Pin Its Share as Column")
	kit.Equal(t, "the last column", tr.screen().Grid.Headings[len(tr.screen().Grid.Headings)-1].Name, "share:main.(*shop).search")
	tr.choose(frameActions, "Hide Its Stacks")
	kit.Equal(t, "chips", tr.flame.toolbar.chips.titles, []string{"Hide stack: main.(*shop).search"})
	test.Tap(tr.flame.toolbar.chips.row.Objects[0].(*widgets.Button))
	kit.Equal(t, "filters", tr.settle().state().Filters, nil)
	kit.Equal(t, "measure", tr.letters("[").state().Measure, "samples")
}

func TestADialogTakesTheKeysUntilEsc(t *testing.T) {
	tr := newShopTrial(t).letters("?")
	if text := tr.dialogText(); !strings.Contains(text, "Right, Down") || !strings.Contains(text, "Alt+Left") {
		t.Errorf("the keys are: %s", text)
	}
	tr.key(fyne.KeyRight).expect("demo · merged 16 of 32")
	tr.key(fyne.KeyEscape).key(fyne.KeyRight).expect("cpu/v1/host-1.pb.gz · 1 of 16")
}

func TestProblemsAreListed(t *testing.T) {
	folder := t.TempDir()
	tr := newTrial(t, Launch{Paths: []string{kit.WriteFile(t, folder, "cut.gz", []byte("\x1f\x8b"))}})
	if text := tr.dialogText(); !strings.Contains(text, "cut.gz: cut short") || tr.split.Visible() {
		t.Errorf("with nothing readable it says: %s", text)
	}
	kit.WriteFile(t, folder, "good", []byte("main 1"))
	tr.key(fyne.KeyEscape).open(folder)
	kit.Equal(t, "the status bar", tr.settle().status.skipped.Text, "1 file skipped: details")

	tr.answer = filepath.Join(folder, "good", "out.png")
	exportShown(nil, false)(tr.ws)
	tr.settle()
	if text := tr.dialogText(); !strings.Contains(text, "The export failed") {
		t.Errorf("a failed export says: %s", text)
	}
}

func TestTheFlamegraphIsPaintedInBothThemes(t *testing.T) {
	tr := newTrial(t, Launch{Paths: []string{kit.WriteFile(t, t.TempDir(), "p", []byte("main.f 1"))}})
	for title, palette := range map[string]*paint.Palette{"Light": paint.Light, "Dark": paint.Dark} {
		tr.choose(themeActions, title)
		at := tr.app.Driver().AbsolutePositionForObject(tr.flame.graph)
		point := image.Pt(int(at.X)+400, int(at.Y)+paint.RowHeight*3/2)
		r, g, b, _ := tr.Canvas().Capture().At(point.X, point.Y).RGBA()
		want := palette.Frame(tr.doc.Collection().Function(tr.doc.Collection().FunctionNamed("main.f", "")))
		kit.Equal(t, title, []uint8{uint8(r), uint8(g), uint8(b)}, []uint8{want.R, want.G, want.B})
	}
}
