package query

import (
	"flamebook/model"
	"flamebook/model/paint"
)

// Heading is the top of a column in the grid or a panel.
type Heading struct {
	// Name is what the column is sorted by, and its title.
	Name    string
	Numeric bool
	// Order is 1 if rows rise by this column, -1 if they fall, and else 0.
	Order int
	// Strong marks the column of the chosen measure.
	Strong bool
}

// Cell is a figure or a name, ready to be drawn.
type Cell struct {
	Text string
	// Bar is the length of the bar behind it, from 0 to 1.
	Bar  float64
	Tone Tone
	// Place follows a function's name where there is room: its file or module.
	Place string
}

func nameCell(c *model.Collection, id model.FunctionID) Cell {
	return Cell{Text: c.Name(id), Place: paint.ShortPlace(c.Function(id))}
}

// Tone is what a cell's colour says.
type Tone uint8

// The tones.
const (
	Plain Tone = iota
	Faint
	Strong
	// More is for a real increase or an outlier, and Less for a real decrease.
	More
	Less
)
