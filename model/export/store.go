package export

import (
	"bytes"
	"context"
	"crypto/sha256"
	"fmt"
	"slices"
	"strings"

	"flamebook/model"
	"flamebook/model/flame"
	"flamebook/model/grid"
	"flamebook/model/query"
	"flamebook/model/store"
	"flamebook/model/view"
)

// Store saves the working set's entries into a report store, each whole and as a report of
// its own. One that pprof cannot hold is left out and listed. Any other failure ends the saving.
func Store(ctx context.Context, folder string, c *model.Collection, state view.State) (saved int, refused []model.Problem, err error) {
	entries, err := wholeEntries(ctx, c, state)
	if err != nil {
		return 0, nil, err
	}
	everything, err := flame.Compile(c, view.Frames{})
	if err != nil {
		return 0, nil, err
	}
	for _, e := range entries {
		j := &job{Answer: &query.Answer{}, ctx: ctx}
		j.Lens, j.Filter = model.Lens{Collection: c, Measure: e.Default}, everything
		report, err := j.report(e)
		if ctx.Err() != nil {
			return saved, refused, ctx.Err()
		} else if err != nil {
			refused = append(refused, model.Problem{Path: e.Key, Reason: err.Error()})
			continue
		}
		if err := report.Save(folder); err != nil {
			return saved, refused, err
		}
		saved++
	}
	return saved, refused, nil
}

// wholeEntries undoes a split, since a part must not be taken for a copy of the whole.
func wholeEntries(ctx context.Context, c *model.Collection, state view.State) ([]*model.Entry, error) {
	answer, err := new(query.Engine).Ask(ctx, c, state)
	if err != nil {
		return nil, err
	}
	wanted := map[*model.Entry]bool{}
	for _, e := range grid.Entries(answer.Table.Working) {
		wanted[e.Whole()] = true
	}
	return slices.DeleteFunc(slices.Clone(c.Entries), func(e *model.Entry) bool { return !wanted[e] }), nil
}

func (j *job) report(e *model.Entry) (*store.Report, error) {
	var data bytes.Buffer
	if err := j.writeSides(&data, []pprofSide{{[]*model.Entry{e}, 1, 1, false}}, ""); err != nil {
		return nil, err
	}
	kind, wasProfile := strings.CutPrefix(e.Value(store.TypeColumn).String(), store.ProfileTypePrefix)
	if !wasProfile && e.Default != model.NoMeasure {
		kind = j.Lens.Collection.Measures[e.Default].Name
	}
	report := store.NewReport(kind, data.Bytes())
	report.Label, report.Partial, report.Machine = e.Label, e.Partial, e.Value(store.MachineColumn).String()
	report.UID, report.Part, _ = strings.Cut(e.Identity, "#")
	if e.Identity == "" {
		// Saving the entry again, even after a restart, must give a copy and not a second report.
		digest := sha256.Sum256(fmt.Appendf(nil, "%s\x00%s", e.Key, data.Bytes()))
		report.UID = store.UID([16]byte(digest[:]))
	}
	report.Cells = slices.DeleteFunc(slices.Clone(e.Cells()), func(cell model.Cell) bool {
		return isLocationColumn(cell.Column) || e.Identity != "" && slices.Contains(storeColumns, cell.Column)
	})
	return report, nil
}

var storeColumns = []string{store.TypeColumn, store.StoredColumn, store.UIDColumn, store.StorageIDColumn, store.MachineColumn}

// isLocationColumn reports whether a column says where an entry was read from.
func isLocationColumn(column string) bool {
	return slices.Contains([]string{model.SourceColumn, model.PathColumn, model.FileColumn, model.FormatColumn}, column) ||
		strings.HasPrefix(column, model.DirColumnPrefix) && model.StandardRank(column) >= 0
}
