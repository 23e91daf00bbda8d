package query

import (
	"cmp"
	"math"
	"slices"
	"strconv"
	"strings"

	"flamebook/model"
	"flamebook/model/paint"
	"flamebook/model/view"
)

// Source is the source panel: the selected function's lines, with their costs.
type Source struct {
	// Title is the function and its file, and Note what a reader must know. Either can be empty.
	Title, Note string
	Headings    []Heading
	Lines       []SourceLine
	// Hottest is a position in Lines.
	Hottest int
}

// SourceLine is a row of the source panel.
type SourceLine struct {
	Cells []Cell
	// Path is empty unless an editor can open the line.
	Path   string
	Number int64
}

// sourcePlacesInput keeps one Sources for as long as the user's choice stands.
type sourcePlacesInput struct {
	folders  []string
	mappings []view.PathMapping
}

func (in sourcePlacesInput) compute() *Sources {
	return &Sources{Folders: in.folders, mappings: in.mappings}
}

// sourceOf is no stage, so that a file that was edited is read anew.
func sourceOf(a *Answer, function model.FunctionID, sources *Sources) (*Source, error) {
	if function == 0 {
		return &Source{Note: "Select a frame to see its source."}, nil
	}
	s := &Source{Title: a.Lens.Collection.Name(function)}
	listings, err := a.Listings(function, sources)
	if err != nil {
		s.Note = err.Error()
		return s, a.ctx.Err()
	}
	if len(listings) == 0 {
		s.Note = "There are no lines of this function here."
		return s, nil
	}
	s.Title += "   " + model.BaseName(listings[0].File)
	s.Hottest = listings[0].Hottest
	columns := []string{selfColumn, totalColumn, "line"}
	if a.Comparing() {
		columns = []string{baseColumn, newColumn, changeColumn, "line"}
	}
	for _, name := range columns {
		s.Headings = append(s.Headings, Heading{Name: name, Numeric: true})
	}
	s.Headings = append(s.Headings, Heading{})
	var notes []string
	for i, listing := range listings {
		if i > 0 {
			s.Lines = append(s.Lines, SourceLine{Cells: append(make([]Cell, len(columns)), Cell{Text: "in " + cmp.Or(listing.File, "no file"), Tone: Faint})})
		}
		s.addLines(a, listing)
		notes = append(notes, slices.DeleteFunc(listing.Notes, func(note string) bool { return slices.Contains(notes, note) })...)
	}
	s.Note = strings.Join(notes, " ")
	return s, nil
}

func (s *Source) addLines(a *Answer, listing Listing) {
	figure := func(amount model.Amount) Cell {
		if amount.Units == 0 {
			return Cell{}
		}
		return Cell{Text: amount.Human(a.Lens.Unit())}
	}
	for _, line := range listing.Lines {
		row := SourceLine{Cells: []Cell{figure(line.Self), figure(line.Total)}, Number: line.Number}
		if a.Comparing() {
			row.Cells = []Cell{figure(line.BaseTotal), figure(line.Total), lineChange(a, line)}
		} else {
			row.Cells[1].Bar = line.Heat
		}
		number, text := Cell{Text: strconv.FormatInt(line.Number, 10), Tone: Faint}, Cell{Text: strings.ReplaceAll(line.Text, "\t", "    ")}
		if line.Number == 0 {
			number.Text, text.Tone = "gone", Faint
		} else if listing.onDisk {
			row.Path = listing.Place
		}
		row.Cells = append(row.Cells, number, text)
		s.Lines = append(s.Lines, row)
	}
}

func lineChange(a *Answer, line ListedLine) Cell {
	unit := a.ChangeUnit()
	switch {
	case line.Change > 0:
		return Cell{Text: paint.Signed(line.Change, unit), Bar: line.Heat, Tone: More}
	case line.Change < 0:
		return Cell{Text: paint.Signed(line.Change, unit), Bar: math.Abs(line.Heat), Tone: Less}
	}
	return Cell{}
}
