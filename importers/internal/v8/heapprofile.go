package v8

import (
	"cmp"

	"flamebook/importers/internal/shared/jsonread"
	"flamebook/importers/internal/shared/member"
	"flamebook/importers/internal/shared/standard"
	"flamebook/importers/internal/shared/v8profile"
	"flamebook/model"
)

func sniffHeapProfile(m *member.Member) bool { return m.HasJSON("head.selfSize") }

// readHeapProfile takes the bytes from the tree alone: real files list samples of nodes
// that are not in it.
func readHeapProfile(m *member.Member, b *model.Builder) error {
	r, t := m.JSON(), v8profile.NewTree(v8profile.NewFrames(b, m.SourceMaps(b)))
	var smallest int64
	for key := range r.Object() {
		switch key {
		case "head":
			t.ReadNested(r)
		case "samples":
			smallest = smallestSample(r)
		}
	}
	r.End()
	if err := m.Salvage(b, r.Err(), t.Len() > 1); err != nil {
		return err
	}
	entry := fileEntry(m, b)
	track := entry.Track(standard.InUseSpace)
	for stack, size := range t.Selves() {
		track.Add(stack, size)
		smallest = min(cmp.Or(smallest, size), size)
	}
	entry.Describe(standard.InUseSpace.Name, model.Traits{Nature: model.Level, Sampling: model.Periodic, Period: float64(max(0, smallest))})
	return nil
}

// smallestSample stands in for the sampling interval, which the file does not state: V8 scales
// the sample of a small object up to just that. Old files list no samples, and give 0.
func smallestSample(r *jsonread.Reader) (smallest int64) {
	for range r.Array() {
		for key := range r.Object() {
			if key == "size" {
				size := r.Int()
				smallest = min(cmp.Or(smallest, size), cmp.Or(size, smallest))
			}
		}
	}
	return smallest
}
