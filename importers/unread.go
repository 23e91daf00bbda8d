package importers

import (
	"fmt"
	"path"
	"regexp"

	"flamebook/importers/internal/shared/member"
)

// unreadProfiles are the profiles that we know and do not read, with the way to one that we do.
var unreadProfiles = []struct {
	sniff        func(*member.Member) bool
	name, advice string
}{
	{begins(`(?s)^(\x04"M.{8,24})?memray\x00`), "a capture of memray's", "record with heaptrack python app.py"},
	{begins(`(?s)^.{2,14}tracemalloc.{1,6}Snapshot`), "a snapshot of Python's tracemalloc", "it is a pickle, so record with austin --memory or heaptrack python app.py"},
	{begins(`^\{\s*"dhatFileVersion"`), "a profile of Valgrind's DHAT", "record with valgrind --tool=massif or heaptrack"},
	{begins(`^v8-version,\d`), "a log of node --prof", "record with node --cpu-prof"},
	{begins(`^Nettrace`), "a .nettrace of .NET's", "convert it with dotnet-trace convert --format Speedscope FILE"},
	{begins(`^JAVA PROFILE 1\.0`), "a Java heap dump (.hprof)", "for allocations and leaks by stack, record with jcmd PID JFR.start settings=profile filename=app.jfr"},
	{begins(`^MOJ[\x01-\x09]`), "Austin's binary form", "convert it with mojo2austin FILE app.austin"},
	{begins(`^\{"type": ?"attached_probes"`), "bpftrace's JSON", "record without -f json"},
	{isInInstrumentsBundle, "part of an Instruments .trace bundle",
		`convert that with xctrace export --input app.trace --xpath '//table[@schema="time-profile"]' --output app.xml`},
}

func begins(pattern string) func(*member.Member) bool {
	const enough = 64
	start := regexp.MustCompile(pattern)
	return func(m *member.Member) bool { return start.Match(m.Head[:min(len(m.Head), enough)]) }
}

// isInInstrumentsBundle goes by the file that each bundle has, since a bundle is a folder.
func isInInstrumentsBundle(m *member.Member) bool { return path.Base(m.Path) == "form.template" }

func checkUnread(m *member.Member) error {
	for _, unread := range unreadProfiles {
		if unread.sniff(m) {
			return fmt.Errorf("%s, which Flamebook does not read; %s", unread.name, unread.advice)
		}
	}
	return nil
}
