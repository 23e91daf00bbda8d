package stackcount

import (
	"testing"

	"flamebook/importers/internal/formattest"
	"flamebook/importers/internal/shared/member"
	"flamebook/testdata/kit"
)

func TestRecordings(t *testing.T) {
	for name, format := range map[string]member.Format{"bakery.bpftrace.txt": Bpftrace, "dtrace-stack-ustack.txt": DTrace} {
		c, want := formattest.Recorded(t, format, "bpftrace-dtrace", name)
		want.Check(t, c, formattest.Reading{Measure: "samples"})
	}
}

func TestFixtures(t *testing.T) {
	formattest.Text(t, Bpftrace, "stackcount/mill.bpftrace")
	formattest.Text(t, DTrace, "stackcount/mill.dtrace")
}

func TestTheKernelGoesOnTop(t *testing.T) {
	const user, kernel = "\n    read+1\n    main+2\n", "\n    vfs_read+3\n    entry_SYSCALL_64+4\n"
	want := map[string]float64{"main;read;entry_SYSCALL_64;vfs_read": 2}
	kit.Equal(t, "kernel first", formattest.Stacks(t, Bpftrace, "samples", "@["+kernel+", "+user+"]: 2\n"), want)
	kit.Equal(t, "kernel last", formattest.Stacks(t, Bpftrace, "samples", "@["+user+", "+kernel+"]: 2\n"), want)
	kit.Equal(t, "bcc", formattest.Stacks(t, DTrace, "samples", "Sampling"+kernel+"    --"+user+"    -                mill (7)\n        2\n"), want)
}

func TestNamesAndEmptyStacks(t *testing.T) {
	const text = "@ns[, mill]: 1\n@ns[\n    Sack<int, long>::sift(int)+16\n    0x7f0010\n, mill]: 3\n"
	kit.Equal(t, "stacks", formattest.Stacks(t, Bpftrace, "ns", text), map[string]float64{"[no stack]": 1, "0x7f0010;Sack<int, long>::sift": 3})
}

func FuzzBpftrace(f *testing.F) { formattest.Fuzz(f, Bpftrace, "stackcount/mill.bpftrace") }
func FuzzDTrace(f *testing.F)   { formattest.Fuzz(f, DTrace, "stackcount/mill.dtrace") }
