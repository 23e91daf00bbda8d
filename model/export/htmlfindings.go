package export

import (
	"slices"

	"flamebook/model/grid"
	"flamebook/model/query"
	"flamebook/model/view"
)

// A pageFinding is a finding, with the row and the function that show it if the page holds them.
type pageFinding struct {
	Type, Text, Chain string
	IsShown           bool
	Entry             string
	Function          int
}

// findings returns the causes of a comparison, and then the other findings about the working set.
func (p *pageWriter) findings(rows []*grid.Row) (found []pageFinding, checked []string, err error) {
	var causes []query.Finding
	if p.Comparing() {
		causes, err = p.Causes()
		if err != nil {
			return nil, nil, err
		}
	}
	for _, cause := range causes {
		written := p.finding(cause, rows)
		written.Type = "cause"
		found = append(found, written)
	}
	if p.Each {
		return found, nil, nil
	}
	report, err := p.Findings("")
	if err != nil {
		return found, []string{"Nothing could be looked for: " + err.Error() + "."}, p.ctx.Err()
	}
	for _, finding := range report.Findings {
		found = append(found, p.finding(finding, rows))
	}
	return found, report.Checked, nil
}

func (p *pageWriter) finding(f query.Finding, rows []*grid.Row) pageFinding {
	written := pageFinding{Type: string(f.Type), Text: OneLine(f.Text)}
	if len(f.Chain) > 1 {
		written.Chain = OneLine(chainEnd(f))
	}
	index, isHeld := p.page.Functions.indexes[p.Lens.Collection.FunctionNamed(f.Function, f.Qualifier)]
	written.Function, written.IsShown = index, isHeld && f.Measure == p.State.Measure
	isCurrent := func(row *grid.Row) bool { return row.Key == f.View.Current }
	if f.View.Mode != view.Merge && f.View.Stepping() && slices.ContainsFunc(rows, isCurrent) {
		written.Entry = f.View.Current
	}
	return written
}
