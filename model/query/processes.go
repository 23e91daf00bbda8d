package query

import (
	"cmp"
	"math"
	"slices"
	"strings"

	"flamebook/model"
	"flamebook/model/grid"
	"flamebook/model/memreport"
	"flamebook/model/paint"
	"flamebook/model/view"
)

// A ProcessChange is how the processes of one name differ between two memory reports. As in
// about:memory's "Load and diff", they are added up, and count as 0 on a side that has none.
type ProcessChange struct {
	Name string  `json:"name"`
	Base float64 `json:"base"`
	New  float64 `json:"new"`
	// Numbers are those that stand alone and have changed, such as resident.
	Numbers []NumberChange `json:"numbers"`
}

// A NumberChange is one such number.
type NumberChange struct {
	Name string  `json:"name"`
	Unit string  `json:"unit"`
	Base float64 `json:"base"`
	New  float64 `json:"new"`
}

// The types of Firefox's processes for pages, with site isolation and without.
const isolatedSite, sharedSites = "webIsolated", "web"

func isReport(e *model.Entry) bool { return e.Origin.Frames == model.ReporterFrames }

func areReports(rows []*grid.Row) bool {
	return len(rows) > 0 && !slices.ContainsFunc(grid.Entries(rows), func(e *model.Entry) bool { return !isReport(e) })
}

// isOneSided is true of a process that is in only one of two reports. It is all new, or all gone.
func (in comparedInput) isOneSided(base, rest []*grid.Row) bool {
	if in.baseline.Where == "" || len(base) > 0 == (len(rest) > 0) || !areReports(in.table.Working) {
		return false
	}
	all, err := in.sheet.Select(view.Rows{})
	if err != nil {
		return false
	}
	baseline, others, err := all.Divide(in.baseline.Where)
	return err == nil && len(baseline) > 0 && len(others) > 0
}

// isLoneProcess is true while stepping to such a process, where rows are grouped by process.
// Outside is the part of the current row that is not in the baseline.
func (in comparedInput) isLoneProcess(baseline, outside []*grid.Row) bool {
	isMixed := len(outside) > 0 && len(outside[0].Entries) < len(in.current.Entries)
	hasSides := in.baseline.Where != "" && len(baseline) > 0 || in.baseline.Moment != "" && len(in.moments.present) > 0
	return hasSides && !isMixed && slices.Equal(in.groupBy, []string{model.ProcessColumn}) && areReports(in.table.Working)
}

// ProcessChanges returns the largest change first, and nothing unless memory reports are compared.
func (a *Answer) ProcessChanges() (changes []ProcessChange) {
	if !a.Comparing() || a.State.Shares || !areReports(slices.Concat(a.base.all, a.shown.all)) {
		return nil
	}
	isIsolated := func(e *model.Entry) bool {
		return strings.HasPrefix(e.Value(model.ProcessColumn).String(), isolatedSite)
	}
	sides := [2][]*model.Entry{grid.Entries(a.base.all), grid.Entries(a.shown.all)}
	// Against a Firefox that does not isolate sites, the processes of all sites are one.
	mergesSites := len(sides[0]) > 0 && len(sides[1]) > 0 && slices.ContainsFunc(sides[0], isIsolated) != slices.ContainsFunc(sides[1], isIsolated)
	for side, rows := range []*rowSet{a.base, a.shown} {
		observations := float64(max(1, len(rows.rows)))
		for _, e := range sides[side] {
			name := e.Value(model.ProcessColumn).String()
			if mergesSites && isIsolated(e) {
				name = sharedSites
			}
			at := slices.IndexFunc(changes, func(c ProcessChange) bool { return c.Name == name })
			if at < 0 {
				at, changes = len(changes), append(changes, ProcessChange{Name: name, Numbers: []NumberChange{}})
			}
			change := &changes[at]
			*onSide(side, &change.Base, &change.New) += a.Lens.Part(e, a.Filter.Kept()).Amount.Float() / observations
			change.addNumbers(a.Lens, e, side, observations)
		}
	}
	for i := range changes {
		changes[i].Numbers = slices.DeleteFunc(changes[i].Numbers, func(n NumberChange) bool { return n.Base == n.New })
		slices.SortFunc(changes[i].Numbers, func(a, b NumberChange) int { return model.CompareNatural(a.Name, b.Name) })
	}
	slices.SortStableFunc(changes, func(a, b ProcessChange) int { return cmp.Compare(math.Abs(b.New-b.Base), math.Abs(a.New-a.Base)) })
	return changes
}

// onSide picks the baseline's figure for side 0, and else the other.
func onSide(side int, base, shown *float64) *float64 {
	if side == 0 {
		return base
	}
	return shown
}

func (c *ProcessChange) addNumbers(lens model.Lens, e *model.Entry, side int, observations float64) {
	for _, measure := range e.Measures() {
		lens.With(measure).Each(e, 1, func(_ model.StackID, labels model.LabelsID, value int64) {
			if value != 0 { // only a leaf has one
				return
			}
			report, role := memreport.FromLabels(lens.Collection.Labels(labels))
			if role != memreport.Aside || report.Path == "" {
				return
			}
			number, amount := NumberChange{Name: memreport.Unescape(report.Path), Unit: model.Count}, float64(report.Amount)
			switch report.Units {
			case memreport.Bytes:
				number.Unit = model.Bytes
			case memreport.Percent:
				number.Unit, amount = model.Percent, amount/100
			}
			at := slices.IndexFunc(c.Numbers, func(n NumberChange) bool { return n.Name == number.Name })
			if at < 0 {
				at, c.Numbers = len(c.Numbers), append(c.Numbers, number)
			}
			*onSide(side, &c.Numbers[at].Base, &c.Numbers[at].New) += amount / observations
		})
	}
}

// processDetails lists the processes of a comparison, or for just one, its numbers.
func processDetails(a *Answer) (details []Detail) {
	changes := a.ProcessChanges()
	if len(changes) == 0 {
		return nil
	}
	if len(changes) == 1 {
		details = append(details, heading("Change in other measurements"))
		for _, n := range changes[0].Numbers {
			details = append(details, fact(paint.Signed(n.New-n.Base, n.Unit), n.Name))
		}
		return details
	}
	details = append(details, heading("Change by process"))
	sides := reportSides{grid.Entries(a.base.all), grid.Entries(a.shown.all), len(grid.Entries(a.Table.Working))}
	for _, change := range changes {
		line := fact(paint.Signed(change.New-change.Base, a.Lens.Unit()), change.Name)
		line.Go = func(s view.State) view.State { return keepProcess(sides.pin(s), change.Name) }
		details = append(details, line)
	}
	return details
}

func keepProcess(s view.State, name string) view.State {
	term := grid.Term(model.ProcessColumn, "=", model.TextValue(name))
	if name == sharedSites {
		term = "(" + term + " or " + grid.Term("type", "=", model.TextValue(isolatedSite)) + ")"
	}
	s.Where = grid.And(s.Where, term)
	return s
}

// reportSides are the entries that are compared, and how many the working set has.
type reportSides struct {
	base, shown []*model.Entry
	working     int
}

// pin names the sides of a comparison with an earlier moment. Once only one process is kept,
// the first and the latest moment would be those that it lived to see.
func (r reportSides) pin(s view.State) view.State {
	if s.Baseline.Moment == "" {
		return s
	}
	var baseline []string
	for _, e := range r.base {
		file := e.Value(model.FileColumn)
		term := grid.Term(model.FileColumn, "=", file)
		if slices.ContainsFunc(r.shown, func(other *model.Entry) bool { return other.Value(model.FileColumn) == file }) {
			term = grid.Term(model.KeyColumn, "=", model.TextValue(e.Key))
		}
		baseline = append(baseline, term)
	}
	if both := slices.Concat(r.base, r.shown); len(both) < r.working {
		s.Entries = nil
		for _, e := range both {
			s.Entries = append(s.Entries, e.Key)
		}
	}
	s.Baseline = view.Baseline{Where: strings.Join(slices.Compact(baseline), " or ")}
	return s
}
