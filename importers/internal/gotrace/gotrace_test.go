package gotrace

import (
	"bytes"
	"os/exec"
	"runtime/trace"
	"sync"
	"testing"

	"github.com/google/pprof/profile"

	"flamebook/importers/internal/formattest"
	"flamebook/model"
	"flamebook/testdata/kit"
)

const fixture = "gotrace/mill.trace"

func TestRecording(t *testing.T) {
	c, want := formattest.Recorded(t, Format, "go-trace", "bakery.trace")
	want.Check(t, c, formattest.Reading{Measure: "samples"})
	want.Check(t, c, formattest.Reading{Measure: "cpu", Factor: 1e7})
	want.Also["sync delay, ns"].Check(t, c, formattest.Reading{Measure: syncWait})
	want.Also["sched delay, ns"].Check(t, c, formattest.Reading{Measure: schedWait})
}

func TestFixture(t *testing.T) { formattest.Binary(t, Format, fixture) }

func TestWaitsAreThoseOfGoToolTrace(t *testing.T) {
	if testing.Short() {
		return // the tool is built on first use
	}
	c := formattest.File(t, Format, kit.Fixture(fixture))
	for kind, measure := range map[string]string{"sync": syncWait, "sched": schedWait, "syscall": syscallWait} {
		out, err := exec.CommandContext(t.Context(), kit.Program(t, "go"), "tool", "trace", "-pprof="+kind, kit.Fixture(fixture)).Output()
		kit.Must(t, err)
		p, err := profile.ParseData(out)
		kit.Must(t, err)
		want := 0.0
		for _, s := range p.Sample {
			want += float64(s.Value[1])
		}
		kit.Equal(t, kind, kit.Total(kit.Lens(t, c, measure), c.Entries...), want)
	}
}

func TestAGoroutinesStatesFillItsLife(t *testing.T) {
	c := formattest.File(t, Format, kit.Fixture(fixture))
	for _, e := range c.Entries {
		if e.Value(model.TIDColumn).String() == "1" {
			duration := e.Value(model.DurationColumn).Amount().Float()
			formattest.Near(t, "wall", kit.Total(kit.Lens(t, c, "wall"), e), duration, duration/100)
			return
		}
	}
	t.Fatal("the main goroutine has no row")
}

func TestManyGoroutinesShareRows(t *testing.T) {
	var data bytes.Buffer
	kit.Must(t, trace.Start(&data))
	var all sync.WaitGroup
	for range mostRows + 2000 {
		all.Go(func() {})
	}
	all.Wait()
	trace.Stop()
	c := formattest.Bytes(t, Format, "input", data.Bytes())
	formattest.Near(t, "rows", float64(len(c.Entries)), mostRows+50, 50)
	formattest.Mentions(t, formattest.Warnings(c), "share a row")
	kit.Equal(t, "default", c.Measures[c.Entries[0].Default].Name, syncWait)
}

func FuzzRead(f *testing.F) { formattest.Fuzz(f, Format, fixture) }
