// Package speedscope reads speedscope's own JSON, sampled and evented.
package speedscope

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"

	"flamebook/importers/internal/shared/jsonread"
	"flamebook/importers/internal/shared/member"
	"flamebook/importers/internal/shared/thread"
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
	var shared []sharedFrame
	for key := range r.Object() {
		switch key {
		case "shared":
			for key := range r.Object() {
				if key == "frames" {
					shared = jsonread.Append(r, nil, func() sharedFrame { return readFrame(r) })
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
	f.frames = internFrames(b, shared)
	var faults []error
	for i, p := range f.profiles {
		if p.cutShort && !p.hasStacks() {
			continue
		}
		name := cmp.Or(p.name, strconv.Itoa(i+1))
		if err := f.record(name, p); err != nil {
			faults = append(faults, fmt.Errorf("profile %.60q: %w", name, err))
		}
	}
	if len(faults) > 0 && b.Entries() == 0 {
		return faults[0]
	}
	for _, fault := range faults {
		b.Partialf("left out %v", fault)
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
