package v8

import (
	"flamebook/importers/internal/shared/member"
	"flamebook/importers/internal/shared/standard"
	"flamebook/importers/internal/shared/v8profile"
	"flamebook/model"
)

func sniffCPUProfile(m *member.Member) bool {
	return m.HasJSON("nodes[].callFrame") || m.HasJSON("head.hitCount") || m.HasJSON("head", "startTime")
}

func readCPUProfile(m *member.Member, b *model.Builder) error {
	r, p := m.JSON(), v8profile.NewCPU(v8profile.NewFrames(b, m.SourceMaps(b)), 0)
	p.Read(r)
	r.End()
	if err := m.Salvage(b, r.Err(), p.Len() > 1); err != nil {
		return err
	}
	p.MergeSampledLines()
	entry := fileEntry(m, b)
	standard.SetDuration(entry, p.Duration())
	p.Record(entry, 0)
	return nil
}
