package live

import (
	"runtime"
	"runtime/debug"
	"strings"
	"testing"
	"time"

	"flamebook/testdata/kit"
	"flamebook/testdata/load"
)

var hoard [][]byte

//go:noinline
func fillHoard() { hoard = append(hoard, make([]byte, 8<<20)) }

// A heap so large that it is never collected is, for its profile, a heap without a collector.
func TestAHeapThatIsNeverCollected(t *testing.T) {
	runtime.GC()
	defer debug.SetGCPercent(debug.SetGCPercent(-1))
	defer func() { hoard = nil }()
	host := serve(t, program)
	record := func(profile string, gc bool) (hoarded []float64, stale []string) {
		plan := planFor(host)
		plan.Profiles, plan.GC, plan.Count, plan.Stores = []string{profile}, gc, 2, []string{t.TempDir()}
		recording, err := Prepare(plan)
		kit.Must(t, err)
		filled := make(chan struct{})
		time.AfterFunc(500*time.Millisecond, func() { fillHoard(); close(filled) })
		kit.Must(t, recording.Run(t.Context(), func(result Result) {
			<-filled
			kit.Must(t, result.Err)
			c, inHoard := load.Paths(t, plan.Stores[0]+"/"+result.Report.Folder()), 0.0
			kit.Equal(t, "opens on", c.Measures[c.Entries[0].Default].Name == "alloc_space" || profile == "heap", true)
			for stack, value := range kit.Stacks(t, kit.Lens(t, c, "alloc_space"), c.Entries...) {
				if strings.HasSuffix(stack, "fillHoard") && value >= 8<<20 {
					inHoard += float64(int(value) >> 23)
				}
			}
			hoarded = append(hoarded, inHoard)
			if result.Stale != "" {
				stale = append(stale, result.Stale)
			}
		}))
		return hoarded, stale
	}
	for _, profile := range []string{"heap", "allocs"} {
		hoarded, stale := record(profile, false)
		kit.Equal(t, profile+" without a collection", hoarded[1], hoarded[0])
		kit.Equal(t, "said", stale, []string{host + " " + profile + " shows no new allocation, but Go counts them only when it collects garbage"})
	}
	hoarded, stale := record("heap", true)
	kit.Equal(t, "blocks gained", hoarded[1]-hoarded[0], 1.0)
	kit.Equal(t, "said", stale, nil)
	hoarded, _ = record("allocs", true)
	kit.Equal(t, "blocks allocated in each round", hoarded, []float64{1, 0})
}
