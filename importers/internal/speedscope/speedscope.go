// Package speedscope reads speedscope's own JSON, sampled and evented.
package speedscope

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strconv"

	"flamebook/importers/internal/shared/jsonread"
	"flamebook/importers/internal/shared/member"
	"flamebook/importers/internal/shared/thread"
	"flamebook/importers/internal/shared/v8frame"
	"flamebook/model"
)

// Format gives one entry for each profile of the file.
var Format = member.Format{Name: "speedscope", Sniff: sniff, Read: read}

func sniff(m *member.Member) bool {
	return m.HasJSON("shared.frames") || m.HasJSON("profiles[].unit", "profiles[].startValue") ||
		m.HasJSON("profiles[].samples", "profiles[].endValue") || m.HasJSON("profiles[].events", "profiles[].endValue")
}

// file holds the profiles until the end, because their frames may follow them.
type file struct {
	builder  *model.Builder
	frames   []model.FrameID
	profiles []*profile
	damaged  bool
}

func read(m *member.Member, b *model.Builder) error {
	r, f := m.JSON(), file{builder: b}
	for key := range r.Object() {
		switch key {
		case "shared":
			for key := range r.Object() {
				if key == "frames" {
					f.frames = jsonread.Append(r, nil, func() model.FrameID { return readFrame(r, b) })
				}
			}
		case "profiles":
			for range r.Array() {
				f.profiles = append(f.profiles, readProfile(r))
			}
		}
	}
	f.damaged = r.Err() != nil
	r.End()
	if err := m.Salvage(b, r.Err(), slices.ContainsFunc(f.profiles, (*profile).hasStacks)); err != nil {
		return err
	}
	for i, p := range f.profiles {
		if p.cutShort && !p.hasStacks() {
			continue
		}
		name := cmp.Or(p.name, strconv.Itoa(i+1))
		if err := f.record(f.entry(name), p); err != nil {
			return fmt.Errorf("profile %.60q: %w", name, err)
		}
	}
	return nil
}

// entry leaves a file's only profile its file's key and label.
func (f *file) entry(name string) *model.Draft {
	if len(f.profiles) > 1 {
		return thread.Entry(f.builder, thread.ID{Thread: name})
	}
	entry := f.builder.Entry("")
	entry.Set(model.ThreadColumn, model.TextValue(f.profiles[0].name))
	return entry
}

var script = regexp.MustCompile(`^(node|https?):|\.[cm]?[jt]sx?$`)

// readFrame takes a line for that of the definition only in JavaScript. Other writers
// have a frame for each line that was sampled, and those must merge.
func readFrame(r *jsonread.Reader, b *model.Builder) model.FrameID {
	var f v8frame.Function
	for key := range r.Object() {
		switch key {
		case "name":
			f.Name = string(r.ID())
		case "file":
			f.URL = r.String()
		case "line":
			f.Line = r.Int()
		case "col":
			f.Column = r.Int()
		}
	}
	if script.MatchString(f.URL) {
		return f.Frame(b)
	}
	symbol := b.Symbol(model.Symbol{Name: b.Text(f.Name), File: b.Text(f.URL)})
	return b.Frame(model.Frame{Symbol: symbol, Line: max(f.Line, 0), Column: max(f.Column, 0)})
}

// frame returns the frame at an index. Where the list of frames was lost, a number stands in.
func (f *file) frame(index int32) (model.FrameID, error) {
	switch {
	case int(index) < len(f.frames):
		return f.frames[index], nil
	case f.damaged:
		return f.builder.Named(f.builder.Text(fmt.Sprintf("[frame %d]", index))), nil
	}
	return 0, fmt.Errorf("there is no frame %d among the %d shared frames", index, len(f.frames))
}
