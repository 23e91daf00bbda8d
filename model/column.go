package model

import (
	"slices"
	"strings"
)

// The names of the standard columns. Folder levels are dir1, dir2 and so on.
const (
	EntryColumn    = "entry"
	KeyColumn      = "key"
	SourceColumn   = "source"
	PathColumn     = "path"
	FileColumn     = "file"
	FormatColumn   = "format"
	TimeColumn     = "time"
	DurationColumn = "duration"
	ProcessColumn  = "process"
	PIDColumn      = "pid"
	ThreadColumn   = "thread"
	TIDColumn      = "tid"

	DirColumnPrefix = "dir"
	// LabelColumnPrefix goes before a label's name where that name is taken.
	LabelColumnPrefix = "label."
)

var standardColumns = []string{
	EntryColumn, KeyColumn, SourceColumn, PathColumn, DirColumnPrefix, FileColumn, FormatColumn,
	ProcessColumn, PIDColumn, ThreadColumn, TIDColumn, TimeColumn, DurationColumn,
}

// StandardRank returns a standard column's place in the grid, or -1 for any other name.
// Folder levels share one place.
func StandardRank(name string) int {
	if level, ok := strings.CutPrefix(name, DirColumnPrefix); ok {
		if level == "" || !allDigits(level) {
			return -1
		}
		name = DirColumnPrefix
	}
	return slices.Index(standardColumns, name)
}

// Cell is one fact about an entry.
type Cell struct {
	Column string
	Value  Value
}

type cells []Cell

func (c cells) get(column string) Value {
	for i := range c {
		if c[i].Column == column {
			return c[i].Value
		}
	}
	return Value{}
}

func (c *cells) set(column string, value Value) {
	*c = slices.DeleteFunc(*c, func(cell Cell) bool { return cell.Column == column })
	if value.kind != Empty {
		*c = append(*c, Cell{column, value})
	}
}

// setLabel adds a fact that the input named, moving aside where the name is taken.
func (c *cells) setLabel(name string, value Value) {
	if old := c.get(name); old == value {
		return
	} else if old.kind != Empty || StandardRank(name) >= 0 {
		name = LabelColumnPrefix + name
	}
	c.set(name, value)
}
