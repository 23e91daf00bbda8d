package grid

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"flamebook/model"
	"flamebook/model/view"
)

// Role is where a column's values come from.
type Role uint8

// The roles of a column.
const (
	// Fact is something that the source or the path says about an entry.
	Fact Role = iota
	// Identity is a row's label or key.
	Identity
	// Tally counts dumps, or the entries of a group.
	Tally
	// Total is a measure's total.
	Total
	// Pinned is what a row spends in some frames.
	Pinned
	// Score is how unusual a row is.
	Score
)

// Column is one column of the grid.
type Column struct {
	Name string
	Role Role
	// Kind is that of its cells, or Text if they differ.
	Kind model.Kind
	unit string
	// title is its role or the user's own heading, or empty. role stays known as a name under a heading of the user's.
	title, role string
	// guessed is set if we made the column from others.
	guessed bool
	// uniform is set if all rows have the same cell, whatever the filter.
	uniform bool
	// uniformIn is the same within each kind. It is nil if there is only one.
	uniformIn map[string]bool
	// asked is set if the column exists because the user asked for it.
	asked   bool
	Measure string   // of a Total
	pin     view.Pin // of a Pinned

	value func(*Row) model.Value
	coded func() *codedCells                        // of a fact that entries have; else nil
	over  func([]*model.Entry) (model.Value, error) // a Pinned's value for several entries
}

// Value returns a row's cell. The row must be from the same table.
func (c *Column) Value(row *Row) model.Value { return c.value(row) }

// Title returns the column's heading. Filters, sorts and groups take it as they do its name.
func (c *Column) Title() string { return cmp.Or(c.title, c.role, c.Name) }

func (c *Column) isUniform(kind string) bool { return c.uniform || c.uniformIn[kind] }

func stored(values []model.Value) func(*Row) model.Value {
	return func(r *Row) model.Value { return values[r.index] }
}

// inferKind finds the column's kind, and whether it is uniform.
func (c *Column) inferKind(rows []*Row) {
	c.uniform = true
	var first model.Value
	for i, row := range rows {
		value := c.value(row)
		if i == 0 {
			first = value
		}
		c.uniform = c.uniform && value == first
		switch {
		case value.Kind() == model.Empty:
		case c.Kind == model.Empty:
			c.Kind, c.unit = value.Kind(), value.Unit()
		case c.Kind != value.Kind():
			c.Kind, c.unit = model.Text, ""
		}
		if !c.uniform && (c.Kind == model.Text || c.Kind != model.Empty && c.Role != Fact) {
			return
		}
	}
}

// combine returns the cell of a group: a sum, or the fact that all its rows share.
func (c *Column) combine(rows []*Row) (model.Value, error) {
	switch c.Role {
	case Pinned:
		return c.over(Entries(rows))
	case Total, Tally:
		return c.sum(rows)
	}
	shared := c.value(rows[0])
	if slices.ContainsFunc(rows[1:], func(r *Row) bool { return c.value(r) != shared }) {
		return model.Value{}, nil
	}
	return shared, nil
}

func (c *Column) sum(rows []*Row) (total model.Value, err error) {
	var sum model.Amount
	has := false
	for _, row := range rows {
		if value := c.value(row); value.Kind() == model.Number {
			sum, err = sum.Plus(value.Amount())
			if err != nil {
				return model.Value{}, fmt.Errorf("%s: %w", c.Name, err)
			}
			has = true
		}
	}
	return numberIf(has, sum, c.unit), nil
}

func find(columns []*Column, name string) *Column {
	for _, column := range columns {
		if column.Name == name {
			return column
		}
	}
	for _, column := range columns {
		if name != "" && (column.title == name || column.role == name) {
			return column
		}
	}
	return nil
}

func lookUp(columns []*Column, name string) (*Column, error) {
	if column := find(columns, name); column != nil {
		return column, nil
	}
	if name == UnusualColumn {
		return nil, fmt.Errorf("%s is worked out from the filtered rows, so it can only be sorted by", name)
	}
	names := make([]string, len(columns))
	for i, column := range columns {
		names[i] = column.Title()
	}
	return nil, fmt.Errorf("unknown column %q%s", name, Suggestion(name, names))
}

// Suggestion ends a message about an unknown name. It names the nearest of the known
// names, or lists them if none is near.
func Suggestion(name string, known []string) string {
	const listed = 24
	if len(known) == 0 {
		return ""
	}
	distance := func(other string) int {
		return editDistance([]rune(strings.ToLower(name)), []rune(strings.ToLower(other)))
	}
	nearest := slices.MinFunc(known, func(a, b string) int { return distance(a) - distance(b) })
	if distance(nearest) <= max(2, len(name)/2) || strings.HasPrefix(nearest, name) {
		return fmt.Sprintf("; did you mean %q?", nearest)
	}
	if len(known) > listed {
		known = append(known[:listed:listed], "and more")
	}
	return "; there are " + strings.Join(known, ", ")
}

// editDistance counts insertions, deletions, changes and swaps of neighbours.
func editDistance(a, b []rune) int {
	older, previous, current := make([]int, len(b)+1), make([]int, len(b)+1), make([]int, len(b)+1)
	for j := range previous {
		previous[j] = j
	}
	for i := range a {
		current[0] = i + 1
		for j := range b {
			change := previous[j]
			if a[i] != b[j] {
				change++
			}
			current[j+1] = min(change, previous[j+1]+1, current[j]+1)
			if i > 0 && j > 0 && a[i] == b[j-1] && a[i-1] == b[j] {
				current[j+1] = min(current[j+1], older[j-1]+1)
			}
		}
		older, previous, current = previous, current, older
	}
	return previous[len(b)]
}
