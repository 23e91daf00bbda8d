package paint

import (
	"strings"
	"testing"

	"flamebook/model"
	"flamebook/model/flame"
	"flamebook/model/view"
	"flamebook/testdata/kit"
)

func lay(t *testing.T, folded string, state view.State) *Scene {
	c := kit.Collect(t, kit.Profile{Path: "p", Folded: folded})
	sum, err := kit.Lens(t, c, "samples").Sum(c.Entries)
	kit.Must(t, err)
	filter, err := flame.Compile(c, state.Frames)
	kit.Must(t, err)
	tree := filter.Tree(flame.Input{Shown: flame.Side{Sum: sum}})
	subject := Subject{Caption: Caption{Unit: model.Count}, Below: Half{Graph: tree.TopDown()}, State: state}
	return Lay(subject, Viewport{100, 5 * RowHeight})
}

func (s *Scene) nameOf(box *Box) string {
	if box == nil {
		return "none"
	}
	return s.Describe(box).Name
}

func TestTheTooltipOfTheWorkedExample(t *testing.T) {
	s := lay(t, "main;a;b 5\nmain;a 2\nmain;c;b 3\nmain;a;c;a;d 4\nidle 1", view.State{})
	kit.Equal(t, "a", s.Describe(s.At(10, 2.5*RowHeight)), Description{Name: "a", Figures: []string{"total 11 (73.3 % of all, 78.6 % of parent)", "self 2 (13.3 %)"}})
}

func TestWidthsAreAbsoluteAndNarrowSiblingsFuse(t *testing.T) {
	s := lay(t, "grown 58\nfreed -39\nx 1\ny 1\nz 1", view.State{})
	row := 1.5 * RowHeight
	kit.Equal(t, "boxes", []string{s.nameOf(s.At(57, row)), s.nameOf(s.At(59, row)), s.nameOf(s.At(98, row))},
		[]string{"grown", "freed", "3 frames too narrow to show; zoom in to see them"})
	kit.Equal(t, "its sign", s.Describe(s.At(59, row)).Figures[0], "total -39 (39.0 %)")
}

func TestADeepStackScrollsToItsEndUnderTheRootBar(t *testing.T) {
	folded := strings.Repeat("f;", 20_000) + "leaf 1"
	for _, flipped := range []bool{false, true} {
		state, far, leafRow, rootRow := view.State{Flame: flipped}, 1<<20, 4.5, 0.5
		if flipped {
			far, leafRow, rootRow = -far, rootRow, leafRow
		}
		state.Scroll = lay(t, folded, state).Scrolled(far)
		s := lay(t, folded, state)
		kit.Equal(t, "the last row", s.nameOf(s.At(50, leafRow*RowHeight)), "leaf")
		kit.Equal(t, "the first row", s.At(50, rootRow*RowHeight) == &s.Boxes[0], true)
	}
}

func TestMovingBetweenFrames(t *testing.T) {
	state := view.State{}
	for _, move := range []struct {
		across, down int
		want         string
	}{{0, 1, "a"}, {0, 1, "c"}, {1, 0, "d"}, {1, 0, "e"}, {1, 0, "none"}, {0, 1, "none"}, {0, -1, "b"}, {0, -1, "none"}, {-1, 0, "a"}} {
		s := lay(t, "a;c 4\na;d 2\nb;e 3", state)
		box := s.Neighbour(move.across, move.down)
		kit.Equal(t, "neighbour", s.nameOf(box), move.want)
		if box != nil {
			state = state.Select(s.Path(box))
		}
	}
}

func TestANameLosesItsPathAndArgumentsFirst(t *testing.T) {
	for name, want := range map[string]string{
		"a/b.(*T[go.shape.x/y.Z]).M":           "b.(*T[go.shape.x/y.Z]).M|b.(*T).M|(*T).M",
		"net/http.Serve.func1":                 "http.Serve.func1|Serve.func1",
		"std::map<int, x::y>::find(int) const": "std::map::find|map::find|find",
		"java.util.HashMap.resize":             "util.HashMap.resize|HashMap.resize|resize",
		"app/heart-rate.js:31":                 "heart-rate.js:31",
		"window(https://a.example/b)":          "window(…)",
		"libc.so+0x1f":                         "",
		"(garbage collector)":                  "",
	} {
		kit.Equal(t, name, strings.Join(Shortenings(name)[1:], "|"), want)
	}
	var s Surface
	if fitted := s.FitName("example.com/pkg.(*Server).handleRequest", 60, false); !strings.HasPrefix(fitted, "handle") || s.Width(fitted, false) > 60 {
		t.Errorf("got %q", fitted)
	}
}

func TestColourComesFromThePackage(t *testing.T) {
	for want, function := range map[string]model.Function{
		"net/http": {Name: "net/http.(*conn).serve.func1", File: "server.go"}, "main": {Name: "main.helper.Run", File: "main.go"},
		"java.util": {Name: "java.util.HashMap.get"}, "std": {Name: "std::vector<a::b>::size()"},
		"libz.so": {Name: "inflate", Module: "/usr/lib/libz.so"}, "app.js": {Name: "Cart.add", File: "app.js", Qualifier: "app.js:3:1"},
	} {
		kit.Equal(t, function.Name, packageOf(function), want)
	}
}
