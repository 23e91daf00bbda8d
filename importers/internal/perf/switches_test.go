package perf

import (
	"fmt"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"flamebook/importers/internal/formattest"
	"flamebook/model"
	"flamebook/testdata/kit"
	"flamebook/testdata/stall"
)

func offCPUByThread(t *testing.T, c *model.Collection) map[string]float64 {
	totals := map[string]float64{}
	for _, e := range c.Entries {
		if total := kit.Total(kit.Lens(t, c, "off-cpu"), e); total != 0 {
			totals[e.Value(model.TIDColumn).String()] = total
		}
	}
	return totals
}

func perfScript(t *testing.T, path string, options ...string) string {
	out, err := exec.Command(kit.Perf(t), append([]string{"script", "-i", path, "--ns"}, options...)...).Output()
	kit.Must(t, err)
	return string(out)
}

func readText(t *testing.T, text string) *model.Collection {
	c, err := formattest.Read(Script, formattest.Member("perf.txt", []byte(text)))
	kit.Must(t, err)
	return c
}

func nanosOf(seconds string) int64 {
	nanos, _ := strconv.ParseInt(strings.Replace(seconds, ".", "", 1), 10, 64)
	return nanos
}

// waitedIn returns how long a thread's stacks with a frame were off the CPU between two times.
func waitedIn(t *testing.T, c *model.Collection, e *model.Entry, frame string, from, until int64) (total float64) {
	lens := kit.Lens(t, c, "off-cpu")
	lens.Window = model.Window{From: model.Edge{Set: true, OwnClock: true, Nanos: from}, Until: model.Edge{Set: true, OwnClock: true, Nanos: until}}
	for names, value := range kit.Stacks(t, lens, e) {
		if strings.Contains(names, frame) {
			total += value
		}
	}
	return total
}

func TestWaitsAgreeWithPerfAndWithTheProgram(t *testing.T) {
	for name, options := range map[string][]string{
		"switch records alone": {"-e", "cpu-clock", "--switch-events"},
		"with their stacks":    {"-e", "cpu-clock", "-e", "context-switches/period=1/", "--switch-events"},
		"with the tracepoint":  {"-e", "cpu-clock", "-e", "sched:sched_switch", "--switch-events"},
		"unwound by perf":      {"-e", "cpu-clock/freq=200/", "--switch-events", "--call-graph", "dwarf,1024"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			path, flushes := stall.Record(t, options...)
			text := perfScript(t, path, "--show-switch-events", "-F", scriptFields)
			want, out := map[string]float64{}, map[string]int64{}
			for _, line := range regexp.MustCompile(`/(\d+) .*?(\d+\.\d{9}): PERF_RECORD_SWITCH (IN|OUT)`).FindAllStringSubmatch(text, -1) {
				if tid, time := line[1], nanosOf(line[2]); line[3] == "OUT" {
					out[tid] = time
				} else if out[tid] != 0 {
					want[tid] += float64(time - out[tid])
				}
			}
			c := formattest.File(t, Data, path)
			kit.Equal(t, "perf.data", offCPUByThread(t, c), want)
			kit.Equal(t, "its text", offCPUByThread(t, readText(t, text)), want)
			for _, e := range c.Entries {
				kit.Equal(t, "the default", c.Measures[e.Default].Name == "off-cpu", false)
				fitsTheProgram(t, c, e, flushes, slices.Contains(options[2:], "-e"))
			}
		})
	}
}

// fitsTheProgram expects the flusher to sleep while it rests, and the workers to wait while it flushes.
func fitsTheProgram(t *testing.T, c *model.Collection, e *model.Entry, flushes []stall.Flush, hasStacks bool) {
	thread := e.Value(model.ThreadColumn).String()
	for _, flush := range flushes {
		from, until := flush.Began, flush.Ended
		if thread == "flusher" {
			from, until = flush.Resting, flush.Rested
		} else if thread != "worker" {
			return
		}
		if share := waitedIn(t, c, e, "", from, until) / float64(until-from); share < 0.9 || share > 1 {
			t.Errorf("%s was off the CPU for %.3f of the time that it waited", e.Label, share)
		}
		// On a busy machine it is also preempted, before the sleep or after it.
		if asleep := waitedIn(t, c, e, "nanosleep", from, until); hasStacks && thread == "flusher" && asleep < 349e6 {
			t.Errorf("the flusher slept for 350 ms, and its stacks say %v ns", asleep)
		}
	}
}

func TestTracedWaitsAgreeWithPerf(t *testing.T) {
	path, _ := stall.Record(t, "-e", "sched:sched_switch")
	tracedWaitsAgree(t, path)
	piped, err := exec.Command(kit.Perf(t), "record", "-e", "sched:sched_switch", "-o", "-", filepath.Join(filepath.Dir(path), "stall")).Output()
	kit.Must(t, err)
	tracedWaitsAgree(t, kit.WriteFile(t, t.TempDir(), "piped.data", piped))
}

func tracedWaitsAgree(t *testing.T, path string) {
	text := perfScript(t, path, "-F", scriptFields)
	type left struct {
		tid  string
		time int64
	}
	want, out := map[string]float64{}, map[string]left{}
	switches := regexp.MustCompile(`/(\d+) .*?(\d+\.\d{9}): .*(?:prev_pid=|:)(\d+) (?:prev_prio|\[).* ==> .*(?:next_pid=|:)(\d+) (?:next_prio|\[)`)
	for _, line := range switches.FindAllStringSubmatch(text, -1) {
		if since, waiting := out[line[4]]; waiting {
			want[since.tid] += float64(nanosOf(line[2]) - since.time)
			delete(out, line[4])
		}
		out[line[3]] = left{line[1], nanosOf(line[2])}
	}
	if len(want) == 0 {
		kit.Unavailable(t, "each thread had a processor of its own, so none was seen to follow another")
	}
	kit.Equal(t, "its text", offCPUByThread(t, readText(t, text)), want)
	kit.Equal(t, "perf.data", offCPUByThread(t, formattest.File(t, Data, path)), want)
}

func TestAWaitHasTheStackThatBlocked(t *testing.T) {
	sample := func(time, event, function string) string {
		return fmt.Sprintf("app 7/7 [000] 1.%s000: 1 %s\n\t1 %s (/app)\n\t2 main (/app)\n\n", time, event, function)
	}
	switched := func(time, how string) string {
		return fmt.Sprintf("app 7/7 [000] 1.%s000: PERF_RECORD_SWITCH_CPU_WIDE %s  next pid/tid: 0/0\n", time, how)
	}
	c := readText(t, switched("000", "OUT")+switched("001", "IN")+
		sample("010", "cycles:", "work")+switched("011", "OUT preempt")+switched("013", "IN")+
		sample("020", "context-switches:", "read")+switched("020", "OUT")+switched("024", "IN")+
		switched("030", "OUT")+switched("040", "OUT")+switched("048", "IN")+switched("050", "OUT")+
		"other 7/8 [001] 1.001000: PERF_RECORD_SWITCH_CPU_WIDE OUT\nother 7/8 [001] 1.017000: PERF_RECORD_SWITCH_CPU_WIDE IN\n"+
		"swapper 0/0 [001] 1.001000: PERF_RECORD_SWITCH_CPU_WIDE OUT\nswapper 0/0 [001] 1.017000: PERF_RECORD_SWITCH_CPU_WIDE IN\n")
	kit.Equal(t, "the measure that the thread without samples opens on", c.Measures[c.Entries[1].Default].Name, "cycles")
	kit.Equal(t, "the warnings", c.Warnings[0].Reason, "off-cpu lacks 1 of 6 waits, whose ends were lost; record with a larger buffer")
	c = c.WithLastFrame("reason")
	kit.Equal(t, "the waits", kit.Stacks(t, kit.Lens(t, c, "off-cpu"), c.Entries...), stacks{
		"[no stack];blocked": 1e6 + 16e6, "main;read;blocked": 4e6,
		"main;work;[off CPU after this sample];preempted": 2e6, "main;work;[off CPU after this sample];blocked": 8e6,
	})
}

func TestATracedWaitEndsAtTheSwitchToItsThread(t *testing.T) {
	// In a container the tracepoint has other ids than the samples.
	switched := func(tid int, time string, period int, fields string) string {
		return fmt.Sprintf("app 7/%d [000] 1.%s000: %d sched:sched_switch: %s\n\t1 f%s (/app)\n\n", tid, time, period, fields, time)
	}
	text := switched(7, "000", 1, "a:b:107 [120] S ==> app:108 [120]") +
		switched(8, "003", 1, "prev_comm=a b prev_pid=108 prev_prio=120 prev_state=R+ ==> next_comm=app next_pid=107 next_prio=120") +
		switched(7, "005", 1, "app:107 [120] D ==> swapper/0:0 [120]") +
		switched(7, "010", 1, "app:107 [120] S ==> app:108 [120]")
	c := readText(t, text).WithLastFrame("reason")
	kit.Equal(t, "the waits", kit.Stacks(t, kit.Lens(t, c, "off-cpu"), c.Entries...), stacks{"f000;blocked": 3e6, "f003;preempted": 7e6})
	kit.Equal(t, "the warning", c.Warnings[0].Reason, "off-cpu lacks 1 of 3 waits, whose ends were not recorded; record with --switch-events, or with -a")

	c = readText(t, text+switched(8, "020", 5, "app:108 [120] S ==> app:107 [120]"))
	kit.Equal(t, "with switches left out", c.MeasureNamed("off-cpu"), model.NoMeasure)
}

func TestSwitchRecordsOfAWholeMachine(t *testing.T) {
	const out = 1 << 13 << 32
	p := madeUp()
	p.record(wideSwitchRecord|out, words(both(9), both(7), 1000))
	p.record(wideSwitchRecord, words(both(9), both(7), 1500))
	kit.Equal(t, "the wait", offCPUByThread(t, open(t, p.bytes, "")), map[string]float64{"7": 500})
}
