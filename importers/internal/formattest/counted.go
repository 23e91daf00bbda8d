package formattest

import (
	"bytes"
	"encoding/json"
	"math"
	"slices"
	"strconv"
	"strings"
	"testing"

	"flamebook/importers/internal/shared/sampled"
	"flamebook/model"
	"flamebook/testdata/kit"
)

// Near fails the test if a figure is further from the wanted one than allowed.
func Near(t testing.TB, what string, got, want, allowed float64) {
	t.Helper()
	if math.Abs(got-want) > allowed {
		t.Errorf("%s: got %.15g, want %.15g", what, got, want)
	}
}

// Decoded reads a file of expected values.
func Decoded[T any](t testing.TB, path string) (decoded T) {
	t.Helper()
	decoder := json.NewDecoder(bytes.NewReader(kit.ReadFile(t, path)))
	decoder.UseNumber()
	kit.Must(t, decoder.Decode(&decoded))
	return decoded
}

// Counted is what another tool counted in a recording, under that tool's names.
type Counted struct {
	Measures []struct {
		Name, Unit     string
		Samples, Total float64
		Threads        []CountedThread
	}
}

// Scalar is the text of a JSON string, number or boolean. Null is empty.
type Scalar string

// UnmarshalJSON implements json.Unmarshaler.
func (s *Scalar) UnmarshalJSON(data []byte) error {
	if data[0] == '"' || data[0] == 'n' {
		return json.Unmarshal(data, (*string)(s))
	}
	*s = Scalar(data)
	return nil
}

// CountedThread is one thread's part of a measure.
type CountedThread struct {
	Name           string
	PID, TID       Scalar
	Samples, Total float64
	TopSelf        []Leaf `json:"top_self"`
}

// Leaf is the samples that end in one function.
type Leaf struct {
	Function, Module string
	Total            float64
}

// Find returns the one entry of a counted thread.
func (want CountedThread) Find(t testing.TB, c *model.Collection) *model.Entry {
	t.Helper()
	found := slices.DeleteFunc(slices.Clone(c.Entries), func(e *model.Entry) bool {
		differs := func(column string, id Scalar) bool { return id != "" && e.Value(column).String() != string(id) }
		return e.Value(model.ThreadColumn).String() != want.Name || differs(model.PIDColumn, want.PID) || differs(model.TIDColumn, want.TID)
	})
	if len(found) != 1 {
		t.Fatalf("%d entries for the thread %s %v/%v", len(found), want.Name, want.PID, want.TID)
	}
	return found[0]
}

// Check compares the thread's total and top functions with a measure that is factor times
// as fine. Addresses are compared within their page, since ours are relative to a module.
func (want CountedThread) Check(t testing.TB, lens model.Lens, factor, allowed float64) {
	t.Helper()
	e := want.Find(t, lens.Collection)
	Near(t, e.Key, kit.Total(lens, e), want.Total*factor, allowed)
	leaves := leavesBySpelling(t, lens, e)
	for _, top := range want.TopSelf {
		got := leaves[top.Function]
		for name, value := range leaves {
			if offset := inPage(name); offset >= 0 && offset == inPage(top.Function) && value == top.Total*factor {
				got = value
			}
		}
		Near(t, e.Key+": "+top.Function, got, top.Total*factor, allowed)
	}
}

func inPage(name string) int {
	_, digits, _ := strings.Cut(name, "0x")
	address, err := strconv.ParseUint(digits, 16, 64)
	if err != nil {
		return -1
	}
	return int(address & 0xfff)
}

// CheckEvents compares the rows, counts and totals of a recording of events with the file
// NAME.expected.json beside its path. Translate gives the function and module under which
// a leaf must be found: any module if that is "", and no function if it cannot be compared.
func CheckEvents(t *testing.T, path string, c *model.Collection, translate func(Leaf) (function, module string)) {
	t.Helper()
	rows := map[*model.Entry]bool{}
	for _, event := range Decoded[Counted](t, strings.TrimSuffix(path, ".gz")+".expected.json").Measures {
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
			e := thread.Find(t, c)
			rows[e] = true
			kit.Equal(t, e.Key+" has a pid", e.Value(model.PIDColumn).String() != "", thread.PID != "")
			kit.Equal(t, e.Key+" has a tid", e.Value(model.TIDColumn).String() != "", thread.TID != "")
			kit.Equal(t, e.Key+" "+name, kit.Total(total, e), thread.Total)
			kit.Equal(t, e.Key+" "+name+" samples", kit.Total(count, e), thread.Samples)
			self := leavesByModule(t, total, e)
			for _, leaf := range thread.TopSelf {
				if function, module := translate(leaf); function != "" {
					kit.Equal(t, e.Key+" "+function, self[[2]string{function, module}], leaf.Total)
				}
			}
		}
	}
	kit.Equal(t, "rows", len(c.Entries), len(rows))
}
