//go:build cgo && !nogui

package ui

import (
	"bufio"
	"fmt"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"flamebook/model/view"
	"flamebook/testdata/kit"
)

func startLeaky(t *testing.T) (address string, leak func()) {
	program := filepath.Join(t.TempDir(), "leaky")
	kit.Run(t, kit.Fixture("leaky"), "go", "build", "-o", program, ".")
	server := exec.CommandContext(t.Context(), program)
	input, err := server.StdinPipe()
	kit.Must(t, err)
	output, err := server.StdoutPipe()
	kit.Must(t, err)
	kit.Must(t, server.Start())
	t.Cleanup(func() { _ = server.Wait() }) // the end of the test kills it
	address, err = bufio.NewReader(output).ReadString('\n')
	kit.Must(t, err)
	return strings.TrimSpace(address), func() { fmt.Fprintln(input) }
}

func TestALeakIsFoundWhileTheRealWindowRecords(t *testing.T) {
	d, program, home := onDesktop(t)
	address, leak := startLeaky(t)
	store := filepath.Join(home, "data", "flamebook", "recordings")
	recorded := func() int {
		reports, _ := filepath.Glob(filepath.Join(store, "*", "*", "*", "meta.json"))
		return len(reports)
	}
	w := d.Open(program)
	w.Keys("ctrl+r")
	time.Sleep(time.Second) // the form has no title to wait for
	w.Type(address + "/debug/pprof/heap")
	w.Keys(slices.Repeat([]string{"Tab"}, 8)...)
	w.Keys("space", "Tab", "Tab") // Collect garbage, and on to Every
	w.Type("500ms")
	w.Keys("Return")
	w.Until("the calm is recorded", func() bool { return recorded() >= 10 })

	// The key for the next finding changes the title only if there is one.
	showsAFinding := func() bool {
		w.Keys("period")
		time.Sleep(300 * time.Millisecond)
		return !strings.Contains(w.Title(), "merged") && !strings.Contains(w.Title(), "latest")
	}
	if showsAFinding() {
		t.Fatalf("something was found before the leak: %s", w.Title())
	}
	leak()
	w.Until("the finding appears", showsAFinding)
	sofar := recorded()
	w.Until("the recording goes on", func() bool { return recorded() > sofar+2 })
	w.Signal(syscall.SIGTERM)
	w.ExpectExit(0)

	state, _, _ := view.Shelf(filepath.Join(home, "config", "flamebook")).Recall([]string{store})
	kit.Equal(t, "the view", []string{string(state.Panel), state.Measure, selectedName(state)}, []string{"findings", "inuse_space", "main.keepSession"})

	w = d.Open(program)
	w.Keys("ctrl+k")
	time.Sleep(time.Second)
	w.Type("your recordings")
	time.Sleep(500 * time.Millisecond)
	w.Keys("Return")
	w.Until("they are open again", func() bool { return strings.Contains(w.Title(), " · ") })
	w.Quit()
}
