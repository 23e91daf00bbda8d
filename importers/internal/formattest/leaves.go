package formattest

import (
	"bytes"
	"encoding/json"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
	"testing"

	"flamebook/importers/internal/shared/member"
	"flamebook/model"
	"flamebook/testdata/kit"
)

// Leaves returns an entry's self values by function name.
func Leaves(t testing.TB, lens model.Lens, e *model.Entry) map[string]float64 {
	t.Helper()
	sum, err := lens.Sum([]*model.Entry{e})
	kit.Must(t, err)
	c, leaves := lens.Collection, map[string]float64{}
	for i, stack := range sum.Stacks {
		_, frame := c.Stack(stack)
		leaves[c.Name(c.FunctionOf(frame))] += model.Amount{Units: sum.Values[i], Per: sum.Per}.Float()
	}
	return leaves
}

// Near fails the test if a figure is further from the wanted one than allowed.
func Near(t testing.TB, what string, got, want, allowed float64) {
	if t.Helper(); math.Abs(got-want) > allowed {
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
		Name, Unit string
		Threads    []CountedThread
	}
}

// CountedThread is one thread's part of a measure. Its ids are numbers, strings or null.
type CountedThread struct {
	Name           string
	PID, TID       any
	Samples, Total float64
	TopSelf        []struct {
		Function string
		Total    float64
	} `json:"top_self"`
}

// Find returns the one entry of a counted thread.
func (want CountedThread) Find(t testing.TB, c *model.Collection) *model.Entry {
	t.Helper()
	found := slices.DeleteFunc(slices.Clone(c.Entries), func(e *model.Entry) bool {
		differs := func(column string, id any) bool { return id != nil && e.Value(column).String() != fmt.Sprint(id) }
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
	leaves := Leaves(t, lens, e)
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

// KeysSorted checks that a JSON fixture gives the same result with its keys in rising and in falling order.
func KeysSorted(t *testing.T, format member.Format, name string) {
	t.Helper()
	want := kit.Dump(t, Bytes(t, format, "input", Unpacked(t, kit.Fixture(name))))
	for _, falling := range []bool{false, true} {
		sorted := sortKeys(t, Unpacked(t, kit.Fixture(name)), falling)
		kit.Equal(t, name, kit.Dump(t, Bytes(t, format, "input", sorted)), want)
	}
}

func sortKeys(t *testing.T, text []byte, falling bool) []byte {
	var parts [][]byte
	switch text[0] {
	case '[':
		var items []json.RawMessage
		kit.Must(t, json.Unmarshal(text, &items))
		for _, item := range items {
			parts = append(parts, sortKeys(t, item, falling))
		}
		return fmt.Appendf(nil, "[%s]", bytes.Join(parts, []byte(",")))
	case '{':
		var fields map[string]json.RawMessage
		kit.Must(t, json.Unmarshal(text, &fields))
		for key, value := range fields {
			parts = append(parts, fmt.Appendf(nil, "%q:%s", key, sortKeys(t, value, falling)))
		}
		if slices.SortFunc(parts, bytes.Compare); falling {
			slices.Reverse(parts)
		}
		return fmt.Appendf(nil, "{%s}", bytes.Join(parts, []byte(",")))
	}
	return text
}

// CutShort checks that a file which ends early is refused or says so, and never has
// more of a measure than the whole file. Some cut must give a part of it.
func CutShort(t *testing.T, format member.Format, data []byte, measure string) {
	t.Helper()
	whole := Bytes(t, format, "input", data)
	all, salvaged := kit.Total(kit.Lens(t, whole, measure), whole.Entries...), false
	end := len(bytes.TrimSpace(data))
	for length := 1; length < end; length += 1 + end/400 {
		c, err := Read(format, Member("input", data[:length]))
		if err != nil {
			continue
		}
		if slices.ContainsFunc(c.Entries, func(e *model.Entry) bool { return !e.Partial }) {
			t.Fatalf("cut after %d bytes, an entry is not marked as partial", length)
		}
		if c.MeasureNamed(measure) != model.NoMeasure {
			total := kit.Total(kit.Lens(t, c, measure), c.Entries...)
			if salvaged = salvaged || total > 0; total > all {
				t.Fatalf("cut after %d bytes, it has %v of %v", length, total, all)
			}
		}
	}
	if !salvaged {
		t.Fatal("no cut gave anything")
	}
}
