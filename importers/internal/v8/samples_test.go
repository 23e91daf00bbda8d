package v8

import (
	"cmp"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"flamebook/importers/internal/formattest"
	"flamebook/importers/internal/shared/v8frame"
	"flamebook/importers/internal/traceevent"
	"flamebook/model"
	"flamebook/testdata/kit"
)

type topSelf []struct {
	Name string
	Self float64
}

type expectedRun struct {
	PID, TID       int
	ID, Thread     string
	Samples        float64
	TopSelfSamples topSelf
	DevTools       struct {
		TotalMicros   float64
		TopSelfMicros topSelf
	}
}

type expectedFile struct {
	expectedRun
	CPUProfiles []expectedRun
	Speedscope  struct {
		Profiles []struct {
			Name           string
			WeightInStacks float64
			TopSelf        topSelf
		}
	}
}

func (want expectedRun) check(t *testing.T, c *model.Collection, e *model.Entry) {
	t.Helper()
	samples, wall := kit.Lens(t, c, "samples"), kit.Lens(t, c, "wall")
	formattest.Near(t, e.Key+" samples", kit.Total(samples, e), want.Samples, 0)
	formattest.Near(t, e.Key+" wall", kit.Total(wall, e), want.DevTools.TotalMicros*1e3, 1)
	for _, top := range want.TopSelfSamples {
		formattest.Near(t, e.Key+" samples of "+top.Name, formattest.Leaves(t, samples, e)[top.Name], top.Self, 0)
	}
	for _, top := range want.DevTools.TopSelfMicros {
		formattest.Near(t, e.Key+" wall of "+top.Name, formattest.Leaves(t, wall, e)[top.Name], top.Self*1e3, 1e3)
	}
}

// expectedSamples returns the samples whose paths hold a text, with their expected values.
func expectedSamples(t *testing.T, text string, count int) map[string]expectedFile {
	all := map[string]expectedFile{}
	project := kit.Sample(t, "speedscope-project")
	for name, want := range formattest.Decoded[struct{ Files map[string]expectedFile }](t, project+"/expected.json").Files {
		if strings.Contains(name, text) {
			all[filepath.Join(project, name)] = want
		}
	}
	own := kit.Samples(t, "v8/cpu-workers/*.cpuprofile")
	for _, path := range append(own, kit.Sample(t, "v8/orders.heapprofile"), kit.Sample(t, "v8/orders.trace.json.gz")) {
		if strings.Contains(filepath.Base(path), text) {
			all[path] = formattest.Decoded[expectedFile](t, strings.TrimSuffix(path, ".gz")+".expected.json")
		}
	}
	kit.Equal(t, "samples", len(all), count)
	return all
}

func TestCPUProfileSamples(t *testing.T) {
	for path, want := range expectedSamples(t, ".cpuprofile", 6) {
		if filepath.Base(path) == "example.cpuprofile" {
			// Its 30th timestamp ends its 29th sample. DevTools takes that for the start of one
			// more, which has no function and lasts the mean gap.
			phantom := want.DevTools.TotalMicros / 30
			want.DevTools.TotalMicros -= phantom
			want.DevTools.TopSelfMicros[1].Self -= phantom
		}
		c := formattest.File(t, CPUProfile, path)
		kit.Equal(t, "entries", len(c.Entries), 1)
		kit.Equal(t, "warnings", c.Warnings, nil)
		want.check(t, c, c.Entries[0])
	}
}

func TestBackwardsClock(t *testing.T) {
	c := formattest.File(t, CPUProfile, kit.Sample(t, "awkward/backwards-clock.cpuprofile"))
	kit.Equal(t, "stacks", stacksOf(t, c, "samples"), stacks{"main": 1, "main;bake": 2, "main;knead": 3})
}

func TestHeapProfileSamples(t *testing.T) {
	for path, file := range expectedSamples(t, ".heapprofile", 3) {
		c, want := formattest.File(t, HeapProfile, path), file.Speedscope.Profiles[0]
		lens := kit.Lens(t, c, "inuse_space")
		kit.Equal(t, "total", kit.Total(lens, c.Entries...), want.WeightInStacks)
		sum, err := lens.Sum(c.Entries)
		kit.Must(t, err)
		leaves := map[string]float64{}
		for i, stack := range sum.Stacks {
			_, frame := c.Stack(stack)
			function := c.Function(c.FunctionOf(frame))
			if function.Name == v8frame.Anonymous { // speedscope adds the file, and the line from 0
				function.Name = fmt.Sprintf("(anonymous %s:%d)", model.BaseName(function.File), c.Symbol(c.Frame(frame).Symbol).StartLine-1)
			}
			leaves[function.Name] += float64(sum.Values[i])
		}
		for _, top := range want.TopSelf {
			formattest.Near(t, top.Name, leaves[top.Name], top.Self, 0)
		}
	}
}

func TestProfilesInTraceSamples(t *testing.T) {
	for path, file := range expectedSamples(t, ".json.gz", 3) {
		c := formattest.File(t, traceevent.Format, path)
		var runs []*model.Entry
		for _, e := range c.Entries {
			runs = append(runs, c.Split(e, "run")...)
		}
		runs = slices.DeleteFunc(runs, func(e *model.Entry) bool { return kit.Total(kit.Lens(t, c, "samples"), e) == 0 })
		kit.Equal(t, "runs", len(runs), len(file.CPUProfiles))
		slices.SortStableFunc(runs, func(a, b *model.Entry) int { return a.Value("tid").Compare(b.Value("tid")) })
		slices.SortFunc(file.CPUProfiles, func(a, b expectedRun) int { return cmp.Or(a.TID-b.TID, cmp.Compare(a.ID, b.ID)) })
		for i, want := range file.CPUProfiles {
			e := runs[i]
			kit.Equal(t, "thread", fmt.Sprintln(e.Value("pid"), e.Value("tid"), e.Value("thread")), fmt.Sprintln(want.PID, want.TID, want.Thread))
			kit.Equal(t, "partial", e.Partial, false)
			want.check(t, c, e)
		}
	}
}

func TestTraceEventSamples(t *testing.T) {
	for path, file := range expectedSamples(t, "trace-event/", 7) {
		c := formattest.File(t, traceevent.Format, path)
		kit.Equal(t, path, len(c.Entries), len(file.Speedscope.Profiles))
		for i, want := range file.Speedscope.Profiles {
			e := c.Entries[i]
			for _, column := range []string{"pid", "tid"} {
				if id := column + " " + e.Value(column).String(); !strings.Contains(want.Name, id) {
					t.Errorf("%s is not in %q", id, want.Name)
				}
			}
			leaves := map[string]float64{}
			for _, top := range want.TopSelf {
				name, _, _ := strings.Cut(top.Name, " {") // speedscope adds the event's args
				leaves[name] += top.Self * 1e3
			}
			lens := model.Lens{Collection: c, Measure: e.Default}
			kit.Equal(t, path, kit.Total(lens, e), want.WeightInStacks*1e3)
			kit.Equal(t, path, formattest.Leaves(t, lens, e), leaves)
		}
	}
}
