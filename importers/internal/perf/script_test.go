package perf

import (
	"bytes"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"flamebook/importers/internal/formattest"
	"flamebook/model"
	"flamebook/testdata/kit"
	"flamebook/testdata/large"
)

const textFixture = "perf/mixed.perf.txt"

func FuzzScript(f *testing.F)        { formattest.Fuzz(f, Script, textFixture, "perf/bakery.perf.txt") }
func TestScriptGolden(t *testing.T)  { formattest.Golden(t, Script, textFixture) }
func TestScriptAsSaved(t *testing.T) { formattest.AsSaved(t, Script, textFixture) }

func TestScriptDamaged(t *testing.T) {
	formattest.Damaged(t, Script, kit.ReadFile(t, kit.Fixture(textFixture)))
}

type stacks = map[string]float64

func TestScriptSamples(t *testing.T) {
	// The samples' mangled names, as c++filt gives them.
	demangled := map[string]string{"_Z4betav": "beta()", "_Z5alphav": "alpha()", "_Z5deltav": "delta()", "_Z5gammav": "gamma()"}
	asSource := strings.NewReplacer("/", ".", ";::", ".")
	own := kit.Samples(t, "perf/*.txt.expected.json")
	public := kit.Samples(t, "perf/*/*.expected.json")
	kit.Equal(t, "samples", len(own)+len(public), 24)
	for _, path := range append(own, public...) {
		path = strings.TrimSuffix(path, ".expected.json")
		if _, err := os.Stat(path); err != nil {
			path += ".gz"
		}
		t.Run(filepath.Base(path), func(t *testing.T) {
			c := formattest.File(t, Script, path)
			formattest.CheckEvents(t, path, c, func(leaf formattest.Leaf) (string, string) {
				if name, mangled := demangled[leaf.Function]; mangled {
					return name, leaf.Module
				}
				chain := strings.Split(leaf.Function, "->")
				name := chain[len(chain)-1]
				if strings.Contains(name, ";::") {
					name = asSource.Replace(name[1:])
				}
				return name, leaf.Module
			})
			kit.Equal(t, "partial", c.Entries[0].Partial, false)
		})
	}
}

func TestSpacesEverywhere(t *testing.T) {
	c := formattest.File(t, Script, kit.Sample(t, "awkward/spaces.perf.txt"))
	kit.Equal(t, "rows", len(c.Entries), 1)
	kit.Equal(t, "label", c.Entries[0].Label, "Oven Worker 2 4102")
	kit.Equal(t, "stacks", kit.Stacks(t, kit.Lens(t, c, "samples"), c.Entries...), stacks{"main;bake;Oven::Heat": 1, "main;knead": 2})
}

func TestLayouts(t *testing.T) {
	const chain = "\n\t            12e0 leaf+0x48 (/bin/shop)\n\t            1365 main+0x8 (/bin/shop)\n\n"
	const flat = "     55b5f8aa2252 leaf+0x49 (/bin/shop)\n"
	for name, test := range map[string]struct {
		sample, key, thread, measure, stack string
		weight                              float64
	}{
		"every field":             {"io 1     7/9     [003] U     620.020371:        250 cycles:u: " + chain, "#7/9", "io 1", "cycles", "main;leaf", 250},
		"the time of day":         {"io     9 2026-01-05 10:00:01.000001   620.020371:        250 cycles: " + chain, "#9", "io", "cycles", "main;leaf", 250},
		"no name":                 {"    9   620.020371:        250 cycles: " + chain, "#9", "", "cycles", "main;leaf", 250},
		"an unknown name":         {":9     9   620.020371:        250 cycles: " + chain, "#9", "", "cycles", "main;leaf", 250},
		"an unknown thread":       {":-1    -1/-1    [000]   620.020371:        250 cycles: " + chain, "#-1/-1", "", "cycles", "main;leaf", 250},
		"a name like a time":      {"v1.2: io     9   620.020371:        250 cycles: " + chain, "#9", "v1.2: io", "cycles", "main;leaf", 250},
		"no ids":                  {"io   620.020371:        250 cycles: " + chain, "#io", "io", "cycles", "main;leaf", 250},
		"no event":                {"io     9   620.020371:        250 " + chain, "#9", "io", "events", "main;leaf", 250},
		"no time":                 {"io 7 19566        250 cycles: " + chain, "#19566", "io 7", "cycles", "main;leaf", 250},
		"no time or period":       {"io 7 19566 cycles: " + chain, "#19566", "io 7", "cycles", "main;leaf", 1},
		"no time or padding":      {"io 7/9 250 cycles: " + chain, "#7/9", "io", "cycles", "main;leaf", 250},
		"only a thread":           {"io 1     7/9     " + chain, "#7/9", "io 1", "samples", "main;leaf", 1},
		"no header":               {chain, "", "", "samples", "main;leaf", 1},
		"a hybrid processor":      {"io     9   620.020371:        250 cpu_core/cycles:P/: " + chain, "#9", "io", "cpu_core/cycles/", "main;leaf", 250},
		"a tracepoint":            {"io     9 [000]   620.020371: sched:sched_switch: prev_comm=io ==> next_pid=0" + chain, "#9", "io", "sched:sched_switch", "main;leaf", 1},
		"a tracepoint alone":      {"io     9 [000]   620.020371: raw_syscalls:sys_enter: NR 0 (3, 7ffd, 1)\n", "#9", "io", "samples", model.NoStack, 1},
		"a tracepoint's pointer":  {"io     9 [000]   620.020371: kmem:kfree: at ffff888012345678 by io\n", "#9", "io", "samples", model.NoStack, 1},
		"a name like a comment":   {"#io     9 " + chain, "#9", "#io", "samples", "main;leaf", 1},
		"an instruction":          {"io     9   620.020371: cycles: " + chain[:len(chain)-1] + " insn: 48 89 e5\n", "#9", "io", "samples", "main;leaf", 1},
		"one line, registers":     {"io     9   620.020371: cycles: " + flat[:len(flat)-1] + " ABI:2    AX:0x1 \n", "#9", "io", "samples", "leaf", 1},
		"one line, no header":     {flat, "", "", "samples", "leaf", 1},
		"one line, no time":       {"              dd        250 cycles: " + flat, "#dd", "dd", "cycles", "leaf", 250},
		"one line, no module":     {"              io     9      55b5f8aa2252 leaf\n", "#9", "io", "samples", "leaf", 1},
		"one line, a hex name":    {"              dd     9   620.020371:        250 cycles: " + flat, "#9", "dd", "cycles", "leaf", 250},
		"one line, only a thread": {"              dd     9 " + flat, "#9", "dd", "samples", "leaf", 1},
		"one line, a data address": {
			"              dd     9   620.020371:         16 page-faults:     7f213e6b8000 [unknown] (//anon)" + flat, "#9", "dd", "page-faults", "leaf", 16,
		},
		"no symbols":           {"io     9   620.020371: cycles: \n\t            12e0 (/bin/shop)\n\n", "#9", "io", "samples", "shop+0x12e0", 1},
		"offsets into modules": {"io     9   620.020371: cycles: \n\t    7f00000012e0 [unknown] (/bin/shop+0x2e0)\n\n", "#9", "io", "samples", "shop+0x2e0", 1},
		"no modules":           {"io     9   620.020371: cycles: \n\t            12e0 f(int)\n\n", "#9", "io", "samples", "f", 1},
		"an arrow in C++":      {"io     9   620.020371: cycles: \n\t            12e0 Ptr::operator-> (/bin/shop)\n\n", "#9", "io", "samples", "Ptr::operator->", 1},
	} {
		t.Run(name, func(t *testing.T) {
			c := formattest.Bytes(t, Script, "input", []byte(strings.Repeat(test.sample, 3)))
			kit.Equal(t, "rows", len(c.Entries), 1)
			e := c.Entries[0]
			kit.Equal(t, "row", []string{e.Key, e.Value(model.ThreadColumn).String()}, []string{"input" + test.key, test.thread})
			kit.Equal(t, "stacks", kit.Stacks(t, kit.Lens(t, c, test.measure), e), stacks{test.stack: 3 * test.weight})
			kit.Equal(t, "partial", e.Partial, false)
		})
	}
}

func TestHeaderRanksTheEvents(t *testing.T) {
	// It is longer than the part that decides the layout.
	header := "# ========\n# captured on : today\n# event : name = cycles, , id = { 8 }\n" + strings.Repeat("# CPU 0: Core ID 0\n", layoutLines)
	c := formattest.Bytes(t, Script, "input", []byte(header+"io 9 1.000001: 16 page-faults:\nio 9 1.000002: 5 cycles:\nio 9 1.000003: 5 cycles:\n"))
	kit.Equal(t, "default", c.Measures[c.Entries[0].Default].Name, "cycles")
	kit.Equal(t, "samples", kit.Total(kit.Lens(t, c, "samples"), c.Entries...), 2)
}

func TestTextCutAnywhereInALine(t *testing.T) {
	text := kit.ReadFile(t, kit.Fixture("perf/bakery.perf.txt"))
	whole := formattest.Bytes(t, Script, "input", text)
	possible := kit.Stacks(t, kit.Lens(t, whole, "samples"), whole.Entries...)
	for end := bytes.Index(text, []byte("\n\n")) + 3; end < len(text); end++ {
		if text[end-1] == '\n' || text[end] == '\n' && text[end-1] == ')' {
			continue // the text then looks whole
		}
		c := formattest.Bytes(t, Script, "input", text[:end])
		lens := kit.Lens(t, c, "samples")
		kit.Equal(t, "partial", c.Entries[0].Partial, true)
		kit.Equal(t, "samples", kit.Total(lens, c.Entries...), float64(bytes.Count(text[:end], []byte("\n\n"))))
		for stack := range kit.Stacks(t, lens, c.Entries...) {
			if possible[stack] == 0 {
				t.Fatalf("cut at %d: the stack %s is made up", end, stack)
			}
		}
	}
}

func TestUnreadableLinesAreCounted(t *testing.T) {
	const sample = "io     9   620.020371: cycles: \n\t            12e0 f (/bin/shop)\n\n"
	c := formattest.Bytes(t, Script, "input", []byte(sample+"io 9 62O.02: cycles:\n\t            12e0 g (/bin/shop)\n\n"+sample))
	kit.Equal(t, "stacks", kit.Stacks(t, kit.Lens(t, c, "samples"), c.Entries...), stacks{"f": 2})
	formattest.Mentions(t, formattest.Warnings(c), "2 lines were skipped, the first at line 4")
	kit.Equal(t, "partial", c.Entries[0].Partial, true)
}

func TestOtherTextIsNoRecording(t *testing.T) {
	for _, text := range []string{
		"main;a 1\nmain;b 2\n", "host: 3\nport: 8080\n", "# Notes\n\nStep 1 note: add (twice)\nStep 2 note: face it\n",
		"[    1.234567] usb 1-1: new device (2)\n[    1.234568] usb 1-1: reset\n",
		"worker 3 12.5: started\nworker 4 12.7: started\n",
		"goroutine profile: total 2\n2 @ 0x43 0x44\n#\t0x43\tmain.f+0x1\t/a.go:3\n",
		"clocks {\n  timestamp: 273574904041306\n}\n",
		"all:\n\tcc -o a a.c\n\tdd if=a (b)\n",
		"0000000000001040 T main\n0000000000001080 T leaf\n",
		"         cat-2041  [001] ....  620.020371: sched_switch: prev_comm=cat\n         cat-2041  [001] ....  620.020372: sched_switch: prev_comm=cat\n",
	} {
		if Script.Sniff(formattest.Member("notes.txt", []byte(text))) {
			t.Errorf("%q was taken for perf's text", text)
		}
	}
}

// Ten copies of a text have the stacks of one, so all that they add is samples.
func TestMemoryForEachSample(t *testing.T) {
	var text bytes.Buffer
	samples, err := large.PerfText(&text, 4<<20)
	kit.Must(t, err)
	held := func(copies int) int64 {
		var before, after runtime.MemStats
		input := bytes.Repeat(text.Bytes(), copies)
		runtime.GC()
		runtime.ReadMemStats(&before)
		c := formattest.Bytes(t, Script, "input", input)
		runtime.GC()
		runtime.ReadMemStats(&after)
		kit.Equal(t, "samples", kit.Total(kit.Lens(t, c, "samples"), c.Entries...), float64(copies*samples))
		runtime.KeepAlive(input)
		return int64(after.HeapAlloc) - int64(before.HeapAlloc)
	}
	each := (held(10) - held(1)) / int64(9*samples)
	t.Logf("%d bytes for each sample", each)
	if each > 32 {
		t.Fail()
	}
}
