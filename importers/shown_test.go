package importers

import (
	"fmt"
	"strings"
	"testing"

	"flamebook/importers/internal/formattest"
	"flamebook/model"
	"flamebook/model/paint"
	"flamebook/model/query"
	"flamebook/testdata/kit"
)

// firstScreen returns what a window opens on.
func firstScreen(t *testing.T, c *model.Collection) *query.Screen {
	var engine query.Engine
	screen, err := engine.Show(t.Context(), query.Request{Collection: c, Seek: query.FirstView, Viewport: paint.Viewport{Width: 1000}})
	kit.Must(t, err)
	return screen
}

func TestOnlyACallGraphIsSaidToBeEstimated(t *testing.T) {
	for name, want := range map[string]bool{"callgrind/mill.xdebug": true, "pstats/mill.prof": true, "stackprof/mill.graph.dump": true, "stackprof/mill.dump": false} {
		screen := firstScreen(t, openPaths(t, kit.Fixture(name)))
		kit.Equal(t, name, strings.Contains(fmt.Sprint(screen.Notices), "stacks are estimated"), want)
		kit.Equal(t, "the headline of "+name, strings.Contains(screen.Scene.Title, "estimated"), want)
	}
}

func TestDumpsAndSnapshotsOpenOnTheLatest(t *testing.T) {
	const first, joined = "goroutine 1 [running]", "threaddump/mill.goroutines.txt"
	dumps, heap := strings.Split(string(fixture(t, joined)), first), string(fixture(t, "nativeheap/mill.jemalloc"))
	apart := folderOf(t, "dumps", file("stuck-8.txt", first+dumps[1]), file("stuck-9.txt", first+dumps[2]), file("stuck-10.txt", first+dumps[3]))
	heaps := folderOf(t, "heaps", file("jeprof.70.0.i0.heap", heap), file("jeprof.70.1.i1.heap", heap), file("jeprof.70.2.f.heap", heap))
	for path, want := range map[string][2]string{
		kit.Fixture(joined): {"goroutine 5 ", "latest of 3 moments"}, apart: {"goroutine 5 ", "latest of 3 moments"},
		kit.Fixture("threaddump/mill.jstack.txt"): {"threads 6 ", "latest of 2 moments"},
		kit.Fixture("nativeheap/mill.massif"):     {"inuse_space 781 KiB", "snapshot 5"}, // the exception: its peak, of 800,000 bytes
		heaps:                                     {"inuse_space 528 KiB", "latest of 3 moments"},
	} {
		title := firstScreen(t, openPaths(t, path)).Scene.Title
		formattest.Mentions(t, title, want[0])
		formattest.Mentions(t, title, want[1])
	}
}
