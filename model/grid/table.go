package grid

import (
	"context"
	"fmt"
	"math"
	"slices"

	"flamebook/model"
	"flamebook/model/view"
)

// Choice is a part of view.Rows.
type Choice uint8

// The choices that can fail to fit a collection.
const (
	ExtractChoice Choice = iota
	SplitChoice
	PinsChoice
	WhereChoice
	EntriesChoice
	GroupChoice
	SortChoice
	KindChoice
)

// ChoiceError says which of the user's choices does not fit the collection.
type ChoiceError struct {
	Choice Choice
	// Name is the one column or key that is at fault, for a choice that lists several.
	Name string
	Err  error
}

func (e *ChoiceError) Error() string { return e.Err.Error() }
func (e *ChoiceError) Unwrap() error { return e.Err }

// Table is the grid: the rows that pass the filter. It never changes.
type Table struct {
	Columns []*Column
	// Rows holds those that are ticked off too.
	Rows []*Row
	// Working is the working set.
	Working []*Row
	// All counts the entries before the filter, and Kept those of the working set.
	All, Kept int
	Grouped   bool

	sheet   *Sheet
	kind    string // "" for all
	kinds   map[string]int
	groupBy []*Column
	off     map[string]bool
	indexes map[string]int // of the sheet's rows, or of the groups
	places  []place        // by that index
}

// place is where a row is in Rows and in Working. One that is ticked off has the
// position of the next working row.
type place struct {
	row, position    int32
	present, working bool
}

// Select filters, ticks and groups the rows. They stay in natural order.
func (s *Sheet) Select(choices view.Rows) (*Table, error) {
	return s.SelectContext(context.Background(), choices)
}

// SelectContext is Select that can be cancelled.
func (s *Sheet) SelectContext(ctx context.Context, choices view.Rows) (*Table, error) {
	passes, err := s.compile(choices.Where)
	if err != nil {
		return nil, &ChoiceError{WhereChoice, "", err}
	}
	t := &Table{Columns: s.listedColumns(), All: len(s.rows), Grouped: len(choices.GroupBy) > 0, sheet: s, indexes: s.indexes, off: setOf(choices.TickedOff)}
	if choices.Kind != "" && !slices.Contains(s.kinds, choices.Kind) {
		return nil, &ChoiceError{KindChoice, "", fmt.Errorf("no entry is of the kind %q%s", choices.Kind, Suggestion(choices.Kind, s.kinds))}
	}
	t.kind, t.kinds = choices.Kind, make(map[string]int, len(s.kinds))
	for _, kind := range s.kinds {
		t.kinds[kind] = 0
	}
	for _, name := range choices.GroupBy {
		column, err := lookUp(s.columns, name)
		if err != nil {
			return nil, &ChoiceError{GroupChoice, name, fmt.Errorf("group by: %w", err)}
		}
		t.groupBy = append(t.groupBy, column)
	}
	wanted, met := setOf(choices.Entries), map[string]bool{}
	t.Rows = make([]*Row, 0, len(s.rows))
	for _, row := range s.rows {
		if err := ctx.Err(); err != nil {
			return nil, err
		}
		isWanted := len(wanted) == 0
		if len(wanted) > 0 {
			for _, key := range t.keysOf(row) {
				if wanted[key] {
					met[key], isWanted = true, true
				}
			}
		}
		if !isWanted || !passes(row) {
			continue
		}
		t.kinds[row.kind]++
		if (t.kind == "" || row.kind == t.kind) && (!t.Grouped || !t.TickedOff(row)) {
			t.Rows = append(t.Rows, row)
		}
	}
	for _, key := range choices.Entries {
		if !met[key] {
			return nil, &ChoiceError{EntriesChoice, key, s.unknownKey(key)}
		}
	}
	if t.Grouped {
		if err := t.group(); err != nil {
			return nil, err
		}
	}
	t.index()
	return t, nil
}

func setOf(keys []string) map[string]bool {
	set := make(map[string]bool, len(keys))
	for _, key := range keys {
		set[key] = true
	}
	return set
}

func (s *Sheet) unknownKey(key string) error {
	for _, row := range s.rows {
		if row.Label == key || model.BaseName(row.Key) == key {
			return fmt.Errorf("no entry has the key %q; did you mean %q?", key, row.Key)
		}
	}
	return fmt.Errorf("no entry has the key %q", key)
}

func (t *Table) index() {
	t.Working, t.places, t.Kept = make([]*Row, 0, len(t.Rows)), make([]place, max(len(t.indexes), len(t.sheet.rows))), 0
	for i, row := range t.Rows {
		t.places[row.index] = place{int32(i), int32(len(t.Working)), true, !t.TickedOff(row)}
		if t.places[row.index].working {
			t.Working, t.Kept = append(t.Working, row), t.Kept+len(row.Entries)
		}
	}
}

func (t *Table) place(key string) place {
	if index, found := t.indexes[key]; found {
		return t.places[index]
	}
	return place{}
}

// Column returns the column with a name, or nil.
func (t *Table) Column(name string) *Column { return find(t.Columns, name) }

// Index returns a key's place in Rows, or -1.
func (t *Table) Index(key string) int {
	if at := t.place(key); at.present {
		return int(at.row)
	}
	return -1
}

// Position returns a key's place in Working, and whether it is in the working set.
// A row that is ticked off has the place of the next one that is not.
func (t *Table) Position(key string) (position int, working bool) {
	at := t.place(key)
	return int(at.position), at.working
}

// PositionOf is Position for a row of the same working set, in this or any other order.
func (t *Table) PositionOf(row *Row) int { return int(t.places[row.index].position) }

// UnusualColumn is the name of the column of outlier scores.
const UnusualColumn = "unusual"

// WithScores returns the table with the column of outlier scores, by key.
func (t *Table) WithScores(scores map[string]float64) *Table {
	column := &Column{Name: UnusualColumn, Role: Score, Kind: model.Number, asked: true, value: func(r *Row) model.Value {
		score, has := scores[r.Key]
		return numberIf(has, model.Amount{Units: int64(math.Round(10 * score)), Per: 10}, "")
	}}
	scored := *t
	scored.Columns = append(slices.DeleteFunc(slices.Clone(t.Columns), func(c *Column) bool { return c.Name == UnusualColumn }), column)
	return &scored
}

// Summary is what a column comes to over the working set.
type Summary struct {
	// Total is empty for a column that does not add up.
	Total model.Value
	// Overflow is set if the total does not fit in 64 bits.
	Overflow bool
	// Largest is the greatest absolute value of a column that is drawn with bars, else 0.
	Largest float64
}

// Summarize returns a column's cell in the totals row, and the scale of its bars.
func (t *Table) Summarize(column *Column) (summary Summary) {
	if column.Role == Fact || column.Role == Identity {
		return summary
	}
	for _, row := range t.Rows {
		summary.Largest = max(summary.Largest, math.Abs(column.value(row).Amount().Float()))
	}
	if column.Role != Score {
		total, err := column.combine(t.Working)
		summary.Total, summary.Overflow = total, err != nil
	}
	return summary
}
