package ui

import (
	"bytes"
	"debug/elf"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"fyne.io/fyne/v2"
	"github.com/google/pprof/profile"

	"flamebook/model/view"
	"flamebook/testdata/kit"
)

func TestTheSourceOpensOnItsHottestLineAndFollowsStepping(t *testing.T) {
	folder, sources := t.TempDir(), t.TempDir()
	for name, costs := range map[string][2]int64{"a": {1, 7}, "b": {5, 2}} {
		function := &profile.Function{ID: 1, Name: "main.bake", Filename: "/build/shop/bake.go", StartLine: 3}
		p := &profile.Profile{SampleType: []*profile.ValueType{{Type: "samples", Unit: "count"}}, Function: []*profile.Function{function}}
		for i, cost := range costs {
			p.Location = append(p.Location, &profile.Location{ID: uint64(i + 1), Line: []profile.Line{{Function: function, Line: int64(4 + i)}}})
			p.Sample = append(p.Sample, &profile.Sample{Location: p.Location[i:], Value: []int64{cost}})
		}
		writeProfile(t, folder, name, p)
	}
	file := kit.WriteFile(t, sources, "my shop/bake.go", []byte("package main\n\nfunc bake() {\n\tknead()\n\theat()\n}\n\nfunc other() {}\n"))
	tr := newTrial(t, Launch{Paths: []string{folder}}).letters("je")
	panel := tr.shownPanel().(*sourcePanel)
	shown := func() string {
		var text []string
		for _, line := range panel.source.Lines {
			for _, cell := range line.Cells {
				text = append(text, cell.Text)
			}
			text = append(text, "|")
		}
		return strings.Join(strings.Fields(strings.Join(text, " ")), " ")
	}
	kit.Equal(t, "without the file", panel.source.Note, "The file was not found.")

	tr.answer = sources
	tr.choose(fixedList(sourceActions()), "Add a Source Folder…")
	kit.Equal(t, "the merge", shown(), "3 func bake() { | 6 6 4 knead() | 9 9 5 heat() | 6 } |")
	kit.Equal(t, "the marked line", panel.line().Number, 5)
	tr.letters("m")
	kit.Equal(t, "a step", shown(), "3 func bake() { | 1 1 4 knead() | 7 7 5 heat() | 6 } |")
	compareWith(view.Baseline{Where: "file=a"})(tr.ws)
	tr.settle()
	kit.Equal(t, "b against a", shown(), "3 func bake() { | 1 5 +4 4 knead() | 7 2 -5 5 heat() | 6 } |")

	opened := filepath.Join(sources, "opened")
	tr.letters("Ke").enter(fmt.Sprintf(`%s -c "echo $1 $2 >$0.part; mv $0.part $0" %s {line} {file}`, kit.Program(t, "sh"), opened))
	for start := time.Now(); time.Since(start) < time.Minute; time.Sleep(10 * time.Millisecond) {
		if _, err := os.Stat(opened); err == nil {
			break
		}
	}
	kit.Equal(t, "what the editor got", string(kit.ReadFile(t, opened)), "4 "+file+"\n")
}

func writeProfile(t *testing.T, folder, name string, p *profile.Profile) string {
	var data strings.Builder
	kit.Must(t, p.Write(&data))
	return kit.WriteFile(t, folder, name, []byte(data.String()))
}

// strippedProfile builds a program, and writes a profile of bare addresses: three samples in a
// function that is inlined into bake, and one in a library that is nowhere.
func strippedProfile(t *testing.T) (path, binary string) {
	const buildID = "0123456789abcdef0123456789abcdef01234567"
	t.Setenv("DEBUGINFOD_CACHE_PATH", t.TempDir())
	folder := t.TempDir()
	binary = filepath.Join(folder, "oven")
	source := kit.WriteFile(t, folder, "oven.c", []byte(`static volatile int heat;
static inline __attribute__((always_inline)) void knead(void) { heat = 1; }
void bake(void) { knead(); }
`))
	out, err := exec.Command(kit.Program(t, "gcc"), "-O1", "-g", "-shared", "-nostdlib", "-fcf-protection=none", "-Wl,--build-id=0x"+buildID, "-o", binary, source).CombinedOutput()
	if err != nil {
		t.Fatalf("%v\n%s", err, out)
	}
	file, err := elf.NewFile(bytes.NewReader(kit.ReadFile(t, binary)))
	kit.Must(t, err)
	text := file.Section(".text")
	mappings := []*profile.Mapping{
		{ID: 1, Start: 0x10000, Limit: 0x20000, File: "/srv/oven", BuildID: buildID},
		{ID: 2, Start: 0x30000, Limit: 0x40000, File: "/srv/libflour.so"},
	}
	locations := []*profile.Location{{ID: 1, Mapping: mappings[0], Address: 0x10000 + text.Offset + 1}, {ID: 2, Mapping: mappings[1], Address: 0x30010}}
	return writeProfile(t, t.TempDir(), "cpu.prof", &profile.Profile{
		SampleType: []*profile.ValueType{{Type: "samples", Unit: "count"}}, Mapping: mappings, Location: locations,
		Sample: []*profile.Sample{{Location: locations[:1], Value: []int64{3}}, {Location: locations[1:], Value: []int64{1}}},
	}), binary
}

func (tr *trial) has(name string) bool { return tr.screen().Collection.FunctionNamed(name, "") != 0 }

func TestABinaryNamesItsFramesAndTheViewStays(t *testing.T) {
	path, binary := strippedProfile(t)
	for how, give := range map[string]func(*trial){
		"dropped": func(tr *trial) { tr.open(binary) },
		"in a folder": func(tr *trial) {
			tr.answer = filepath.Dir(binary)
			tr.choose(symbolActions, "Add a Folder of Binaries…")
		},
	} {
		tr := newTrial(t, Launch{Paths: []string{path}}).letters("2j")
		kit.Equal(t, "the status bar", tr.status.unnamed.Text, "No names for oven and 1 more")
		showUnnamed(tr.ws)
		if text := tr.dialogText(); !strings.Contains(text, "75.0 %\n25.0 %\n/srv/oven") {
			t.Errorf("the list is: %s", text)
		}
		give(tr.key(fyne.KeyEscape))
		tr.settle()
		kit.Equal(t, how, []bool{tr.has("bake"), tr.has("knead"), tr.state().View == view.BottomUp, tr.screen().Scene.Selected != nil}, []bool{true, true, true, true})
		kit.Equal(t, "the status bar", tr.status.unnamed.Text, "No names for libflour.so")
		tr.choose(symbolActions, "Inlined Functions in Their Callers")
		kit.Equal(t, "without inlining", []bool{tr.has("bake"), tr.has("knead")}, []bool{true, false})
	}
}

func TestDebuginfodIsAskedOnlyWhenToldAndCanBeCancelled(t *testing.T) {
	path, binary := strippedProfile(t)
	data := kit.ReadFile(t, binary)
	var asked atomic.Int32
	var stalls atomic.Bool
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		asked.Add(1)
		if !stalls.Load() {
			_, _ = w.Write(data)
			return
		}
		_, _ = w.Write(data[:len(data)/2])
		w.(http.Flusher).Flush()
		<-r.Context().Done()
	}))
	t.Cleanup(server.Close)
	t.Setenv("DEBUGINFOD_URLS", server.URL)
	tr := newTrial(t, Launch{Paths: []string{path}})
	kit.Equal(t, "requests before being told", asked.Load(), 0)

	stalls.Store(true)
	before := tr.doc.Collection()
	toggleDebuginfod(tr.ws)
	tr.until(func() bool { return strings.HasPrefix(tr.doc.Status().Progress, "Downloading oven") })
	tr.doc.Cancel()
	kit.Equal(t, "kept after Cancel", tr.settle().doc.Collection() == before && !tr.doc.Options().Debuginfod, true)

	stalls.Store(false)
	tr.choose(symbolActions, "Ask debuginfod")
	kit.Equal(t, "named", tr.has("bake"), true)
}

func TestAReloadLosesNothing(t *testing.T) {
	path, binary := strippedProfile(t)
	for want, tr := range map[string]*trial{
		"read only once": newTrial(t, Launch{Paths: []string{"-"}, Stdin: strings.NewReader("main 1\n")}),
		"cpu.prof":       newTrial(t, Launch{Paths: []string{path}}),
	} {
		kit.Must(t, os.RemoveAll(path))
		before := tr.doc.Collection()
		tr.open(binary)
		if text := tr.settle().dialogText(); !strings.Contains(text, want) || tr.doc.Collection() != before {
			t.Errorf("want the old collection and %q: %s", want, text)
		}
	}
}
