package grid

import (
	"errors"
	"fmt"
	"slices"

	"flamebook/model"
	"flamebook/model/internal/factor"
	"flamebook/model/internal/lazy"
	"flamebook/model/view"
)

// kindColumn says what sort of profile an entry is.
const kindColumn = "kind"

// Layout returns how the sheet's runs relate. It is for the other packages of the model.
func (t *Table) Layout() *factor.Layout { return t.sheet.layout }

// addGuessed comes after all other columns, so that these give way to any name of the user's
// own, and no released column moves in a CSV file.
func (s *Sheet) addGuessed() {
	c := s.lens.Collection
	name := kindColumn
	for s.taken(name) {
		name = "entry." + name
	}
	s.add(&Column{Name: name, guessed: true, value: func(r *Row) model.Value { return model.TextValue(r.Entries[0].Kind()) }})

	s.version = s.addFactor(factor.VersionRole, s.layout.Version)
	s.host = s.addFactor(factor.HostRole, s.layout.Host)
	began := func(e *model.Entry) model.Value { return model.TimeValue(s.layout.Time(c.RunOf(e))) }
	if !s.taken(model.TimeColumn) && slices.ContainsFunc(c.Entries, func(e *model.Entry) bool { return began(e).Kind() != model.Empty }) {
		s.add(&Column{Name: model.TimeColumn, guessed: true, value: s.storeEach(began)})
	}
}

// addFactor heads a level of the path with its role. A part of a name gets a column of its own.
// It returns the factor's column, or nil.
func (s *Sheet) addFactor(role string, f factor.Factor) *Column {
	column := find(s.columns, f.Column)
	switch {
	case !f.Exists() || s.taken(role):
	case f.Column == "":
		column = &Column{Name: role, guessed: true, value: s.storeEach(func(e *model.Entry) model.Value {
			return model.TextValue(f.Of(s.lens.Collection.RunOf(e)))
		})}
		s.add(column)
	case model.StandardRank(f.Column) >= 0:
		column.role = role
	}
	return column
}

// Version returns the fact that tells versions apart, or nil.
func (t *Table) Version() *Column { return t.sheet.version }

// Host returns the fact that tells hosts apart, or nil.
func (t *Table) Host() *Column { return t.sheet.host }

// Pairable returns the facts by which two sides may be alike, best first: the host, and then the levels of the path.
func (t *Table) Pairable() (columns []*Column) {
	if t.sheet.host != nil {
		columns = append(columns, t.sheet.host)
	}
	for _, name := range t.sheet.layout.LevelColumns() {
		if column := find(t.sheet.columns, name); column != nil && !column.uniform && column != t.sheet.host {
			columns = append(columns, column)
		}
	}
	return columns
}

// rename passes over a heading that is taken, and a column that this collection lacks.
func (s *Sheet) rename(renames []view.Rename) {
	for _, rename := range renames {
		if column := find(s.columns, rename.Column); column != nil && !s.taken(rename.Title) {
			column.title = rename.Title
		}
	}
}

// CheckTitle returns why a column cannot have a heading, or nil. An empty one is its usual heading.
func (t *Table) CheckTitle(column *Column, title string) error {
	switch other := find(t.sheet.columns, title); {
	case other != nil && other.Name != column.Name:
		return fmt.Errorf("another column is called %s", title)
	case columnInTerm().FindString(title) != title:
		return errors.New("a heading has only letters, digits, dots and underscores, so that a filter can name it")
	}
	return nil
}

var columnInTerm = lazy.Regexp(`^[\pL\d_.]+`)

// Titled returns a filter term with its column under the heading that the grid shows.
func (t *Table) Titled(term string) string {
	return columnInTerm().ReplaceAllStringFunc(term, func(name string) string {
		if column := find(t.sheet.columns, name); column != nil && len(name) < len(term) && term[len(name)] != ' ' {
			return column.Title()
		}
		return name
	})
}

// findKinds notes which kinds there are, and which columns tell no rows of a kind apart.
func (s *Sheet) findKinds() {
	byKind := map[string][]*Row{}
	for _, row := range s.rows {
		kind := row.kind
		if byKind[kind] == nil {
			s.kinds = append(s.kinds, kind)
		}
		byKind[kind] = append(byKind[kind], row)
	}
	if len(s.kinds) < 2 {
		return
	}
	for _, column := range s.columns {
		column.uniformIn = map[string]bool{}
		for kind, rows := range byKind {
			first := column.value(rows[0])
			column.uniformIn[kind] = column.uniform || !slices.ContainsFunc(rows, func(r *Row) bool { return column.value(r) != first })
		}
	}
}

// Kinds counts, for each kind that the collection has, the entries that pass the filter.
// The choice of a kind has no say in it.
func (t *Table) Kinds() map[string]int { return t.kinds }
