package importers

import (
	"runtime"
	"testing"

	"flamebook/importers/internal/shared/member"
	"flamebook/model"
	"flamebook/testdata/kit"
)

// greedy is a format whose member "N" holds N times 100 MiB while it is read. So that two are sure
// to be read at once, the first reading of each waits until the memory limit stops it.
func greedy(waits chan struct{}) *member.Format {
	return &member.Format{Sniff: func(*member.Member) bool { return true }, Read: func(m *member.Member, b *model.Builder) error {
		shares := int(m.Head[0] - '0')
		held := make([]byte, shares*100<<20)
		defer runtime.KeepAlive(held)
		select {
		case waits <- struct{}{}:
			<-m.Context.Done()
		default:
			if shares > 1 {
				<-m.Context.Done()
			}
		}
		b.Entry("").Track(model.Measure{Name: "samples"}).Add(kit.Push(b, "main"), 1)
		return m.Context.Err()
	}}
}

func TestOnlyTheMemberToBlameIsRefusedForMemory(t *testing.T) {
	var stats runtime.MemStats
	runtime.GC()
	runtime.ReadMemStats(&stats)
	limit := int64(stats.HeapAlloc) + 150<<20
	model.SetMemoryLimit(limit)
	defer model.SetMemoryLimit(0)

	const workers = 2
	loader := NewLoader(DefaultOptions())
	loader.workers, loader.formats = make(chan struct{}, workers), []*member.Format{greedy(make(chan struct{}, workers))}
	c := loader.OpenBytes(t.Context(), "in", tarOf(t, file("a", "1"), file("b", "1"), file("c", "2"), file("d", "0")))
	gives(t, c, "in/a 1", "in/b 1", "in/d 1",
		"in/c: reading it needs more than the memory limit of "+model.Whole(limit).Human(model.Bytes)+"; raise the limit with --max-memory")
}
