package threaddump

import (
	"fmt"
	"regexp"
	"strings"
	"testing"

	"flamebook/importers/internal/formattest"
	"flamebook/importers/internal/shared/member"
	"flamebook/model"
	"flamebook/testdata/kit"
)

var fixtures = map[string]*member.Format{
	"mill.goroutines.txt": &Go, "mill.jstack.txt": &Java, "mill.threads.txt": &Java, "mill.threads.json": &JavaJSON,
	"mill.pyspy.txt": &PySpy, "mill.pyspy.json": &PySpyJSON, "mill.faulthandler.txt": &Faulthandler,
	"mill.gdb.txt": &GDB, "mill.eustack.txt": &EUStack,
}

func fixture(t testing.TB, name string) string {
	return string(kit.ReadFile(t, kit.Fixture("threaddump/"+name)))
}

func read(t *testing.T, format member.Format, text string) *model.Collection {
	return formattest.Bytes(t, format, "input", []byte(text))
}

func runSizes(c *model.Collection) (sizes []int) {
	for _, run := range c.Runs() {
		sizes = append(sizes, len(run.Entries))
	}
	return sizes
}

func TestRecordings(t *testing.T) {
	for path, format := range map[string]member.Format{
		"go-goroutines/bakery.debug2.txt": Go, "go-goroutines/bakery.panic.txt": Go, "go-goroutines/bakery.sigquit.txt": Go,
		"java-thread-dump/bakery.jstack3.txt": Java, "java-thread-dump/cafe.jcmd21.txt": Java, "java-thread-dump/cafe.threads.json": JavaJSON,
		"python-stack-dumps/bakery.pyspy.dump.txt": PySpy, "python-stack-dumps/bakery.pyspy.dump.json": PySpyJSON,
		"python-stack-dumps/bakery.faulthandler.txt": Faulthandler, "gdb-backtrace/bakery.gdb.txt": GDB,
		"gdb-backtrace/bakery.eustack.txt": EUStack, "gdb-backtrace/bakery.eustack-v.txt": EUStack,
	} {
		t.Run(path, func(t *testing.T) {
			folder, name, _ := strings.Cut(path, "/")
			c, want := formattest.Recorded(t, format, folder, name)
			want.Check(t, c, formattest.Reading{Measure: c.Measures[0].Name})
			kit.Equal(t, "warnings", formattest.Warnings(c), "")
			kit.Equal(t, "several runs", len(c.Runs()) > 1, name == "bakery.jstack3.txt")
		})
	}
}

func TestFixtures(t *testing.T) {
	for name, format := range fixtures {
		t.Run(name, func(t *testing.T) { formattest.Text(t, *format, "threaddump/"+name) })
	}
}

func TestALogGivesTheSameStacks(t *testing.T) {
	const chatter = "level=info msg=\"GET /cart took 5 ms\"\n"
	logs := map[string]func(n int, line string) string{
		"plain":   func(_ int, line string) string { return line },
		"kubelet": func(n int, line string) string { return fmt.Sprintf("2026-03-02T09:00:00.%dZ stderr F %s", n, line) },
		"journal": func(n int, line string) string { return fmt.Sprintf("Mar 02 09:00:%02d web-1 mill[7]: %s", n%60, line) },
		"compose": func(_ int, line string) string {
			return "\x1b[36mmill-1  |\x1b[0m " + line + "\ndb-1    | ready (pid 4)"
		},
		"docker": func(_ int, line string) string { return fmt.Sprintf(`{"log":%q,"stream":"stderr"}`, line+"\n") },
	}
	for name, format := range fixtures {
		if strings.HasSuffix(name, ".json") {
			continue
		}
		clean := read(t, *format, fixture(t, name))
		for how, logged := range logs {
			t.Run(name+" "+how, func(t *testing.T) {
				var text strings.Builder
				for n, line := range strings.Split(chatter+fixture(t, name)+chatter, "\n") {
					text.WriteString(logged(n, line) + "\n")
				}
				c, measure := read(t, *format, text.String()), clean.Measures[0].Name
				kit.Equal(t, "stacks", kit.Stacks(t, kit.Lens(t, c, measure), c.Entries...), kit.Stacks(t, kit.Lens(t, clean, measure), clean.Entries...))
				kit.Equal(t, "runs", runSizes(c), runSizes(clean))
			})
		}
	}
}

func TestAnExceptionInALogIsNoDump(t *testing.T) {
	const log = "level=error msg=\"no flour\" tid=12\njava.lang.IllegalStateException\n\tat Mill.turn(Mill.java:7)\n"
	kit.Equal(t, "claimed", Java.Sniff(formattest.Member("input", []byte(log))), false)
	dump := fixture(t, "mill.jstack.txt")
	kit.Equal(t, "around a dump", kit.Dump(t, read(t, Java, log+dump+log)), kit.Dump(t, read(t, Java, dump)))
}

func TestJoinedDumpsAreRuns(t *testing.T) {
	for name, format := range fixtures {
		once := runSizes(read(t, *format, fixture(t, name)))
		kit.Equal(t, name, runSizes(read(t, *format, fixture(t, name)+"\n"+fixture(t, name))), append(once, once...))
	}
}

func goroutine(id int, state, function string) string {
	return fmt.Sprintf("goroutine %d [%s]:\n%s(0x1)\n\t/a.go:1 +0x1\n\n", id, state, function)
}

func TestWhereGoDumpsEnd(t *testing.T) {
	idle := goroutine(1, "select", "main.main") + goroutine(2, "sleep", "main.tick")
	unavailable := "goroutine 5 [running]:\n\tgoroutine running on other thread; stack unavailable\n\n"
	for text, want := range map[string][]int{
		goroutine(8, "running", "main.serve") + idle + goroutine(9, "running", "main.serve") + idle:                {3, 3},
		goroutine(8, "running", "main.serve") + "http: panic serving\n" + goroutine(9, "running", "main.f") + idle: {1, 3},
		"SIGQUIT: quit\n" + idle + unavailable + "-----\nSIGQUIT: quit\n" + goroutine(5, "running", "main.spin"):   {3},
		"SIGQUIT: quit\n" + idle + "SIGQUIT: quit\n" + goroutine(7, "select", "main.f") + idle:                     {2, 3},
	} {
		kit.Equal(t, text, runSizes(read(t, Go, text)), want)
	}
}

func TestGoColumns(t *testing.T) {
	for _, header := range []string{`, 3 minutes, locked to thread labels:{"route": "/a, b]"}]`, `, 3 minutes, locked to thread] {route: "/a, b]"}`} {
		e := read(t, Go, "goroutine 4 [chan receive (nil chan)"+header+":\nmain.f()\n\t/a.go:1\ncreated by main.g in goroutine 1\n\t/a.go:2\n").Entries[0]
		for column, want := range map[string]string{"state": "chan receive (nil chan)", "wait": "180000000000", "route": "/a, b]", "created_by": "main.g"} {
			kit.Equal(t, column, e.Value(column).String(), want)
		}
	}
}

func TestADeadlockHasOwners(t *testing.T) {
	c := read(t, Java, fixture(t, "mill.jstack.txt"))
	kit.Equal(t, "deadlocked", formattest.Counts(c.Entries, "deadlocked")["true"], 4)
	owners := formattest.Counts(c.Entries, "lock_owner")
	kit.Equal(t, "owners", owners, map[string]int{"miller-1": 2, "miller-2": 2, "": len(c.Entries) - 4})
	kit.Equal(t, "in the second dump", c.Entries[len(c.Entries)-1].Value("unmoved").String(), "2")
}

// Without -l, jstack does not list who holds a ReentrantLock.
func TestTheReportOfADeadlockNamesOwnersToo(t *testing.T) {
	c := read(t, Java, regexp.MustCompile(`(?m)^\s*- locked .*\n`).ReplaceAllString(fixture(t, "mill.jstack.txt"), ""))
	kit.Equal(t, "owners", formattest.Counts(c.Entries, "lock_owner"), map[string]int{"miller-1": 2, "miller-2": 2, "": len(c.Entries) - 4})
}

func TestACutDumpIsPartial(t *testing.T) {
	java, golang := fixture(t, "mill.jstack.txt"), fixture(t, "mill.goroutines.txt")
	for _, c := range []*model.Collection{
		read(t, Java, java[:strings.LastIndex(java, `"VM Thread"`)]),
		read(t, Go, golang[:regexp.MustCompile(`(?s).*await\(.*?\n`).FindStringIndex(golang)[1]]),
	} {
		kit.Equal(t, "first and last", []bool{c.Entries[0].Partial, c.Entries[len(c.Entries)-1].Partial}, []bool{false, true})
		formattest.Mentions(t, formattest.Warnings(c), "is cut short")
	}
}

func TestOtherWriters(t *testing.T) {
	for _, test := range []struct {
		format      member.Format
		text, stack string
	}{
		{Java, "\"a \"b\" c\" daemon prio=5 Id=7 WAITING on java.lang.Object@1\n\tat app//a.B.f(B.java:1)\n\t...\n", "[frames elided];a.B.f"},
		{Java, "\"main\" - Thread t@1\n   java.lang.Thread.State: RUNNABLE\n\tat java.base@17/a.B$$Lambda$4/0x01.run(Unknown Source)\n", "a.B$$Lambda.run"},
		{Java, "\"w\" #2 prio=5 tid=0x1\n\tat a.C.run(C.java:1)\n   Mounted virtual thread #9\n\tat a.V.f(V.java:1)\n\nx.Exception: y\n\tat a.E.f(E.java:1)\n", "a.C.run;a.V.f"},
		{Java, "7\n2026-03-02T09:00:00Z\n21\n\n#1 \"main\" virtual\n      java.base/a.B.f(Native Method)\n", "a.B.f"},
		{PySpy, "Thread 0x7F (active+gil)\n    0x7f3a (libc.so.6)\n    f (a.py:2)\n        Arguments:\n            x: \"g (b.py:1)\"\n", "f;0x7f3a"},
		{Faulthandler, "Current thread 0x1 [w] (most recent call first):\n  File \"a.py\", line 1 in f\nTraceback (most recent call last):\n  File \"a.py\", line 2, in g\n", "f"},
		{GDB, "Thread 1 (LWP 5):\n#0  std::function<void (int)>::operator() (this=0x1,\n    s=\"x (y=1)\")\n    at a.h:3\n        i = 1\n#1  <signal handler called>\n#2  0x1f in ?? () from /a.so\n", "a.so+0x1f;<signal handler called>;std::function<void (int)>::operator()"},
		{EUStack, "Stack trace of thread 5:\n#0  0x7f01 poll (libc.so.6 + 0x10)\n#1  0x5501 n/a (mill + 0x20)\n", "mill+0x20;poll"},
	} {
		kit.Equal(t, test.text, formattest.Stacks(t, test.format, threads.Name, test.text), map[string]float64{test.stack: 1})
	}
}

func TestAMethodOfAStructWithoutANameIsAFrame(t *testing.T) {
	const method = "go:(*struct { *main.T; main.n int }).M"
	dump := "goroutine 1 [running]:\n" + method + "(...)\n\t<autogenerated>:1\nmain.main()\n\t/mill/main.go:6 +0x22\n"
	c := read(t, Go, dump)
	kit.Equal(t, "functions", []string{c.Name(1), c.Name(2)}, []string{"main.main", method})
}

func FuzzDumps(f *testing.F) {
	for name := range fixtures {
		f.Add([]byte(fixture(f, name)))
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		for _, format := range fixtures {
			formattest.Survives(t, *format, data)
		}
	})
}
