package kit

import (
	"bytes"
	"encoding/json"
	"os/exec"
	"testing"
)

// check runs one of testdata/tools. Any failure of it ends the test, even one to set itself up.
func check(t testing.TB, interpreter, tool string, arguments ...string) []byte {
	t.Helper()
	command := exec.CommandContext(t.Context(), Program(t, interpreter), append([]string{Fixture("tools/" + tool)}, arguments...)...)
	var complaints bytes.Buffer
	command.Stderr = &complaints
	output, err := command.Output()
	if err != nil {
		t.Fatalf("%s: %v\n%s", tool, err, &complaints)
	}
	return output
}

// HeapSummary is what Chrome DevTools makes of a heap snapshot.
type HeapSummary struct {
	NodeCount, EdgeCount, NodesWithoutDistance int
	TotalSize                                  int64
	Statistics                                 struct {
		Native struct{ Total int64 }
		V8Heap struct{ Code, Strings int64 }
	}
	TopClasses []HeapClass
	Objects    map[string][]HeapObject
	Comparison []HeapChange
}

// HeapChange is a row of DevTools' Comparison view.
type HeapChange struct {
	Name                                             string
	AddedCount, RemovedCount, AddedSize, RemovedSize int64
}

// HeapClass is a row of DevTools' Summary view.
type HeapClass struct {
	Name                   string
	Count, Distance        int
	SelfSize, RetainedSize int64
}

// HeapObject is one object as DevTools sees it.
type HeapObject struct {
	ID, DominatorID        uint64
	SelfSize, RetainedSize int64
	Distance               int
}

// DevTools loads a heap snapshot with Chrome DevTools' own code. The arguments are those
// of tools/check-heapsnapshot.
func DevTools(t testing.TB, arguments ...string) (summary HeapSummary) {
	t.Helper()
	Must(t, json.Unmarshal(check(t, "node", "check-heapsnapshot", arguments...), &summary))
	return summary
}

// Firefox returns the text of a real about:memory page for each file. A warning on one ends the test.
func Firefox(t testing.TB, files ...string) string {
	t.Helper()
	return aboutMemory(t, append([]string{"--strict"}, files...)...)
}

// FirefoxDiff returns the text of that page after "Load and diff".
func FirefoxDiff(t testing.TB, earlier, later string) string {
	t.Helper()
	return aboutMemory(t, "--diff", earlier, later)
}

func aboutMemory(t testing.TB, arguments ...string) string {
	t.Helper()
	if _, err := exec.LookPath("firefox"); err != nil {
		Program(t, "firefox-esr")
	}
	return string(check(t, "python3", "check-aboutmemory", arguments...))
}
