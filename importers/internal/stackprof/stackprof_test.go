package stackprof

import (
	"testing"

	"flamebook/importers/internal/formattest"
	"flamebook/testdata/kit"
)

func TestRecordings(t *testing.T) {
	for name, stacks := range map[string]string{"bakery.stackprof.dump": "", "bakery.stackprof.json": "", "bakery.noraw.stackprof.dump": "estimated"} {
		c, want := formattest.Recorded(t, Format, "stackprof", name)
		want.Check(t, c, formattest.Reading{Measure: "samples"})
		kit.Equal(t, "stacks", c.Entries[0].Value("stacks").String(), stacks)
	}
}

func TestFixtures(t *testing.T) {
	formattest.Text(t, Format, "stackprof/mill.json")
	formattest.Binary(t, Format, "stackprof/mill.graph.dump")
	marshaled := kit.ReadFile(t, kit.Fixture("stackprof/mill.dump"))
	formattest.Damaged(t, Format, marshaled)
	json := formattest.Bytes(t, Format, "input", kit.ReadFile(t, kit.Fixture("stackprof/mill.json")))
	kit.Equal(t, "one run in both forms", kit.Dump(t, formattest.Bytes(t, Format, "input", marshaled)), kit.Dump(t, json))
}

func TestAWaitIsNoCPUTime(t *testing.T) {
	const rest = `"interval": 1000, "samples": 3, "frames": {"1": {"name": "f"}}, "raw": [1, 1, 3], "raw_timestamp_deltas": [4000, 4000, 9000000]}`
	kit.Equal(t, "cpu", formattest.Stacks(t, Format, "cpu", `{"mode": "cpu", `+rest)["f"], 24e6)
	kit.Equal(t, "wall", formattest.Stacks(t, Format, "wall", `{"mode": "wall", `+rest)["f"], 9008e6)
	kit.Equal(t, "objects", formattest.Stacks(t, Format, "alloc_objects", `{"mode": "object", `+rest)["f"], 3000)
}

func FuzzRead(f *testing.F) {
	formattest.Fuzz(f, Format, "stackprof/mill.json", "stackprof/mill.dump", "stackprof/mill.graph.dump")
}
