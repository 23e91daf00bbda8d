package gecko

import (
	"math"
	"slices"

	"flamebook/importers/internal/shared/jsonread"
	"flamebook/importers/internal/shared/linked"
)

// column holds numbers as JavaScript wrote them. NaN stands for null.
type column []float64

// at returns NaN past the end too, because writers drop trailing nulls.
func (c column) at(row int) float64 {
	if uint(row) < uint(len(c)) {
		return c[row]
	}
	return math.NaN()
}

// index returns a reference to another row, or linked.None for null and for what is negative.
func (c column) index(row int) int {
	if value := c.at(row); value >= 0 {
		return int(min(value, math.MaxInt32))
	}
	return linked.None
}

// natural returns a line or an address, or 0 if there is none.
func (c column) natural(row int) int64 {
	if value := c.at(row); value > 0 && value < math.MaxInt64 {
		return int64(value)
	}
	return 0
}

// table is the wanted columns of a table by name, whichever way it was written.
type table struct {
	columns    map[string]column
	rows       int
	weightType string
}

// readTable reads a processed table, which is an object of columns, or a raw one, which
// is a list of rows and a schema.
func readTable(r *jsonread.Reader, wanted ...string) table {
	t := table{columns: map[string]column{}}
	var schema map[string]int
	var byPosition []column
	for key := range r.Object() {
		switch {
		case key == "schema":
			schema = readSchema(r)
		case key == "data":
			byPosition, t.rows = readRows(r, positions(schema, wanted))
		case key == "weightType":
			t.weightType = r.String()
		case slices.Contains(wanted, key) && r.Peek() != jsonread.Null:
			t.columns[key] = jsonread.AppendNumbers(r, make(column, 0, t.rows), 1, r.Cell)
			t.rows = max(t.rows, len(t.columns[key]))
		}
	}
	for _, name := range wanted {
		if at, has := schema[name]; has && at < len(byPosition) && byPosition[at] != nil {
			t.columns[name] = byPosition[at]
		}
	}
	return t
}

// widest is more columns than any raw table has.
const widest = 32

func readSchema(r *jsonread.Reader) map[string]int {
	schema := map[string]int{}
	for name := range r.Object() {
		if at := r.Int(); at >= 0 && at < widest {
			schema[name] = int(at)
		} else {
			r.Failf("%d is not the position of a column", at)
		}
	}
	return schema
}

// positions marks the columns to keep: all of them, while the schema is still to come.
func positions(schema map[string]int, wanted []string) (keep [widest]bool) {
	for at := range keep {
		keep[at] = schema == nil
	}
	for _, name := range wanted {
		if at, has := schema[name]; has {
			keep[at] = true
		}
	}
	return keep
}

func readRows(r *jsonread.Reader, keep [widest]bool) (columns []column, rows int) {
	columns = make([]column, widest)
	for row := range r.Rows(widest) {
		for at, value := range row {
			if keep[at] && !math.IsNaN(value) {
				columns[at] = columns[at].with(rows, value)
			}
		}
		rows++
	}
	return columns, rows
}

// with sets a row past the end, and makes those between null.
func (c column) with(row int, value float64) column {
	for len(c) < row {
		c = append(jsonread.Grow(c), math.NaN())
	}
	return append(jsonread.Grow(c), value)
}

// stringList is a table of strings end to end. Most belong to markers, and are never interned.
type stringList struct {
	data []byte
	ends []int
}

func readStrings(r *jsonread.Reader) (list stringList) {
	list.ends = jsonread.Append(r, nil, func() int {
		list.data = append(list.data, r.Bytes()...)
		return len(list.data)
	})
	return list
}

// at returns "" for an index that is not there.
func (l *stringList) at(index int) string {
	switch {
	case !l.has(index):
		return ""
	case index == 0:
		return string(l.data[:l.ends[0]])
	}
	return string(l.data[l.ends[index-1]:l.ends[index]])
}

func (l *stringList) has(index int) bool { return uint(index) < uint(len(l.ends)) }
