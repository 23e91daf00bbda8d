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
	sorted := *t
	sorted.Rows = inOrder(t.Rows, column, falling)
	sorted.index()
	return &sorted, nil
}

// SortColumn returns the column that an order goes by, or nil.
func (t *Table) SortColumn(order string) *Column {
	name, _ := view.SortColumn(order)
	return find(t.Columns, name)
}

func inOrder(rows []*Row, column *Column, falling bool) []*Row {
	// A key is small, and decides alone unless two are equal, so sorting stays in the cache.
	type key struct {
		near  float64
		place int32
		exact bool
	}
	values, keys, sorted := make([]model.Value, len(rows)), make([]key, 0, len(rows)), make([]*Row, 0, len(rows))
	var empty []*Row
	for i, row := range rows {
		values[i] = column.value(row)
		switch {
		case values[i].Kind() == model.Empty:
			empty = append(empty, row)
		case column.Kind == model.Text:
			keys = append(keys, key{place: int32(i)})
		default:
			amount := values[i].Amount()
			keys = append(keys, key{amount.Float(), int32(i), amount.Per == 1 && max(amount.Units, -amount.Units) < 1<<53})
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
		sorted = append(sorted, rows[k.place])
	}
	return append(sorted, empty...)
}
