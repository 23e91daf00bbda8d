package grid

import (
	"cmp"
	"fmt"
	"slices"

	"flamebook/model"
	"flamebook/model/view"
)

// Sorted returns the table in the given order. Empty cells come last, and ties stay in natural order.
func (t *Table) Sorted(order string) (*Table, error) {
	if order == "" {
		return t, nil
	}
	name, falling := view.SortColumn(order)
	column, err := lookUp(t.Columns, name)
	if err != nil {
		return nil, &ChoiceError{SortChoice, "", fmt.Errorf("sort: %w", err)}
	}
	return t.rearranged(orderOf(t.Rows, column, falling)), nil
}

// rearranged returns the table with the rows at the given places, in that order. It visits the
// rows themselves only in their old order, which is the one that they have in memory.
func (t *Table) rearranged(order []int32) *Table {
	indexes := make([]int32, len(t.Rows))
	for i, row := range t.Rows {
		indexes[i] = int32(row.index)
	}
	moved := *t
	moved.Rows, moved.Working, moved.places = make([]*Row, len(t.Rows)), make([]*Row, 0, len(t.Working)), slices.Clone(t.places)
	for i, from := range order {
		at := &moved.places[indexes[from]]
		moved.Rows[i], at.row, at.position = t.Rows[from], int32(i), int32(len(moved.Working))
		if at.working {
			moved.Working = append(moved.Working, t.Rows[from])
		}
	}
	return &moved
}

// SortColumn returns the column that an order goes by, or nil.
func (t *Table) SortColumn(order string) *Column {
	name, _ := view.SortColumn(order)
	return find(t.Columns, name)
}

// orderOf returns the places of some rows, sorted by a column.
func orderOf(rows []*Row, column *Column, falling bool) []int32 {
	// A key is small, and decides alone unless two are equal, so sorting stays in the cache.
	type key struct {
		near  float64
		place int32
		exact bool
	}
	keys, sorted := make([]key, 0, len(rows)), make([]int32, 0, len(rows))
	var values []model.Value // by place, once a key cannot decide
	var empty []int32
	for i, row := range rows {
		switch value := column.value(row); {
		case value.Kind() == model.Empty:
			empty = append(empty, int32(i))
		case column.Kind == model.Text:
			keys = append(keys, key{place: int32(i)})
		default:
			amount := value.Amount()
			keys = append(keys, key{amount.Float(), int32(i), amount.Per == 1 && max(amount.Units, -amount.Units) < 1<<53})
		}
	}
	if slices.ContainsFunc(keys, func(k key) bool { return !k.exact }) {
		values = make([]model.Value, len(rows))
		for i, row := range rows {
			values[i] = column.value(row)
		}
	}
	slices.SortFunc(keys, func(a, b key) int {
		order := cmp.Compare(a.near, b.near)
		if order == 0 && (!a.exact || !b.exact) {
			order = values[a.place].Compare(values[b.place])
		}
		if falling {
			order = -order
		}
		return cmp.Or(order, int(a.place-b.place))
	})
	for _, k := range keys {
		sorted = append(sorted, k.place)
	}
	return append(sorted, empty...)
}
