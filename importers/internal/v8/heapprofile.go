package v8

import (
	"flamebook/importers/internal/shared/member"
	"flamebook/importers/internal/shared/standard"
	"flamebook/model"
)

func sniffHeapProfile(m *member.Member) bool { return m.HasJSON("head.selfSize") }

// readHeapProfile takes the bytes from the tree alone: real files list samples of nodes
// that are not in it.
func readHeapProfile(m *member.Member, b *model.Builder) error {
	r, t := m.JSON(), tree{frames: newFrameTable(b)}
	for key := range r.Object() {
		if key == "head" {
			t.readNested(r)
		}
	}
	r.End()
	if err := m.Salvage(b, r.Err(), len(t.nodes) > 1); err != nil {
		return err
	}
	stacks, track := t.link(), fileEntry(m, b).Track(standard.InUseSpace)
	for at, n := range t.nodes {
		if n.self != 0 {
			track.Add(stacks.At(at), n.self)
		}
	}
	return nil
}
