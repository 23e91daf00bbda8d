package perfetto

import (
	"encoding/json"
	"fmt"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"flamebook/importers/internal/formattest"
	"flamebook/model"
	"flamebook/model/heap"
	"flamebook/testdata/kit"
)

type expected struct {
	Collections []struct {
		Kind, Name string
		Cases      []struct {
			Window []int64 `json:"window_ns"`
			Rows   []expectedRow
			Merged figures
		}
	}
}

type expectedRow struct {
	PID, TID        json.Number
	Process, Thread string
	Dumps           int
	DumpTime        json.Number `json:"dump_ns"`
	figures
}

type figures struct {
	Totals map[string]float64
	Stacks map[string]stacks
}

type stacks = map[string]float64

func window(from, until int64) model.Window {
	return model.Window{From: model.Edge{Set: true, OwnClock: true, Nanos: from}, Until: model.Edge{Set: true, OwnClock: true, Nanos: until}}
}

func TestSamples(t *testing.T) {
	paths := kit.Samples(t, "perfetto/*.pftrace")
	kit.Equal(t, "samples", len(paths), 17)
	for _, path := range paths {
		t.Run(filepath.Base(path), func(t *testing.T) {
			var want expected
			kit.Must(t, json.Unmarshal(kit.ReadFile(t, strings.TrimSuffix(path, "pftrace")+"expected.json"), &want))
			c, err := formattest.Read(Format, formattest.Member("input", kit.ReadFile(t, path)))
			if len(want.Collections) == 0 {
				formattest.Mentions(t, fmt.Sprint(err), "a Perfetto trace without stack samples")
				return
			}
			kit.Must(t, err)
			want.check(t, c)
		})
	}
}

func (want expected) check(t *testing.T, c *model.Collection) {
	for _, collection := range want.Collections {
		prefix := ""
		if collection.Kind == "heap" && collection.Name != "libc.malloc" {
			prefix = collection.Name + ":"
		}
		for _, test := range collection.Cases {
			var in model.Window
			if test.Window != nil {
				in = window(test.Window[0], test.Window[1])
			} else {
				kit.Equal(t, "rows", len(c.Entries), len(test.Rows))
			}
			for _, row := range test.Rows {
				e := row.find(t, c)
				dumps, _ := model.Lens{Collection: c, Window: in}.Dumps(e)
				kit.Equal(t, "dumps", dumps, row.Dumps)
				kit.Equal(t, "dump time", e.Value("dump_time").String(), row.DumpTime.String())
				row.check(t, c, prefix, in, e)
			}
			test.Merged.check(t, c, prefix, in, c.Entries...)
		}
	}
}

func (row expectedRow) find(t *testing.T, c *model.Collection) *model.Entry {
	for _, e := range c.Entries {
		if e.Value(model.PIDColumn).String() == row.PID.String() && e.Value(model.TIDColumn).String() == row.TID.String() {
			kit.Equal(t, "process", e.Value(model.ProcessColumn).String(), row.Process)
			kit.Equal(t, "thread", e.Value(model.ThreadColumn).String(), row.Thread)
			kit.Equal(t, "partial", e.Partial, false)
			return e
		}
	}
	t.Fatalf("no row for %s/%s", row.PID, row.TID)
	return nil
}

// Perfetto has no frame for the roots, and calls a frame without a symbol "unknown".
var unsymbolized = regexp.MustCompile(`^[\w.]+\+0x[0-9a-f]+`)

func (want figures) check(t *testing.T, c *model.Collection, prefix string, in model.Window, entries ...*model.Entry) {
	ownName := strings.NewReplacer("object_size", heap.SizeMeasure, "object_count", heap.ObjectsMeasure)
	for measure, total := range want.Totals {
		lens := kit.Lens(t, c, prefix+ownName.Replace(measure))
		lens.Window = in
		got := stacks{}
		for stack, value := range kit.Stacks(t, lens, entries...) {
			got[unsymbolized.ReplaceAllString(strings.TrimPrefix(stack, heap.GCRoots+";"), "unknown")] += value
		}
		kit.Equal(t, measure, kit.Total(lens, entries...), total)
		kit.Equal(t, measure+" stacks", got, formattest.WithoutParameters(want.Stacks[measure]))
	}
}
