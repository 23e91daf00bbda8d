//go:build cgo && !nogui

package ui

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/google/pprof/profile"

	"flamebook/model/view"
	"flamebook/testdata/desktop"
	"flamebook/testdata/fleet"
	"flamebook/testdata/kit"
	"flamebook/testdata/load"
)

// onDesktop builds the program with the given flags, and starts a desktop to run it on.
func onDesktop(t *testing.T, flags ...string) (d *desktop.Desktop, program, home string) {
	if testing.Short() {
		t.Skip("the real window takes a while")
	}
	for _, needed := range []string{"Xvfb", "openbox", "xdotool"} {
		kit.Program(t, needed)
	}
	home = t.TempDir()
	program = filepath.Join(home, "flamebook")
	if out, err := exec.Command("go", append(append([]string{"build", "-o", program}, flags...), "flamebook/cmd/flamebook")...).CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, out)
	}
	d = desktop.Start(t, home)
	t.Cleanup(d.Stop)
	return d, program, home
}

func exists(path string) func() bool {
	return func() bool { _, err := os.Stat(path); return err == nil }
}

func TestDropStepFilterMergeAndExportInTheRealWindow(t *testing.T) {
	d, program, home := onDesktop(t)
	archive := kit.Fixture(load.ShopFile)
	w := d.Open(program)
	w.Drop(archive)
	w.Expect("shop.tar.gz · merged 16 of 32")
	w.Keys("Right", "Right", "Right", "Left")
	w.Expect("cpu/v1/host-2.pb.gz · 2 of 16")
	w.Keys("ctrl+l")
	w.Type("dir1=cpu file=host-2*")
	w.Keys("Return", "End")
	w.Expect("cpu/v2/host-2.pb.gz · 2 of 2")
	w.Keys("m")
	w.Expect("shop.tar.gz · merged 2 of 32")

	output := filepath.Join(home, "merged.pb.gz")
	w.Keys("ctrl+e")
	w.Answer("^Save File$", output)
	w.Until("the export is written", exists(output))
	var parts []*profile.Profile
	for _, file := range kit.Members(t, archive) {
		if strings.HasPrefix(file.Name, "cpu/") && strings.Contains(file.Name, "host-2") {
			p, err := profile.ParseData(file.Data)
			kit.Must(t, err)
			parts = append(parts, p)
		}
	}
	want, err := profile.Merge(parts)
	kit.Must(t, err)
	got, err := profile.ParseData(kit.ReadFile(t, output))
	kit.Must(t, err)
	kit.Equal(t, "samples", kit.PprofSamples(got, 1), kit.PprofSamples(want, 1))
	w.Focus()
	w.Quit()
}

func TestTheRealWindowRestoresItsView(t *testing.T) {
	d, program, home := onDesktop(t)
	folder := filepath.Join(home, "runs")
	for _, name := range []string{"a", "b", "c", "other"} {
		kit.WriteFile(t, folder, name+".folded", []byte("main;wide;leaf 9\nmain;narrow 1\n"))
	}
	// Release 1.0.0 could leave this file empty. Quit fails on a complaint about it.
	kit.WriteFile(t, home, "config/fyne/app.flamebook.Flamebook/preferences.json", nil)
	w := d.Open(program, folder)
	w.Expect("runs · merged 4 of 4")
	time.Sleep(time.Second) // the title comes before the picture
	w.Click(300, 320, 2)    // the second row of frames, under a grid of four rows
	w.Keys("ctrl+l")
	w.Type("not other")
	w.Keys("Return")
	w.Expect("runs · merged 3 of 4")
	w.Keys("Right", "Right", "2")
	w.Expect("b.folded · 2 of 3")
	w.Keys("alt+Left")
	w.Quit()

	state, _, _ := view.Shelf(filepath.Join(home, "config", "flamebook")).Recall([]string{folder})
	wide := view.Path{Functions: []view.Function{{Name: "main"}, {Name: "wide"}}}
	kit.Equal(t, "the view", state, view.State{
		Rows: view.Rows{Where: "not other"}, Measure: "samples", Mode: view.Step, Current: "runs/b.folded", Position: 1, Latest: true, Zoom: wide, Selected: wide,
	})

	w = d.Open(program, folder)
	w.Expect("b.folded · 2 of 3")
	saved := filepath.Join(home, "look")
	w.Keys("ctrl+s")
	w.Answer("^Save File$", saved)
	w.Until("the view is saved", exists(saved+view.Extension))
	restored, _, err := view.Load(saved + view.Extension)
	kit.Must(t, err)
	kit.Equal(t, "the restored view", restored, view.Saved{Sources: []string{folder}, State: state})
	w.Focus()
	w.Quit()
}

func TestTheRealWindowUnderTheRaceDetector(t *testing.T) {
	d, program, home := onDesktop(t, "-race")
	archive, demo := filepath.Join(home, "fleet.tar"), kit.Fixture(load.ShopFile)
	kit.Must(t, fleet.Write(archive, 600))
	w := d.Open(program)
	holding := func(during func()) {
		w.Do("keydown", "Right")
		during()
		time.Sleep(time.Second)
		w.Do("keyup", "Right")
	}
	hasRows := func() bool { return strings.Contains(w.Title(), " of ") }

	holding(func() {
		w.Drop(archive)
		w.Until("rows appear", hasRows)
		w.Drop(demo)
		w.Click(1240, 706, 1) // Cancel, unless this machine is so fast that the load is over
	})
	holding(func() { w.Drop(archive, demo) })
	w.Until("the rest is read", func() bool { return strings.HasSuffix(w.Title(), " of 632 · Flamebook") })

	holding(func() { w.Keys("u", "c", "2", "ctrl+w") })
	w.Expect("Flamebook")

	w.Keys("ctrl+o", "ctrl+o")
	w.Activate("^Open File$")
	w.Focus()
	w.Keys("ctrl+o")
	time.Sleep(time.Second)
	kit.Equal(t, "open dialogs", len(w.Windows("^Open File$")), 1)
	w.Answer("^Open File$", demo)
	w.Expect("shop.tar.gz · merged 16 of 32")
	kit.Equal(t, "queued dialogs", len(w.Windows("^Open File$")), 0)

	w.Focus()
	holding(func() { w.Drop(archive) })
	w.Quit()
}

func TestTheRealWindowByKeyboardAlone(t *testing.T) {
	d, program, home := onDesktop(t)
	folder := filepath.Join(home, "runs")
	for name, folded := range map[string]string{"east/a": "main;wide;leaf 9\nmain;narrow 1\n", "east/b": "main;wide 20\n", "west/c": "main 1\n"} {
		kit.WriteFile(t, folder, name, []byte(folded))
	}
	w := d.Open(program, folder)
	w.Expect("runs · merged 3 of 3")
	slowly := func(keys ...string) {
		for _, key := range keys {
			w.Keys(key)
			time.Sleep(500 * time.Millisecond) // each works on what the one before has shown
		}
	}
	find := func(text string) {
		slowly("ctrl+k")
		w.Type(text)
		slowly("Return")
	}
	w.Keys("ctrl+l")
	w.Type("dir1=e")
	w.Keys("Tab", "Return")
	w.Expect("runs · merged 2 of 3")
	find("sort by samples")
	find("east/a")
	w.Expect("east/a · 2 of 2")
	find("sort functions total")
	slowly("p", "J", "L", "J", "J")
	w.Quit()

	state, _, _ := view.Shelf(filepath.Join(home, "config", "flamebook")).Recall([]string{folder})
	kit.Equal(t, "the view", []string{state.Where, state.Sort, state.FunctionSort, string(state.Panel), selectedName(state)},
		[]string{"dir1=east", "-samples", "-total", "tree", "narrow"})
}
