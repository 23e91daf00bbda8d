package gecko

import (
	"fmt"
	"strings"
	"testing"

	"flamebook/importers/internal/formattest"
	"flamebook/model"
	"flamebook/testdata/kit"
)

const (
	onLinux   = `"pausedRanges":[],"oscpu":"Linux 6.8"`
	onMacOS   = `"pausedRanges":[],"oscpu":"macOS 15.1"`
	byFirefox = `"oscpu":"Linux x86_64"`
)

// processed returns a profile with an interval of 2 ms.
func processed(t *testing.T, writer string, threads ...string) *model.Collection {
	return formattest.Bytes(t, Format, "input", fmt.Appendf(nil,
		`{"meta":{"interval":2,"preprocessedProfileVersion":60,"sampleUnits":{"threadCPUDelta":"µs"},%s},"threads":[%s],
		"shared":{"stringArray":["run","/a/mill.rb","/a/oven.rb"],"funcTable":{"name":[0,0],"fileName":[1,2]},
		"frameTable":{"func":[0,1]},"stackTable":{"frame":[0,1],"prefix":[null,null]}}}`, writer, strings.Join(threads, ",")))
}

// threadOf returns a thread that was registered at 10 ms and has three samples.
func threadOf(process, pid, name, times, used string) string {
	return fmt.Sprintf(`{"processName":%q,"pid":%q,"name":%q,"registerTime":10,"samples":{"stack":[0,1,1],"time":[%s],"threadCPUDelta":[%s]}}`,
		process, pid, name, times, used)
}

func TestCPUUse(t *testing.T) {
	for name, test := range map[string]struct {
		writer, times, used string
		millis              float64
		estimated           bool
	}{
		"a clock":                   {onLinux, "10,12,14", "2000,2000,2000", 6, false},
		"a clock that comes early":  {onLinux, "10,10.5,11", "2000,2000,2000", 6, false},
		"a late first sample":       {onMacOS, "30,32,34", "19000,1000,0", 20, false},
		"attached to an old thread": {onMacOS, "10,12,14", "900000,1000,2900", 3.9, false},
		"Firefox":                   {byFirefox, "10,12,14", "2000,2000,2000", 4, false},
		"cycles at a frequency":     {onLinux, "10,12.01,14", "8100,8000,7900", 6, true},
		"cycles, mostly asleep":     {onLinux, "10,12,900", "8000,8000,8000", 6, true},
		"cycles at a period":        {onLinux, "10,10.25,10.5", "1000,1000,1000", 0.75, true},
	} {
		c := processed(t, test.writer, threadOf("mill", "7", "main", test.times, test.used))
		kit.Equal(t, name, kit.Total(kit.Lens(t, c, "cpu"), c.Entries...), test.millis*1e6)
		kit.Equal(t, name+" is called an estimate", strings.Contains(formattest.Warnings(c), "estimated"), test.estimated)
	}
}

func TestRowsForEachCPUCountOnlyAlone(t *testing.T) {
	copied := threadOf("CPU", "0", "CPU 3", "10,12,14", "0,0,0")
	c := processed(t, onLinux, threadOf("CPU", "0", "CPU", "10,12,14", "0,0,0"), copied, threadOf("CPU", "7", "CPU 1", "10,12,14", "0,0,0"))
	kit.Equal(t, "samples", kit.Total(kit.Lens(t, c, "samples"), c.Entries...), 3)
	kit.Equal(t, "pid", c.Entries[0].Value("pid").String(), "7")
	formattest.Mentions(t, formattest.Warnings(c), "rows for each CPU")
	kit.Equal(t, "alone", len(processed(t, onLinux, copied).Entries), 1)
}

func TestFunctionsOfOneNameInTwoFiles(t *testing.T) {
	c := processed(t, byFirefox, threadOf("mill", "7", "main", "10,12,14", "0,0,0"))
	kit.Equal(t, "qualifiers", formattest.LeafPlaces(t, kit.Lens(t, c, "samples")), []string{"mill.rb 0", "oven.rb 0"})
}
