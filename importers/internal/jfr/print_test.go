package jfr

import (
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp/cmpopts"

	"flamebook/importers/internal/formattest"
	"flamebook/importers/internal/shared/javaname"
	"flamebook/model"
	"flamebook/testdata/kit"
)

type printedThread struct {
	OSThreadID int64
	JavaName   string
}

type printedClass struct{ Name string }

type printedEvent struct {
	Type   string
	Values struct {
		StartTime                  time.Time
		Duration                   string
		SampledThread, EventThread *printedThread
		PreviousOwner              *printedThread
		MonitorClass, ObjectClass  printedClass
		Weight, TLABSize           float64
		AllocationSize             float64
		StackTrace                 struct {
			Truncated bool
			Frames    []struct {
				Method struct {
					Name string
					Type struct{ Name string }
				}
			}
		}
	}
}

func (e printedEvent) weight(t *testing.T) float64 {
	switch v := e.Values; {
	case v.Duration != "":
		length, err := time.ParseDuration(strings.ToLower(strings.TrimPrefix(v.Duration, "PT")))
		kit.Must(t, err)
		return float64(length)
	case v.SampledThread != nil:
		return 1
	case v.TLABSize > 0:
		return v.TLABSize
	}
	return e.Values.Weight + e.Values.AllocationSize
}

func (e printedEvent) stack() string {
	var names []string
	if e.Values.StackTrace.Truncated {
		names = append(names, truncatedName)
	}
	for _, frame := range slices.Backward(e.Values.StackTrace.Frames) {
		names = append(names, javaname.Class(frame.Method.Type.Name)+"."+frame.Method.Name)
	}
	if names == nil {
		return model.NoStack
	}
	return strings.Join(names, ";")
}

func printed(t *testing.T, path string, types ...string) []printedEvent {
	out, err := exec.Command(kit.Program(t, "jfr"), "print", "--json", "--stack-depth", "100", "--events", strings.Join(types, ","), path).Output()
	kit.Must(t, err)
	var whole struct {
		Recording struct{ Events []printedEvent }
	}
	kit.Must(t, json.Unmarshal(out, &whole))
	if len(whole.Recording.Events) == 0 {
		t.Fatalf("the recording has no %v", types)
	}
	return whole.Recording.Events
}

// agreesWithPrint compares every stack of every thread and measure with the JDK's own reader.
func agreesWithPrint(t *testing.T, path string) {
	events := printed(t, path, slices.Sorted(maps.Keys(measureOf))...)
	want, got := map[string]float64{}, map[string]float64{}
	c := formattest.File(t, Format, path)
	for _, e := range events {
		owner := e.Values.EventThread
		if e.Values.SampledThread != nil {
			owner = e.Values.SampledThread
			// The tool's own conversion of ticks goes through a float.
			lens, at := kit.Lens(t, c, measureOf[e.Type]), e.Values.StartTime.UnixNano()
			lens.Window = model.Window{From: model.Edge{Set: true, OwnClock: true, Nanos: at - 2}, Until: model.Edge{Set: true, OwnClock: true, Nanos: at + 2}}
			kit.Equal(t, "a sample at its time", kit.Total(lens, c.Entries...) > 0, true)
		}
		if weight := e.weight(t); weight != 0 {
			want[fmt.Sprint(owner.OSThreadID, " ", measureOf[e.Type], " ", e.stack())] += weight
		}
	}
	for _, e := range c.Entries {
		for _, id := range e.Measures() {
			for names, value := range kit.Stacks(t, model.Lens{Collection: c, Measure: id}, e) {
				got[fmt.Sprint(e.Value("tid"), " ", c.Measures[id].Name, " ", names)] += value
			}
		}
	}
	t.Logf("%d events in %d stacks", len(events), len(want))
	kit.Equal(t, "values", got, want, cmpopts.EquateApprox(1e-7, 0))
}

func TestFixtureAgreesWithTheJDK(t *testing.T) {
	agreesWithPrint(t, kit.WriteFile(t, t.TempDir(), "bakery.jfr", formattest.Unpacked(t, kit.Fixture(fixture))))
}

func TestFreshRecordingAgreesWithTheJDK(t *testing.T) {
	kit.Program(t, "javac") // which running from source needs
	path := filepath.Join(t.TempDir(), "fresh.jfr")
	out, err := exec.Command(kit.Program(t, "java"), "-Dfile.encoding=UTF-8", kit.Fixture("jfr/Bakery.java"), path, "400").CombinedOutput()
	if err != nil {
		t.Fatalf("%v: %s", err, out)
	}
	agreesWithPrint(t, path)
	waits := totals(formattest.File(t, Format, path))
	kit.Equal(t, "it slept and used a file", waits["sleep_wait"] > 0 && waits["io_wait"] > 0, true)
	printed(t, path, "jdk.SocketRead")
	c := formattest.File(t, Format, path)
	pausesAgree(t, c, printed(t, path, pauseEvent))
	for label, name := range map[string]func(printedEvent) string{
		"class":          func(e printedEvent) string { return javaname.Class(e.Values.MonitorClass.Name) },
		"previous_owner": func(e printedEvent) string { return cmp.Or(e.Values.PreviousOwner, &printedThread{}).JavaName },
	} {
		lastFramesAgree(t, c.WithLastFrame(label), "lock_wait", printed(t, path, "jdk.JavaMonitorEnter"), name)
	}
	allocated := func(e printedEvent) string { return javaname.Class(e.Values.ObjectClass.Name) }
	lastFramesAgree(t, c.WithLastFrame("class"), "alloc_space", printed(t, path, "jdk.ObjectAllocationSample"), allocated)
}

func pausesAgree(t *testing.T, c *model.Collection, events []printedEvent) {
	slices.SortFunc(events, func(a, b printedEvent) int { return a.Values.StartTime.Compare(b.Values.StartTime) })
	var got, want []float64
	for _, e := range events {
		lens := model.Lens{Collection: c, Window: model.Window{From: model.Edge{Set: true, OwnClock: true, Nanos: e.Values.StartTime.UnixNano()}}}
		from, _ := lens.Edges(c.Entries[0])
		want = append(want, float64(from), e.weight(t))
	}
	for _, mark := range c.Marks(c.Entries) {
		got = append(got, float64(mark.From), float64(mark.Until-mark.From))
	}
	kit.Equal(t, "the starts and lengths of the pauses", got, want, cmpopts.EquateApprox(0, 2))
}

func lastFramesAgree(t *testing.T, c *model.Collection, measure string, events []printedEvent, last func(printedEvent) string) {
	want := map[string]float64{}
	for _, e := range events {
		if weight := e.weight(t); weight != 0 {
			want[strings.TrimSuffix(e.stack()+";"+last(e), ";")] += weight
		}
	}
	kit.Equal(t, measure+" by last frame", kit.Stacks(t, kit.Lens(t, c, measure), c.Entries...), want, cmpopts.EquateApprox(1e-7, 0))
}
