package importers

import (
	"slices"
	"strings"
	"testing"

	"flamebook/importers/internal/formattest"
	"flamebook/importers/internal/shared/member"
	"flamebook/model"
	"flamebook/testdata/kit"
)

// claimants returns the names of all formats that take a file for theirs.
func claimants(t *testing.T, f kit.File) (names []string) {
	l := limited(func(*Limits) {})
	l.formats = []*member.Format{{Name: "none", Sniff: func(m *member.Member) bool {
		names = nil
		for _, format := range formats {
			if !format.Archive && format.Sniff(m) {
				names = append(names, format.Name)
			}
		}
		return false
	}}}
	l.OpenBytes(t.Context(), "in", f.Data)
	return names
}

func TestTheOrderOfSniffersDecidesNothing(t *testing.T) {
	overFixturesAndSamples(t, func(t *testing.T, folder string) {
		for _, f := range profilesUnder(t, folder) {
			want := expectedFormat(f.Name)
			got := claimants(t, f)
			if len(got) > 1 || len(got) == 1 && got[0] != want {
				t.Errorf("%s is %s, but is claimed by %v", f.Name, want, got)
			}
		}
	})
}

func TestADumpDeepInALog(t *testing.T) {
	chatter := []byte(strings.Repeat("[main] INFO took an order; all is well\n", 3*headSize/30))
	dump := fixture(t, "threaddump/mill.jstack.txt")
	c := openBytes(t, slices.Concat(chatter, dump, chatter))
	kit.Equal(t, "result", kit.Dump(t, c), kit.Dump(t, openBytes(t, dump)))
	kit.Equal(t, "formats", formattest.Counts(c.Entries, model.FormatColumn), map[string]int{"java-threads": len(c.Entries)})
}

func TestUnreadProfilesAreNamed(t *testing.T) {
	for start, advice := range map[string]string{
		"Nettrace\x14\x00\x00\x00!FastSerialization.1": "dotnet-trace convert", "JAVA PROFILE 1.0.2\x00\x00\x00\x00\x08": "JFR.start",
		"MOJ\x03\x01austin\x00": "mojo2austin", `{"type": "attached_probes", "data": {"probes": 1}}`: "without -f json",
	} {
		refuses(t, openBytes(t, []byte(start)), advice)
	}
	refuses(t, openPaths(t, folderOf(t, "app.trace", file("form.template", "bplist00\x00\x01"))), "xctrace export")
	for name, advice := range map[string]string{
		"bakery.v8.log.xz": "--cpu-prof", "bakery.memray.bin": "memray's", "bakery.tracemalloc": "tracemalloc", "dhat.out.bakery": "--tool=massif",
	} {
		refuses(t, openBytes(t, kit.ReadFile(t, kit.Shared(t, "recordings/not-read/"+name))), advice)
	}
}

func TestEachRecordingHasOneClaimant(t *testing.T) {
	for _, name := range []string{
		"go-goroutines/bakery.sigquit.txt", "go-debug1-text/pantry.heap.debug1.txt", "java-thread-dump/bakery.jstack3.txt",
		"java-thread-dump/cafe.threads.json", "python-stack-dumps/bakery.pyspy.dump.txt", "gdb-backtrace/bakery.eustack-v.txt",
		"gdb-backtrace/bakery.eustack.txt", "otlp/fleet.pb", "otlp/fleet.json", "otlp/real-v1.8-host.otlp", "otlp/real-v1.8-k8s.otlp",
		"otlp/series.framed-zstd.pb", "otlp/series.framed-zstd.json", "go-trace/bakery.trace", "pstats/bakery.prof",
		"callgrind/callgrind.out.bakery", "callgrind/bakery.rbspy.callgrind", "austin/bakery.full.austin.gz", "stackprof/bakery.stackprof.dump",
		"heaptrack/heaptrack.bakery.zst", "massif/massif.out.bakery", "jemalloc/bakery.jeprof.heap", "bpftrace-dtrace/bakery.bpftrace.txt",
		"bpftrace-dtrace/dtrace-stack-ustack.txt", "flamegraph-svg/bakery.flamegraph.svg", "async-profiler-html/asprof-pooled.html",
	} {
		if names := claimants(t, kit.File{Data: kit.ReadFile(t, kit.Shared(t, "recordings/"+name))}); len(names) != 1 {
			t.Errorf("%s is claimed by %v", name, names)
		}
	}
}

func TestGoDebugTextRecording(t *testing.T) {
	const name = "pantry.heap.debug1.txt"
	want := formattest.Decoded[map[string]formattest.Figures](t, kit.Shared(t, "recordings/go-debug1-text/expected.json"))[name]
	want.Check(t, openPaths(t, kit.Shared(t, "recordings/go-debug1-text/"+name)), formattest.Reading{Measure: "inuse_space"})
}
