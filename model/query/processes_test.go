package query_test

import (
	"bytes"
	"compress/gzip"
	"fmt"
	"io"
	"maps"
	"math"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"flamebook/model"
	"flamebook/model/grid"
	"flamebook/model/paint"
	"flamebook/model/query"
	"flamebook/model/view"
	"flamebook/testdata/kit"
	"flamebook/testdata/load"
)

var (
	processLine = regexp.MustCompile(`^End of (.*) \(pid NNN(?:, (.*))?\)$`)
	reportLine  = regexp.MustCompile(`^([│ ]*[├└]?)─* *(-?[\d,.]+)(?: B|%)?(?: \([-\d.]+%\))? (──|--) (.*?)(?: \[[^\]]*\])*$`)
	// maskedID is an id, or what either side puts in its place.
	maskedID = regexp.MustCompile(`[-0-9a-f]{36}|0x[0-9a-f]+|0xN+|\{[-0-9a-fN]+\}|\d+|N+`)
)

// changesOnPage returns the leaves and lone numbers of about:memory's diff, by process and path.
func changesOnPage(page string) map[string]map[string]float64 {
	type open struct {
		column int
		path   string
	}
	byProcess, changes := map[string]map[string]float64{}, map[string]float64{}
	var above []open
	for line := range strings.SplitSeq(page, "\n") {
		if match := processLine.FindStringSubmatch(line); match != nil {
			byProcess[strings.TrimSuffix(match[1]+" ("+match[2]+")", " ()")], changes = changes, map[string]float64{}
		}
		match := reportLine.FindStringSubmatch(line)
		if match == nil {
			continue
		}
		here := open{len([]rune(strings.TrimRight(match[1], " "))), match[4]}
		above = slices.DeleteFunc(above, func(o open) bool { return o.column >= here.column })
		if len(above) > 0 {
			here.path = above[len(above)-1].path + "/" + here.path
		}
		above = append(above, here)
		if amount, _ := strconv.ParseFloat(strings.ReplaceAll(match[2], ",", ""), 64); match[3] == "──" {
			changes[maskedID.ReplaceAllString(here.path, "N")] += amount
		}
	}
	return byProcess
}

// changesOf returns the same from a comparison of each tree, narrowed to one process by a click in Details.
func changesOf(t *testing.T, c *model.Collection, state view.State) map[string]float64 {
	changes := map[string]float64{}
	for i, measure := range c.Measures {
		state.Measure = measure.Name
		a, err := new(query.Engine).Ask(t.Context(), c, state)
		kit.Must(t, err)
		if i == 0 {
			for _, n := range a.ProcessChanges()[0].Numbers {
				changes[maskedID.ReplaceAllString(n.Name, "N")] += math.Round(100*(n.New-n.Base)) / 100
			}
		}
		if len(a.Shown())+len(a.Base()) == 0 {
			continue
		}
		_, err = a.Diff()
		kit.Must(t, err)
		for sign, rows := range map[float64][]*grid.Row{1: a.Shown(), -1: a.Base()} {
			for _, e := range grid.Entries(rows) {
				for stack, value := range kit.Stacks(t, a.Lens, e) {
					changes[maskedID.ReplaceAllString(measure.Name+"/"+strings.ReplaceAll(stack, ";", "/"), "N")] += sign * value / float64(len(rows))
				}
			}
		}
	}
	return changes
}

func comparedReports(t *testing.T, earlier, later string) (*model.Collection, view.State) {
	state := view.State{Panel: view.DetailsPanel}
	return load.Paths(t, earlier, later), state.CompareWith(view.Baseline{Where: grid.Term(model.FileColumn, "=", model.TextValue(filepath.Base(earlier)))})
}

func sameAsFirefoxDiff(t *testing.T, earlier, later string) {
	page := changesOnPage(kit.FirefoxDiff(t, earlier, later))
	c, state := comparedReports(t, earlier, later)
	isZero := func(_ string, change float64) bool { return change == 0 }
	var compared []string
	for _, line := range show(t, new(query.Engine), query.Request{Collection: c, State: state}).Details {
		if line.Go == nil {
			continue
		}
		got, want := changesOf(t, c, line.Go(state)), page[line.Text.Text]
		maps.DeleteFunc(got, isZero)
		maps.DeleteFunc(want, isZero)
		kit.Equal(t, line.Text.Text, got, want)
		var explicit float64
		for path, change := range want {
			if strings.HasPrefix(path, "explicit/") {
				explicit += change
			}
		}
		kit.Equal(t, "the figure of "+line.Text.Text, line.Figure.Text, paint.Signed(explicit, model.Bytes))
		compared = append(compared, line.Text.Text)
	}
	kit.Equal(t, "processes", slices.Sorted(slices.Values(compared)), slices.Sorted(maps.Keys(page)))
}

func TestTheSamplesDifferAsInFirefox(t *testing.T) {
	// Firefox garbles what is not ASCII in a gzipped file.
	unpacked := func(name string) string {
		packed, err := gzip.NewReader(bytes.NewReader(kit.ReadFile(t, kit.Sample(t, "aboutmemory/"+name+".gz"))))
		kit.Must(t, err)
		text, err := io.ReadAll(packed)
		kit.Must(t, err)
		return kit.WriteFile(t, t.TempDir(), name, text)
	}
	sameAsFirefoxDiff(t, unpacked("tabs-closed.json"), unpacked("tabs-open.json"))
}

// twoReports are of two installations, of which only the later isolates sites. Each has a process that the other lacks.
func twoReports(t *testing.T) (earlier, later string) {
	folder := t.TempDir()
	write := func(name string, scale int, processes ...string) string {
		var reports []string
		for i, process := range processes {
			add := func(path string, kind, amount int, description string) {
				reports = append(reports, fmt.Sprintf(`{"process":"%s (pid %d)","path":%q,"kind":%d,"units":0,"amount":%d,"description":%q}`,
					process, 10*scale+i, path, kind, amount*scale*(i+1), description))
			}
			add("explicit/js/strings", 1, 100, "The characters of strings.")
			add("explicit/dom/strings/text", 0, 10, "Text nodes.")
			add(`explicit/js/script(jar:file:\\\`+name+`\omni.ja!\a.js)`, 1, 30, "")
			add("heap-allocated", 2, 1000, "")
			add("resident", 2, 5000, "")
		}
		return kit.WriteFile(t, folder, name+".json", []byte(`{"version":1,"hasMozMallocUsableSize":true,"reports":[`+strings.Join(reports, ",")+"]}"))
	}
	return write("report-1", 1, "Main Process", "web", "web", "RDD"), write("report-2", 3, "Main Process", "webIsolated=https://a.example", "web", "GPU")
}

func TestProcessesAreMatchedAsInFirefox(t *testing.T) {
	earlier, later := twoReports(t)
	sameAsFirefoxDiff(t, earlier, later)
}

func TestSteppingThroughTheProcessesOfTwoReports(t *testing.T) {
	earlier, later := twoReports(t)
	c, state := comparedReports(t, earlier, later)
	stepThroughProcesses(t, c, state)
	stepThroughProcesses(t, c, state.CompareWith(view.Baseline{Moment: view.FirstMoment}))
}

func stepThroughProcesses(t *testing.T, c *model.Collection, state view.State) {
	state.GroupBy, state.Baseline.OneByOne, state.Selected = []string{model.ProcessColumn}, true, pathOf("js")
	got := map[string][2]int64{}
	for state.Position = range 5 {
		a, err := new(query.Engine).Ask(t.Context(), c, state)
		kit.Must(t, err)
		tree, err := a.Tree()
		kit.Must(t, err)
		got[a.Current.Entries[0].Value(model.ProcessColumn).String()] = [2]int64{tree.Root().BaseTotal, tree.Root().Total}
		for _, state.Panel = range []view.Panel{view.DetailsPanel, view.FunctionsPanel, view.TreePanel} {
			kit.Equal(t, "in place of the picture", show(t, new(query.Engine), query.Request{Collection: c, State: state}).Instead, "")
		}
	}
	kit.Equal(t, "explicit", got, map[string][2]int64{
		"Main Process": {1010, 3030}, "web": {5050, 9090}, "webIsolated=https://a.example": {0, 6060}, "RDD": {4040, 0}, "GPU": {0, 12120},
	})
}

func TestAClickOnAProcessKeepsTheMomentsThatAreCompared(t *testing.T) {
	// The moments differ in their file, or only in their folder. The GPU process is missing from the first, and RDD from the last.
	for _, pattern := range []string{"report-%d.json", "%d/report.json"} {
		folder := t.TempDir()
		for i, processes := range [][]string{{"Main", "RDD"}, {"Main", "RDD", "GPU"}, {"Main", "GPU"}} {
			var reports []string
			for _, process := range processes {
				reports = append(reports, fmt.Sprintf(`{"process":%q,"path":"explicit/a","kind":0,"units":0,"amount":%d,"description":""}`, process, 100*(i+1)))
			}
			kit.WriteFile(t, folder, fmt.Sprintf(pattern, i+1), []byte(`{"version":1,"hasMozMallocUsableSize":true,"reports":[`+strings.Join(reports, ",")+"]}"))
		}
		c, state := load.Paths(t, folder), view.State{}.CompareWith(view.Baseline{Moment: view.FirstMoment})
		state.Panel = view.DetailsPanel
		got := map[string][2]int64{}
		for _, line := range show(t, new(query.Engine), query.Request{Collection: c, State: state}).Details {
			if line.Go != nil {
				tree, err := load.Ask(t, c, line.Go(state)).Tree()
				kit.Must(t, err)
				got[line.Text.Text] = [2]int64{tree.Root().BaseTotal, tree.Root().Total}
			}
		}
		kit.Equal(t, pattern, got, map[string][2]int64{"Main": {100, 300}, "RDD": {100, 0}, "GPU": {0, 300}})
	}
}

func TestAReportersDescription(t *testing.T) {
	report, _ := twoReports(t)
	request := query.Request{Collection: load.Paths(t, report), Viewport: paint.Viewport{Width: 10_000, Height: 500}}
	request.State.Panel, request.State.Selected = view.DetailsPanel, pathOf("js;strings")
	s := show(t, new(query.Engine), request)
	kit.Equal(t, "the tooltip", s.Scene.Describe(s.Scene.Selected).Note, "The characters of strings.")
	kit.Equal(t, "Details", s.Details[1].Text.Text, "The characters of strings.")
	kit.Equal(t, "the panel's name", s.Terms.Many, "Reporters")

	request.State.Selected = pathOf("dom;strings")
	s = show(t, new(query.Engine), request)
	kit.Equal(t, "a namesake that has none", s.Scene.Describe(s.Scene.Selected).Note, "")
}

func TestTwoReportsAreToldApartByName(t *testing.T) {
	folder, report := t.TempDir(), kit.ReadFile(t, kit.Fixture("aboutmemory/browser.json"))
	c := load.Paths(t, kit.WriteFile(t, folder, "open.json", report), kit.WriteFile(t, folder, "closed.json", report))
	s := show(t, new(query.Engine), query.Request{Collection: c, Seek: query.FirstView})
	if want := " entries of open.json, the last of 2 moments"; !strings.HasSuffix(s.Scene.Title, want) {
		t.Errorf("the headline is %q, and does not end in %q", s.Scene.Title, want)
	}
	offered := slices.DeleteFunc(s.Baselines(), func(expression string) bool { return !strings.HasSuffix(expression, ".json") })
	kit.Equal(t, "the baselines that are files", offered, []string{"source=closed.json", "source=open.json"})
}
