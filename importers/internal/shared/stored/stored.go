// Package stored turns what a report store says about a report into the facts of its entries.
package stored

import (
	"slices"
	"strings"

	"flamebook/importers/internal/shared/standard"
	"flamebook/model"
	"flamebook/model/store"
)

// reservedColumns are those that a saved entry's facts must not replace.
var reservedColumns = []string{
	store.TypeColumn, store.StoredColumn, store.UIDColumn, store.StorageIDColumn,
	model.SourceColumn, model.PathColumn, model.FileColumn, model.FormatColumn,
}

// Describe gives an entry the facts of its report's meta.json, which override those of the data.
func Describe(entry *model.Draft, meta *store.Meta) {
	if meta.Label != "" {
		entry.Label = meta.Label
	}
	entry.Bookkeeping = isBookkeeping
	entry.Set(store.TypeColumn, model.TextValue(meta.Type))
	entry.Set(store.StoredColumn, model.TimeValue(meta.StoredAt))
	entry.Set(store.StorageIDColumn, model.TextValue(meta.StorageID))
	if meta.Machine != "" {
		entry.Set(store.MachineColumn, model.TextValue(meta.Machine))
	}
	describeRun(entry, meta)
	SetOrigin(entry, meta.UID, meta.Image)
	if entry.Identity != "" && meta.Part != "" {
		entry.Identity += "#" + meta.Part
	}
	for _, cell := range meta.Cells {
		if slices.Contains(reservedColumns, cell.Column) {
			entry.SetLabel(cell.Column, cell.Value)
		} else {
			entry.Set(cell.Column, cell.Value)
		}
	}
}

// TargetColumn names the program that a report was recorded from. The report's label begins with it.
const TargetColumn = "target"

// describeRun takes a recording's target from its column and type, which stores of every version
// have. That gives the host and path of its URL, or has the name that the user gave in place of the host.
func describeRun(entry *model.Draft, meta *store.Meta) {
	profile, isProfile := strings.CutPrefix(meta.Type, store.ProfileTypePrefix)
	if !isProfile {
		entry.Target = meta.Machine
		return
	}
	at := slices.IndexFunc(meta.Cells, func(cell model.Cell) bool { return cell.Column == TargetColumn })
	if at < 0 {
		return
	}
	target := meta.Cells[at].Value.String()
	if !strings.HasPrefix(meta.Label, target+" · "+profile) {
		return
	}
	if !strings.HasSuffix(target, "/pprof") {
		target += "/debug/pprof"
	}
	switch profile {
	case "cpu":
		profile = "profile"
	case "allocs":
		entry.Default = standard.AllocSpace.Name // Go says so only in a snapshot
	}
	entry.Target, entry.AskedDuration = target+"/"+profile, entry.Value(model.DurationColumn) != model.Value{}
}

// isBookkeeping is true of a stored entry's ids, and of the names of folders and files that
// only repeat its type, day or storage id.
func isBookkeeping(e *model.Entry, column string) bool {
	isID := column == store.StorageIDColumn || column == store.UIDColumn
	isPathPart := column == model.FileColumn || strings.HasPrefix(column, model.DirColumnPrefix) && model.StandardRank(column) >= 0
	if !isID && !isPathPart {
		return false
	}
	id := e.Value(store.StorageIDColumn).String()
	if isID {
		return id != ""
	}
	name, reportType := e.Value(column).String(), e.Value(store.TypeColumn).String()
	day, _, _ := strings.Cut(e.Value(store.StoredColumn).String(), "T")
	return id != "" && (name == id || name == day || name == reportType || strings.HasPrefix(name, reportType+"."))
}

// ImageColumns names a column for each key of a meta.json's imageData.
var ImageColumns = []struct{ Key, Column string }{
	{"gtVersion", "gt_version"}, {"gtVmVersion", "vm_version"},
	{"pharoVmVersion", "pharo_vm_version"}, {"pharoImageVersion", "pharo_version"},
}

// SetOrigin gives an entry a report's uid and image versions, which both its meta.json and
// its data may state. A uid of zeros is no uid.
func SetOrigin(entry *model.Draft, uid string, image map[string]string) {
	if strings.Trim(uid, "0-") != "" {
		entry.Identity = strings.ToLower(uid)
		entry.Set(store.UIDColumn, model.TextValue(entry.Identity))
	}
	for _, names := range ImageColumns {
		if version := image[names.Key]; version != "" {
			entry.Set(names.Column, model.TextValue(version))
		}
	}
}
