// Package gt reads Glamorous Toolkit's diagnostic reports, and Pharo's message tallies.
package gt

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"flamebook/importers/internal/shared/member"
	"flamebook/model"
	"flamebook/model/store"
)

// Other is the JSON of Glamorous Toolkit that holds no stacks, so that it is refused with a reason.
var Other = member.Format{Name: "gt", Sniff: sniffOther, Read: readOther}

func sniffOther(m *member.Member) bool {
	name := typeOf(m)
	return name == store.MetaType || strings.HasPrefix(name, "gt") && strings.HasSuffix(name, "Report")
}

func readOther(m *member.Member, _ *model.Builder) error {
	switch name := typeOf(m); name {
	case store.MetaType:
		return errors.New("only describes a report: open the report's folder")
	case tallyType:
		text, err := m.Folder.Open(siblingName(m, ".txt"))
		if err != nil {
			return errors.New("a message tally's call tree is in the .txt file beside this one, which is missing")
		}
		text.Close()
		return member.ErrCompanion
	default:
		return fmt.Errorf("a Glamorous Toolkit report of the unsupported type %q", name)
	}
}

// origin is what any report may say about where it came from.
type origin struct {
	uid   string
	image map[string]string
}

var imageColumns = [][2]string{
	{"gtVersion", "gt_version"}, {"gtVmVersion", "vm_version"},
	{"pharoVmVersion", "pharo_vm_version"}, {"pharoImageVersion", "pharo_version"},
}

func (o origin) describe(entry *model.Draft) {
	if strings.Trim(o.uid, "0-") != "" {
		entry.Identity = strings.ToLower(o.uid)
		entry.Set(store.UIDColumn, model.TextValue(entry.Identity))
	}
	for _, names := range imageColumns {
		if version := o.image[names[0]]; version != "" {
			entry.Set(names[1], model.TextValue(version))
		}
	}
}

// ownColumns are those that a saved entry's facts must not replace.
var ownColumns = []string{
	store.TypeColumn, store.StoredColumn, store.UIDColumn, store.StorageIDColumn,
	model.SourceColumn, model.PathColumn, model.FileColumn, model.FormatColumn,
}

// Describe gives an entry the facts of its report's meta.json, which hold over those of the data.
func Describe(entry *model.Draft, meta *store.Meta) {
	if meta.Label != "" {
		entry.Label = meta.Label
	}
	entry.Set(store.TypeColumn, model.TextValue(meta.Type))
	entry.Set(store.StoredColumn, model.TimeValue(meta.StoredAt))
	entry.Set(store.StorageIDColumn, model.TextValue(meta.StorageID))
	if meta.Machine != "" {
		entry.Set(store.MachineColumn, model.TextValue(meta.Machine))
	}
	if (origin{meta.UID, meta.Image}).describe(entry); entry.Identity != "" && meta.Part != "" {
		entry.Identity += "#" + meta.Part
	}
	for _, cell := range meta.Cells {
		if slices.Contains(ownColumns, cell.Column) {
			entry.SetLabel(cell.Column, cell.Value)
		} else {
			entry.Set(cell.Column, cell.Value)
		}
	}
}

// rows begins the entries of one report. Their names may repeat, but their parts must not,
// or they would be taken for copies.
type rows struct {
	builder *model.Builder
	taken   map[string]int
}

func newRows(b *model.Builder) rows { return rows{b, map[string]int{}} }

func (r rows) begin(name string) *model.Draft {
	part := name
	for r.taken[part] > 0 {
		r.taken[name]++
		part = name + "~" + strconv.Itoa(r.taken[name])
	}
	r.taken[part] = 1
	entry := r.builder.Entry(part)
	entry.Label = name
	return entry
}

func push(b *model.Builder, stack model.StackID, name string) model.StackID {
	return b.Push(stack, b.Named(b.Text(name)))
}

// stackOf takes frames from the innermost. One that is truncated may have lost its root.
func stackOf(b *model.Builder, frames []string, truncated bool) (stack model.StackID) {
	if len(frames) == 0 {
		return push(b, 0, "(no stack)")
	}
	if truncated {
		stack = push(b, 0, "(truncated)")
	}
	for i := len(frames) - 1; i >= 0; i-- {
		stack = push(b, stack, frames[i])
	}
	return stack
}

// figure is a whole number that may be missing.
type figure struct {
	value int64
	known bool
}

func known(value int64) figure { return figure{value, true} }

func (f figure) minus(g figure) figure {
	difference := f.value - g.value
	return figure{difference, f.known && g.known && difference < f.value == (g.value > 0)}
}

func (f figure) in(unit string) model.Value {
	if !f.known {
		return model.Value{}
	}
	return model.NumberValue(model.Whole(f.value), unit)
}

func flag(set bool) model.Value { return model.TextValue(strconv.FormatBool(set)) }
