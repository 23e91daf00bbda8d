package otlp

import (
	"bytes"
	"debug/elf"
	"encoding/binary"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"testing"

	"flamebook/importers/internal/formattest"
	"flamebook/importers/internal/shared/jsonread"
	"flamebook/model"
	"flamebook/testdata/kit"
)

const fixture = "otlp/mill.jsonl"

type recording struct {
	Files    []string
	Totals   map[string]float64
	ByPID    map[string]float64 `json:"by_pid"`
	Heaviest map[string]float64 `json:"heaviest_stacks"`
	Profiles []struct {
		Type     string
		Stacks   map[string]float64
		BySpan   map[string]float64 `json:"by_span_id"`
		ByThread map[string]float64 `json:"by_thread_name"`
	}
}

// unnamed matches an address, which we keep relative to its file.
var unnamed = regexp.MustCompile(`[@+]0x[0-9a-f]+`)

func addStacks(sum, stacks map[string]float64) map[string]float64 {
	for stack, value := range stacks {
		sum[strings.TrimPrefix(unnamed.ReplaceAllString(stack, "@"), model.NoStack)] += value
	}
	return sum
}

func byLabel(lens model.Lens, key string) map[string]float64 {
	totals := map[string]float64{}
	for _, e := range lens.Collection.Entries {
		lens.Each(e, 1, func(_ model.StackID, labels model.LabelsID, value int64) {
			for _, label := range lens.Collection.Labels(labels) {
				if label.Key == key {
					totals[label.Text] += float64(value)
				}
			}
		})
	}
	return totals
}

func (want recording) check(t *testing.T, c *model.Collection) {
	for measure, total := range want.Totals {
		lens := kit.Lens(t, c, measure)
		kit.Equal(t, measure, kit.Total(lens, c.Entries...), total)
		stacks, spans, threads := map[string]float64{}, map[string]float64{}, map[string]float64{}
		for _, p := range want.Profiles {
			if p.Type == measure {
				addStacks(stacks, p.Stacks)
				addStacks(spans, p.BySpan)
				addStacks(threads, p.ByThread)
			}
		}
		got := addStacks(map[string]float64{}, kit.Stacks(t, lens, c.Entries...))
		for stack, value := range addStacks(stacks, want.Heaviest) {
			kit.Equal(t, stack, got[stack], value)
		}
		kit.Equal(t, "spans", byLabel(lens, "span_id"), spans)
		kit.Equal(t, "threads", byLabel(lens, "thread"), threads)
	}
	for pid, samples := range want.ByPID {
		of := slices.DeleteFunc(slices.Clone(c.Entries), func(e *model.Entry) bool { return e.Value(model.PIDColumn).String() != pid })
		kit.Equal(t, pid, kit.Total(kit.Lens(t, c, "samples"), of...), samples)
	}
}

func TestRecordings(t *testing.T) {
	for _, want := range formattest.Decoded[map[string]recording](t, kit.Shared(t, "recordings/otlp/expected.json")) {
		for _, name := range want.Files {
			t.Run(name, func(t *testing.T) {
				c := formattest.File(t, Format, kit.Shared(t, "recordings/otlp/"+name))
				want.check(t, c)
				kit.Equal(t, "warnings", formattest.Warnings(c), "")
			})
		}
	}
}

func TestFixture(t *testing.T) { formattest.Text(t, Format, fixture) }

func TestSnapshotsAreRunsOfTheirOwn(t *testing.T) {
	c := formattest.File(t, Format, kit.Fixture(fixture))
	lens := kit.Lens(t, c, "inuse_space")
	var totals []float64
	for _, run := range c.Runs() {
		if e := run.Entries[0]; e.Has(lens.Measure) {
			totals = append(totals, kit.Total(lens, run.Entries...))
			kit.Equal(t, "nature", lens.Nature(e), model.Level)
		}
	}
	kit.Equal(t, "totals", totals, []float64{4096, 8192})
}

func TestNoLevelIsAddedUpAcrossMessages(t *testing.T) {
	const message = `{"resourceProfiles": [{"scopeProfiles": [{"profiles": [{"sampleType": {"typeStrindex": 1}, "timeUnixNano": "%d",
		"samples": [{"stackIndex": 1, "values": [%d]}]}]}]}], "dictionary": {"stringTable": ["", %q], "stackTable": [{}, {}]}}`
	for name, want := range map[string][]float64{"goroutineleak": {5, 7}, "space": {5, 7}, "objects": {5, 7}, "threads": {5, 7}, "exceptions": {12}} {
		c := formattest.Bytes(t, Format, "input", fmt.Appendf(fmt.Appendf(nil, message, 1_000_000_000, 5, name), message, 2_000_000_000, 7, name))
		var totals []float64
		for _, e := range c.Entries {
			totals = append(totals, kit.Total(kit.Lens(t, c, name), e))
		}
		kit.Equal(t, name, totals, want)
	}
}

// framed returns the fixture as the file exporter writes protobuf.
func framed(t testing.TB) (data []byte) {
	for line := range strings.Lines(string(kit.ReadFile(t, kit.Fixture(fixture)))) {
		message := transcode(jsonread.FromBytes([]byte(line)), dataSchema, 1<<20, 0)
		data = append(binary.BigEndian.AppendUint32(data, uint32(len(message))), message...)
	}
	return data
}

func TestACutMessageCostsOnlyItself(t *testing.T) {
	data := framed(t)
	formattest.Damaged(t, Format, data)
	c := formattest.Bytes(t, Format, "input", data[:len(data)-1])
	kit.Equal(t, "samples", kit.Total(kit.Lens(t, c, "samples"), c.Entries...), 3)
	formattest.Mentions(t, formattest.Warnings(c), "message 2: a message is cut short")
}

func TestNativeFramesAreNamedByBuildID(t *testing.T) {
	const message = `{"resourceProfiles": [{"scopeProfiles": [{"profiles": [{"sampleType": {"typeStrindex": 1}, "samples": [{"stackIndex": 1, "values": [1]}]}]}]}],
		"dictionary": {"stringTable": ["", "samples", "/srv/w/c/bakery", "process.executable.build_id.gnu"], "stackTable": [{}, {"locationIndices": [1]}],
		"attributeTable": [{}, {"keyStrindex": 3, "value": {"stringValue": "%x"}}], "mappingTable": [{}, {"filenameStrindex": 2, "attributeIndices": [1]}],
		"locationTable": [{}, {"mappingIndex": 1, "address": %d}]}}`
	symfs := kit.Shared(t, "recordings/jemalloc/symfs")
	program, err := elf.NewFile(bytes.NewReader(kit.ReadFile(t, symfs+"/srv/w/c/bakery")))
	kit.Must(t, err)
	note, err := program.Section(".note.gnu.build-id").Data()
	kit.Must(t, err)
	const noteHeader = 16
	m := formattest.Member("input", fmt.Appendf(nil, message, note[noteHeader:], program.Entry+1))
	m.SymFS = symfs
	c, err := formattest.Read(Format, m)
	kit.Must(t, err)
	kit.Equal(t, "stacks", kit.Stacks(t, kit.Lens(t, c, "samples"), c.Entries...), map[string]float64{"_start": 1})
}

func TestAnOlderVersionIsNamed(t *testing.T) {
	old := `{"resourceProfiles": [{"scopeProfiles": [{"profiles": [{"sampleType": [{"typeStrindex": 1}], "sample": [{"value": ["1"]}]}]}]}]}`
	_, err := formattest.Read(Format, formattest.Member("input", []byte(old)))
	formattest.Mentions(t, err.Error(), "before 1.8")
}

func FuzzRead(f *testing.F) {
	f.Add(framed(f))
	formattest.Fuzz(f, Format, fixture)
}
