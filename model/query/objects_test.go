package query_test

import (
	"slices"
	"strings"
	"testing"

	"flamebook/importers"
	"flamebook/model/query"
	"flamebook/model/view"
	"flamebook/testdata/kit"
)

// heapPanel is the Details panel over some heap snapshots.
type heapPanel struct {
	t       *testing.T
	engine  query.Engine
	request query.Request
}

func newHeapPanel(t *testing.T, fixtures []string, classes ...string) *heapPanel {
	p := &heapPanel{t: t}
	loader := importers.NewLoader(importers.DefaultOptions())
	for _, fixture := range fixtures {
		p.request.Collection = loader.Open(t.Context(), kit.Fixture(fixture))
	}
	p.request.State.Panel = view.DetailsPanel
	for _, class := range classes {
		p.request.State.Selected.Functions = append(p.request.State.Selected.Functions, view.Function{Name: class})
	}
	return p
}

func (p *heapPanel) details() []query.Detail {
	screen, err := p.engine.Show(p.t.Context(), p.request)
	kit.Must(p.t, err)
	p.request.State = screen.State
	return screen.Details
}

// under returns the lines of one section.
func (p *heapPanel) under(title string) (lines []string) {
	in := false
	for _, d := range p.details() {
		if d.Heading {
			in = d.Text.Text == title
		} else if in {
			lines = append(lines, d.Figure.Text+" "+d.Text.Text)
		}
	}
	return lines
}

func (p *heapPanel) click(text string) {
	p.t.Helper()
	details := p.details()
	at := slices.IndexFunc(details, func(d query.Detail) bool { return d.Go != nil && strings.Contains(d.Text.Text, text) })
	if at < 0 {
		p.t.Fatalf("no line has %q: %+v", text, details)
	}
	p.request.State = details[at].Go(p.request.State)
}

var bakeryHeap = []string{"heapsnapshot/bakery.heapsnapshot"}

func TestEachObjectIsAClickFurther(t *testing.T) {
	p := newHeapPanel(t, bakeryHeap, "global", "Bakery", "Array", "Loaf")
	loaves := []string{"200 B Loaf @13", "96 B Loaf @15", "64 B Loaf @17"}
	kit.Equal(t, "the frame's objects", p.under("Largest objects"), loaves)
	p.click("Loaf @15")
	kit.Equal(t, "retainers", p.under("Retainers"), []string{"200 B .next in Loaf @13", "300 B [2] in (GC roots) @3"})
	kit.Equal(t, "references", p.under("Refers to"), []string{"72 B internal map: (system) system / Map @53", "64 B .next: Loaf @17"})
	p.click(".next: Loaf @17")
	p.click(`.name: "rye \"dark\" é bread" @23`)
	kit.Equal(t, "path", p.under("Path from a root")[1:], []string{
		"288 B .bakery: Bakery @7", "264 B .trays: Array @9", "200 B [0]: Loaf @13", "96 B .next: Loaf @15", "64 B .next: Loaf @17",
		`32 B .name: "rye \"dark\" é bread" @23`,
	})
	p.click("back")
	kit.Equal(t, "back", p.under("Largest objects"), loaves)
}

func TestObjectsFollowTheView(t *testing.T) {
	p := newHeapPanel(t, bakeryHeap, "(GC roots)", "(compiled code)")
	kit.Equal(t, "one box", p.under("Largest objects"), []string{"300 B (compiled code) builtin @61"})

	p = newHeapPanel(t, bakeryHeap, "(compiled code)")
	p.request.State.View = view.BottomUp
	kit.Equal(t, "bottom up", p.under("Largest objects of this class"), []string{"300 B (compiled code) builtin @61", "200 B (compiled code) bake @43"})

	p = newHeapPanel(t, append(bakeryHeap, "jerryscript/stopwatch.bin"), "(GC roots)")
	kit.Equal(t, "a merge", p.under("Largest objects"), nil)
	p.request.State.Mode = view.Step
	p.click("(GC roots) @3")
	p.request.State.Where = "format=jerryscript"
	kit.Equal(t, "the same id in another snapshot", p.under("Largest objects"), []string{"700 B (GC roots) @3"})
}
