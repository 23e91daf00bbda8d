// Package gt reads Glamorous Toolkit's diagnostic reports, and Pharo's message tallies.
package gt

import (
	"errors"
	"fmt"
	"strconv"
	"strings"

	"flamebook/importers/internal/shared/member"
	"flamebook/importers/internal/shared/stored"
	"flamebook/model"
	"flamebook/model/store"
)

// Other is the JSON of Glamorous Toolkit that holds no stacks, so that it is refused with a reason.
var Other = member.Format{Name: "gt", Sniff: sniffOther, Read: readOther, UsuallyStored: true}

func sniffOther(m *member.Member) bool {
	if sniffProcesses(m) || sniffCollections(m) || typeOf(m) == tallyType {
		return false
	}
	name := typeOf(m)
	return name == store.MetaType || strings.HasPrefix(name, "gt") && strings.HasSuffix(name, "Report")
}

func readOther(m *member.Member, _ *model.Builder) error {
	switch name := typeOf(m); name {
	case store.MetaType:
		return errors.New("only describes a report: open the report's folder")
	default:
		return fmt.Errorf("a Glamorous Toolkit report of the unsupported type %q", name)
	}
}

// origin is what any report may say about where it came from.
type origin struct {
	uid   string
	image map[string]string
}

func (o origin) describe(entry *model.Draft) { stored.SetOrigin(entry, o.uid, o.image) }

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
		stack = b.Push(stack, frameOf(b, frames[i]))
	}
	return stack
}

// frameOf names a block by its method, so that builds merge, and keeps its source as the system
// name. That source can itself hold " in ".
func frameOf(b *model.Builder, description string) model.FrameID {
	at := strings.LastIndex(description, " in ")
	if at < 0 {
		return b.Named(b.Text(description))
	}
	symbol := model.Symbol{Name: b.Text("[]" + description[at:])}
	if source := description[:at]; source != "[]" {
		symbol.SystemName = b.Text(source)
	}
	return b.Frame(model.Frame{Symbol: b.Symbol(symbol)})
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
