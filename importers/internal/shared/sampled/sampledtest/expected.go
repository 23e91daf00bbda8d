// Package sampledtest is what the tests of event-sampling formats share.
package sampledtest

import (
	"encoding/json"
	"strconv"
	"strings"
	"testing"

	"flamebook/importers/internal/shared/sampled"
	"flamebook/model"
	"flamebook/testdata/kit"
)

// Expected is the content of a sample's NAME.expected.json.
type Expected struct {
	Measures []struct {
		Name, Unit     string
		Samples, Total float64
		Threads        []Thread
	}
}

// Thread is one thread's share of an event.
type Thread struct {
	Name           string
	PID, TID       *int64
	Samples, Total float64
	TopSelf        []Leaf `json:"top_self"`
}

// Leaf is the samples that end in one function.
type Leaf struct {
	Function, Module string
	Total            float64
}

// Read returns what is expected of the sample at path.
func Read(t testing.TB, path string) (want Expected) {
	t.Helper()
	kit.Must(t, json.Unmarshal(kit.ReadFile(t, strings.TrimSuffix(path, ".gz")+".expected.json"), &want))
	return want
}

// Check compares rows, counts and totals. Translate gives the function and module under
// which a leaf must be found: any module if that is "", and no function if it cannot be compared.
func (want Expected) Check(t *testing.T, c *model.Collection, translate func(Leaf) (function, module string)) {
	t.Helper()
	rows := map[*model.Entry]bool{}
	for _, event := range want.Measures {
		name := event.Name
		if c.MeasureNamed(name) == model.NoMeasure {
			name = sampled.Counter(name).Name
		}
		total, count := kit.Lens(t, c, name), kit.Lens(t, c, "samples")
		if c.MeasureNamed(name+":samples") != model.NoMeasure {
			count = kit.Lens(t, c, name+":samples")
		}
		kit.Equal(t, name+" unit", total.Unit(), event.Unit)
		kit.Equal(t, name, kit.Total(total, c.Entries...), event.Total)
		kit.Equal(t, name+" samples", kit.Total(count, c.Entries...), event.Samples)
		for _, thread := range event.Threads {
			e := thread.find(t, c)
			rows[e] = true
			kit.Equal(t, e.Key+" name", e.Value(model.ThreadColumn).String(), thread.Name)
			kit.Equal(t, e.Key+" "+name, kit.Total(total, e), thread.Total)
			kit.Equal(t, e.Key+" "+name+" samples", kit.Total(count, e), thread.Samples)
			self := leaves(t, total, e)
			for _, leaf := range thread.TopSelf {
				if leaf.Function, leaf.Module = translate(leaf); leaf.Function != "" {
					kit.Equal(t, e.Key+" "+leaf.Function, self[[2]string{leaf.Function, leaf.Module}], leaf.Total)
				}
			}
		}
	}
	kit.Equal(t, "rows", len(c.Entries), len(rows))
}

func (thread Thread) find(t *testing.T, c *model.Collection) *model.Entry {
	t.Helper()
	text := func(id *int64) string {
		if id == nil {
			return ""
		}
		return strconv.FormatInt(*id, 10)
	}
	for _, e := range c.Entries {
		if e.Value(model.PIDColumn).String() == text(thread.PID) && e.Value(model.TIDColumn).String() == text(thread.TID) {
			return e
		}
	}
	t.Fatalf("no row for %s %s/%s", thread.Name, text(thread.PID), text(thread.TID))
	return nil
}

// leaves adds up self values by function and module, and by function alone. Frames without
// a symbol count as [unknown].
func leaves(t *testing.T, lens model.Lens, e *model.Entry) map[[2]string]float64 {
	t.Helper()
	c, self := lens.Collection, map[[2]string]float64{}
	lens.Each(e, 1, func(stack model.StackID, _ model.LabelsID, value int64) {
		_, id := c.Stack(stack)
		frame, name, module := c.Frame(id), c.Name(c.FunctionOf(id)), "[unknown]"
		if frame.Flags&model.Unsymbolized != 0 {
			name = "[unknown]"
		}
		if frame.Module != 0 {
			module = model.BaseName(c.Text(c.Module(frame.Module).File))
		}
		self[[2]string{name, module}] += float64(value)
		self[[2]string{name, ""}] += float64(value)
	})
	return self
}

// Warnings returns a collection's warnings as one text.
func Warnings(c *model.Collection) string {
	var reasons []string
	for _, warning := range c.Warnings {
		reasons = append(reasons, warning.Reason)
	}
	return strings.Join(reasons, "\n")
}

// Mentions ends the test unless a text holds the given words.
func Mentions(t testing.TB, text, words string) {
	t.Helper()
	if !strings.Contains(text, words) {
		t.Fatalf("%q is not in %q", words, text)
	}
}
