package main

import (
	"cmp"
	"encoding/json"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"flamebook/testdata/kit"
)

// misreadFiles are the cases of shared/misread that are tested, so that one added there fails nothing.
var misreadFiles = strings.Fields(`
	appended.tar cp866.zip incremental.tar joined.tgz pipe.zip
	failed-download.pb.gz powershell.pb.gz trailing-newline.pb.gz
	array-type.folded footer.txt indented-frames.folded spaced-counts.txt three-counts.austin
	allocs-delta.pb.gz diff-base.pb.gz go-goroutine.txt go-heap.txt go-mutex.txt mangled.pb.gz symbol-section.heap
	hybrid.perf.data js-tiers.perf.txt offcpu-new.perf.data offcpu-old.perf.data
	cpu-and-wall.jfr jdk25.jfr nativemem.jfr exited.pftrace guardrail.pftrace
	samply-cycles.json.gz samply-per-cpu.json.gz samply-short.json.gz
	close-order.speedscope.json micro-sign.speedscope.json same-name.speedscope.json
	edge-index.heapsnapshot sampled-lines.cpuprofile under-a-notice.cpuprofile unsigned-delta.cpuprofile
	async-source.trace.json bare-quotes.trace.json comma-bracket.trace.json decimal-comma.trace.json epoch-strings.trace.json
	nan-counter.trace.json nested-events.trace.json overlapping-kernels.trace.json windows-paths.trace.json
`)

// misreadCase is one item of expected.json. SOURCES.md beside it explains the keys.
type misreadCase struct {
	File, Fault, Measure string
	Args                 []string

	Entries        *int
	Total          *float64
	Within         float64
	Stacks         map[string]float64
	Self           []selfValue
	Function, Key  string
	DefaultMeasure string `json:"default_measure"`
	TopSays        string `json:"top_says"`
	Whole          bool

	Warning, Refused string
	WarningOK        string `json:"warning_ok"`
	ErrorOK          string `json:"error_ok"`
}

// selfValue is a part of a function's name, and its self value.
type selfValue struct {
	name  string
	value float64
}

func (s *selfValue) UnmarshalJSON(data []byte) error {
	return json.Unmarshal(data, &[]any{&s.name, &s.value})
}

func TestFilesThatWereMisread(t *testing.T) {
	var cases []misreadCase
	kit.Must(t, json.Unmarshal(kit.ReadFile(t, kit.Shared(t, "misread/expected.json")), &cases))
	t.Chdir(kit.Shared(t, "misread"))
	for _, file := range misreadFiles {
		t.Run(file, func(t *testing.T) {
			at := slices.IndexFunc(cases, func(c misreadCase) bool { return c.File == file })
			if at < 0 {
				t.Fatal("expected.json does not have it")
			}
			t.Log(cases[at].Fault)
			cases[at].check(t)
		})
	}
}

// run runs a subcommand on the case's file.
func (c misreadCase) run(t *testing.T, line string) outcome {
	return flamebook(t, strings.Join(append([]string{line, c.File}, c.Args...), " "), "")
}

// measured is the output of a subcommand that must succeed, under the case's measure.
func (c misreadCase) measured(t *testing.T, line string) string {
	if c.Measure != "" {
		line += " --measure " + c.Measure
	}
	got := c.run(t, line)
	if got.status != exitDone {
		t.Fatalf("%s ended with %d: %s", line, got.status, got.stderr)
	}
	return got.stdout
}

func says(got outcome, pattern string) bool {
	return pattern != "" && regexp.MustCompile(pattern).MatchString(got.stderr)
}

func (c misreadCase) check(t *testing.T) {
	list := c.run(t, "list --format json")
	if list.status != exitDone || c.Refused != "" {
		if list.status != exitFailed || !says(list, cmp.Or(c.Refused, c.ErrorOK)) {
			t.Fatalf("it ended with %d: %s", list.status, list.stderr)
		}
		return
	}
	if c.Warning != "" && !says(list, c.Warning) {
		t.Errorf("no warning matches %q: %s", c.Warning, list.stderr)
	}
	if strict := c.run(t, "list --strict"); c.Whole && strict.status != exitDone {
		t.Errorf("it was not read whole: %s", strict.stderr)
	}
	if says(list, c.WarningOK) {
		return
	}
	var rows struct{ Entries []struct{ Key string } }
	kit.Must(t, json.Unmarshal([]byte(list.stdout), &rows))
	if c.Entries != nil {
		kit.Equal(t, "entries", len(rows.Entries), *c.Entries)
	}
	if !slices.ContainsFunc(rows.Entries, func(e struct{ Key string }) bool { return strings.Contains(e.Key, c.Key) }) {
		t.Errorf("no key has %q: %v", c.Key, rows.Entries)
	}
	c.checkTop(t)
	c.checkStacks(t)
}

type topFunction struct {
	Name string
	Self float64
}

func (c misreadCase) checkTop(t *testing.T) {
	var top struct {
		Measure   string
		Total     float64
		Functions []topFunction
	}
	kit.Must(t, json.Unmarshal([]byte(c.run(t, "top --format json").stdout), &top))
	kit.Equal(t, "the default measure", top.Measure, cmp.Or(c.DefaultMeasure, top.Measure))

	kit.Must(t, json.Unmarshal([]byte(c.measured(t, "top -n 0 --format json")), &top))
	if c.Total != nil && math.Abs(top.Total-*c.Total) > c.Within**c.Total {
		t.Errorf("the total is %v, not %v", top.Total, *c.Total)
	}
	if c.Function != "" && !slices.ContainsFunc(top.Functions, func(f topFunction) bool { return strings.Contains(f.Name, c.Function) }) {
		t.Errorf("%q is not among %v", c.Function, top.Functions)
	}
	withSelf := slices.DeleteFunc(top.Functions, func(f topFunction) bool { return f.Self == 0 })
	matches := func(f topFunction, want selfValue) bool {
		return strings.Contains(f.Name, want.name) && f.Self == want.value
	}
	if c.Self != nil && !slices.EqualFunc(withSelf, c.Self, matches) {
		t.Errorf("the self values are %v, not %v", withSelf, c.Self)
	}
	if table := c.measured(t, "top"); !strings.Contains(table, c.TopSays) {
		t.Errorf("%q is missing from\n%s", c.TopSays, table)
	}
}

func (c misreadCase) checkStacks(t *testing.T) {
	if c.Stacks == nil {
		return
	}
	stacks := map[string]float64{}
	for line := range strings.Lines(c.measured(t, "export --to folded -o -")) {
		at := strings.LastIndexByte(line, ' ')
		count, err := strconv.ParseFloat(strings.TrimSpace(line[at:]), 64)
		kit.Must(t, err)
		stacks[line[:at]] = count
	}
	kit.Equal(t, "stacks", stacks, c.Stacks)
}
