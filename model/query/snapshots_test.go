package query_test

import (
	"fmt"
	"strings"
	"testing"

	"flamebook/model"
	"flamebook/model/query"
	"flamebook/model/view"
	"flamebook/testdata/kit"
	"flamebook/testdata/load"
)

// bakeryRounds has three snapshots. Each adds 200 loaves of 40 bytes for good, and has 3 new
// batches of dough. In the second, a crumb has inherited the id of the first one's oven.
func bakeryRounds(t *testing.T) *model.Collection {
	folder := t.TempDir()
	objects := []kit.Instance{{ID: 5, Holder: kit.Global, Property: "bakery", Class: "Bakery", Size: 10}, {ID: 7, Holder: 5, Property: "shelf", Class: "Array", Size: 20}}
	for i := range 200 {
		objects = append(objects, kit.Instance{ID: 11 + 2*i, Holder: kit.Global, Property: "tool", Class: fmt.Sprint("Tool", i), Size: 1})
	}
	for round := 1; round <= 3; round++ {
		for i := range 200 {
			objects = append(objects, kit.Instance{ID: 1000*round + 2*i + 1, Holder: 7, Property: fmt.Sprint("key", round, i), Class: "Loaf", Size: 40})
		}
		now := append([]kit.Instance{{ID: 9, Holder: 5, Property: "other", Class: []string{"Oven", "Crumb", "Crumb"}[round-1], Size: 7}}, objects...)
		for i := range 3 {
			now = append(now, kit.Instance{ID: 1000*round + 901 + 2*i, Holder: 5, Property: "rising", Class: "Dough", Size: 100})
		}
		kit.WriteFile(t, folder, fmt.Sprintf("%c.heapsnapshot", "zxy"[round-1]), kit.HeapSnapshot(now...))
	}
	return load.Paths(t, folder)
}

func TestObjectsAreComparedByID(t *testing.T) {
	c := bakeryRounds(t)
	selfValues := func(state view.State) (heading string, selves map[string]int64) {
		a, err := new(query.Engine).Ask(t.Context(), c, state)
		kit.Must(t, err)
		functions, _, err := a.Top()
		if err != nil {
			return err.Error(), nil
		}
		selves = map[string]int64{}
		for _, f := range functions {
			if f.Self != 0 {
				selves[a.Lens.Collection.Name(f.ID)] = f.Self
			}
		}
		return strings.ReplaceAll(strings.Join(append(a.Caveats(), a.Heading()), "; "), ".heapsnapshot", ""), selves
	}
	second, withoutSecond := view.State{}.Show(c.Entries[0].Key, 0), view.State{Rows: view.Rows{TickedOff: []string{c.Entries[0].Key}}}
	for _, test := range []struct {
		state   view.State
		heading string
		selves  map[string]int64
	}{
		{view.State{}.SetObjects(view.NewObjects), "new in y since x", map[string]int64{"Loaf": 8000, "Dough": 300}},
		{second.SetObjects(view.NewObjects), "new in x since z", map[string]int64{"Loaf": 8000, "Dough": 300, "Crumb": 7}},
		{second.SetObjects(view.GoneObjects), "in z, and gone by x", map[string]int64{"Dough": 300, "Oven": 7}},
		{withoutSecond.SetObjects(view.NewObjects), "new in y since z", map[string]int64{"Loaf": 16000, "Dough": 300, "Crumb": 7}},
		{view.State{}.SetObjects(view.Survivors), "made between z and x, and alive in y", map[string]int64{"Loaf": 8000, "Crumb": 7}},
		// The keys of the shelf are too many to be told apart.
		{view.State{Properties: true}.SetObjects(view.NewObjects), "new in y since x", map[string]int64{"Loaf": 8000, ".rising: Dough": 300}},
		{withoutSecond.SetObjects(view.Survivors), "survivors take three snapshots, and y.heapsnapshot is not after two of its process", nil},
	} {
		heading, selves := selfValues(test.state)
		kit.Equal(t, "the heading", heading, test.heading)
		kit.Equal(t, heading, selves, test.selves)
	}
}

func TestDetailsAreOfTheFrameAndItsChosenObjects(t *testing.T) {
	p := newHeapPanel(t, nil, "global", "Bakery", "Array", "Loaf")
	p.request.Collection, p.request.State.Latest = bakeryRounds(t), true
	kit.Equal(t, "figures", p.under("Loaf"), []string{"600 objects in this frame", "23.4 KiB retained", "23.4 KiB their own"})
	kit.Equal(t, "retainers", p.under("Retainers"), []string{"23.4 KiB Array"})
	kit.Equal(t, "the end of the list", p.under("Largest objects")[500:], []string{" and 100 more ›"})
	p.click("and 100 more")
	kit.Equal(t, "the whole list", len(p.under("Largest objects")), 600)

	p.request.State = p.request.State.SetObjects(view.Survivors)
	list := p.under("Largest objects")
	kit.Equal(t, "survivors", []string{list[0], list[len(list)-1]}, []string{"40 B Loaf @2001", "40 B Loaf @2399"})

	p = newHeapPanel(t, nil, "global", "Bakery", "Dough")
	p.request.Collection, p.request.State = bakeryRounds(t), p.request.State.SetObjects(view.GoneObjects)
	p.click("Dough @2901")
	kit.Equal(t, "an object that is gone", p.under("Retainers")[0], "16.0 KiB .rising in Bakery @5")
}

func TestTheSelectionOutlastsProperties(t *testing.T) {
	snapshot := kit.HeapSnapshot(
		kit.Instance{ID: 5, Holder: kit.Global, Property: "oven", Class: "Oven", Size: 10},
		kit.Instance{ID: 7, Holder: 5, Property: "top", Class: "Tray", Size: 20},
		kit.Instance{ID: 9, Holder: 5, Property: "bottom", Class: "Tray", Size: 30},
		kit.Instance{ID: 11, Holder: kit.Global, Property: "spare", Class: "Tray", Size: 900})
	c, engine := load.Paths(t, kit.WriteFile(t, t.TempDir(), "1.heapsnapshot", snapshot)), new(query.Engine)
	path := func(global, oven, tray string) view.Path {
		return view.Path{Functions: []view.Function{{Name: global}, {Name: oven}, {Name: tray}}}
	}
	s := show(t, engine, query.Request{Collection: c, State: view.State{}.Select(path("global", "Oven", "Tray")).ToggleProperties()})
	kit.Equal(t, "with properties", s.State.Selected, path(".global: global", ".oven: Oven", ".bottom: Tray"))
	s = show(t, engine, query.Request{Collection: c, State: s.State.ToggleProperties()})
	kit.Equal(t, "without them", s.State.Selected, path("global", "Oven", "Tray"))
}

func TestNothingIsNewInACopy(t *testing.T) {
	folder, snapshot := t.TempDir(), kit.HeapSnapshot(kit.Instance{ID: 5, Holder: kit.Global, Property: "oven", Class: "Oven", Size: 10})
	c := load.Paths(t, kit.WriteFile(t, folder, "1.heapsnapshot", snapshot), kit.WriteFile(t, folder, "2.heapsnapshot", snapshot))
	s := show(t, new(query.Engine), query.Request{Collection: c, State: view.State{}.SetObjects(view.NewObjects)})
	kit.Equal(t, "in place of the picture", s.Instead, "no such objects")
}

func TestOnlyWhatIsKeptIsCalledALeak(t *testing.T) {
	// Each round adds 500 jobs with a key for each. The earlier ones stay, or are made anew.
	findings := func(areKept bool) (texts []string) {
		folder := t.TempDir()
		for round := 1; round <= 3; round++ {
			objects := []kit.Instance{{ID: 5, Holder: kit.Global, Property: "jobs", Class: "Map", Size: 10}}
			for i := range 500 * round {
				id := 11 + 4*i
				if !areKept {
					id += 10_000 * round
				}
				objects = append(objects,
					kit.Instance{ID: id, Holder: 5, Property: "key", Class: "Date", Size: 60},
					kit.Instance{ID: id + 2, Holder: 5, Property: "value", Class: "Job", Size: 40})
			}
			kit.WriteFile(t, folder, fmt.Sprint(round, ".heapsnapshot"), kit.HeapSnapshot(objects...))
		}
		report, err := load.Ask(t, load.Paths(t, folder), view.State{}).Findings("")
		kit.Must(t, err)
		for _, f := range report.Findings {
			texts = append(texts, f.Text)
		}
		return texts
	}
	const growth = "Job, held by global › Map, grew with each of 3 snapshots, from 500 to 1,500 objects, which retain 58.6 KiB. "
	kit.Equal(t, "kept", findings(true), []string{growth + "500 made between the first two are still alive. That is a leak, or a cache that is not full yet."})
	kit.Equal(t, "made anew", findings(false), []string{growth + "But none made between the first two is still alive: the work at hand has grown, or data that grows is copied."})
}

func TestRetainersUnfold(t *testing.T) {
	p := newHeapPanel(t, bakeryHeap, "global", "Bakery", "Array", "Loaf")
	p.click("Loaf @17")
	toggle := func(text string) {
		for _, d := range p.details() {
			if d.Fold != nil && d.Text.Text == text {
				p.request.State = d.Fold(p.request.State)
			}
		}
	}
	toggle(".next in Loaf @15")
	toggle(".next in Loaf @13")
	tree := p.under("Retainers")
	kit.Equal(t, "three levels", tree[:3], []string{"96 B .next in Loaf @15", "200 B .next in Loaf @13", "264 B [0] in Array @9"})
	toggle(".next in Loaf @15")
	kit.Equal(t, "what stays unfolded", p.request.State.Retainers, nil)
}

func TestTheListsOfASnapshot(t *testing.T) {
	p := newHeapPanel(t, bakeryHeap)
	p.click("Detached DOM nodes")
	list := p.under("Detached DOM nodes")
	kit.Equal(t, "as many as the column has", model.Whole(int64(len(list)-1)), p.request.Collection.Entries[0].Value("detached").Amount())
	p.click("back")
	p.click("Repeated strings")
	kit.Equal(t, "strings", p.details()[0].Text.Text, "No two strings of this snapshot are alike.")
}
