package ui

import (
	"fmt"
	"image/color"
	"strings"
	"testing"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/test"

	"flamebook/model/paint"
	"flamebook/model/view"
	"flamebook/testdata/kit"
	"flamebook/ui/internal/widgets"
)

// enter replaces the text of the field that a prompt has focused, and submits it.
func (tr *trial) enter(text string) *trial {
	field := tr.Canvas().Focused().(*widgets.Field)
	field.SetText(text)
	field.TypedKey(&fyne.KeyEvent{Name: fyne.KeyReturn})
	return tr.settle()
}

// fillOf returns the most common colour across the middle of a function's boxes.
func (tr *trial) fillOf(name string) (fill color.RGBA) {
	tr.t.Helper()
	scene, origin := tr.screen().Scene, tr.app.Driver().AbsolutePositionForObject(tr.flame.graph)
	picture, counts := tr.Canvas().Capture(), map[color.RGBA]int{}
	for y := paint.RowHeight / 2; y < 8*paint.RowHeight; y += paint.RowHeight {
		for x := range int(scene.Width) {
			if box := scene.At(float64(x), float64(y)); box != nil && scene.Describe(box).Name == name {
				c := color.RGBAModel.Convert(picture.At(int(origin.X)+x, int(origin.Y)+y)).(color.RGBA)
				counts[c]++
				if counts[c] > counts[fill] {
					fill = c
				}
			}
		}
	}
	if len(counts) == 0 {
		tr.t.Fatalf("%s is not on screen", name)
	}
	return fill
}

func TestOneClickFindsTheOddHostAndItsCause(t *testing.T) {
	tr := newShopTrial(t)
	test.Tap(tr.grid.unusual)
	tr.settle()
	if title := tr.Title(); !strings.Contains(title, "host-5.pb.gz · 1 of 16") {
		t.Errorf("the window shows %s", title)
	}
	cause, _ := tr.state().Selected.Last()
	kit.Equal(t, "the selected frame", cause.Name, "main.verifyPassword")
	test.Tap(tr.grid.unusual)
	kit.Equal(t, "the first row afterwards", tr.settle().screen().Grid.Rows[0].Label, "cpu/v1/host-1.pb.gz")
}

func TestOneClickColoursTheRegressionAndNotTheNoise(t *testing.T) {
	tr := newShopTrial(t)
	test.Tap(tr.flame.toolbar.compare)
	kit.Equal(t, "the baseline", tr.settle().state().Baseline.Where, "dir2=v1")
	warmth := func(c color.RGBA) int { return int(c.R) - int(c.B) }
	if grown, same := tr.fillOf("main.(*shop).rankResults"), tr.fillOf("main.render"); warmth(grown) < 100 || max(warmth(same), -warmth(same)) > 15 {
		t.Errorf("the regression is %v and an unchanged frame %v", grown, same)
	}
}

func TestATimeWindowIsDraggedAndStaysWhileStepping(t *testing.T) {
	// For ten seconds, thread 1 has a sample in each and thread 2 in every other.
	var text strings.Builder
	for second := range 11 {
		for tid := 1; tid <= 2-second%2; tid++ {
			fmt.Fprintf(&text, "app 1/%d %d.000000: 1 cycles:\n\t1 work (/app)\n\n", tid, 100+second)
		}
	}
	tr := newTrial(t, Launch{Paths: []string{kit.WriteFile(t, t.TempDir(), "perf.txt", []byte(text.String()))}})
	drag := func(from, to float64) { tr.drag(tr.grid.table, tr.onTrack(0, from), tr.onTrack(0, to)) }
	shown := func() int64 { return tr.screen().Scene.Boxes[0].Total }
	sum := func(bins []float64) (total float64) {
		for _, bin := range bins {
			total += bin
		}
		return total
	}
	drag(4.5, 1.5)
	kit.Equal(t, "the window", []string{tr.state().From, tr.state().Until}, []string{"1.5s", "4.5s"})
	kit.Equal(t, "seconds 2 to 4", shown(), 3+2)
	drag(3, 4)
	kit.Equal(t, "moved to seconds 3 to 5", shown(), 3+1)
	drag(5.5, 8.5)
	kit.Equal(t, "widened to seconds 3 to 8", shown(), 6+3)

	tr.click(bandOf[stripBand](tr), 150, 10)
	tr.expect("app 2 · 2 of 2")
	kit.Equal(t, "thread 2 in that window", shown(), 3)
	kit.Equal(t, "the activity of both, and of thread 2", []float64{sum(tr.screen().Timeline.Bins), sum(tr.screen().Timeline.Shown)}, []float64{11 + 6, 6})
}

func TestAPromptStaysOpenUntilItsTextIsValid(t *testing.T) {
	tr := newShopTrial(t)
	for _, c := range []struct {
		open        command
		bad, good   string
		tookTheText func(view.State) bool
	}{
		{promptFrameFilter, "HF: /(/", "HF: runtime", func(s view.State) bool { return len(s.Filters) == 1 }},
		{promptPin, "/(/", "render", func(s view.State) bool { return len(s.Pins) == 1 }},
		{promptExtract, `host-\d`, `host-(?P<n>\d)`, func(s view.State) bool { return s.Extract != "" }},
		{promptTimeWindow, "soon", "1s", func(s view.State) bool { return s.From == "1s" }},
		{promptBaseline, "dri2=v1", "n=5", func(s view.State) bool { return s.Baseline.Where == "n=5" }},
	} {
		c.open(tr.ws)
		tr.enter(c.bad)
		if len(tr.dialogs.shown) != 1 || c.tookTheText(tr.state()) {
			t.Fatalf("%s was taken", c.bad)
		}
		tr.enter(c.good)
		if len(tr.dialogs.shown) != 0 || !c.tookTheText(tr.screen().State) {
			t.Fatalf("%s was not taken: %s", c.good, tr.dialogText())
		}
	}
}

func TestTheKindSwitch(t *testing.T) {
	tr := newShopTrial(t)
	var titles []string
	for _, object := range tr.grid.kinds.content.Objects {
		titles = append(titles, object.(*widgets.Button).Text)
	}
	kit.Equal(t, "the buttons", titles, []string{"CPU 16", "Heap 16", "All 32"})
	test.Tap(tr.grid.kinds.content.Objects[1].(*widgets.Button))
	kit.Equal(t, "the heap's measure", tr.settle().state().Measure, "inuse_space")
	tr.key(fyne.KeyEnd).expect("heap/v2/host-8.pb.gz · 16 of 16")
	tr.letters("m}").expect("demo · merged 32 of 32")
	tr.doc.ResetView()
	kit.Equal(t, "the kind after a reset", tr.settle().state().Kind, "cpu")
}
