//go:build cgo && !nogui

package ui

import (
	"bufio"
	"fmt"
	"net/http"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"

	"flamebook/importers/live"
	"flamebook/model/view"
	"flamebook/testdata/desktop"
	"flamebook/testdata/kit"
)

func startLeaky(t *testing.T) (url string) {
	program := filepath.Join(t.TempDir(), "leaky")
	kit.Run(t, kit.Fixture("leaky"), "go", "build", "-o", program, ".")
	server := exec.CommandContext(t.Context(), program)
	_, err := server.StdinPipe()
	kit.Must(t, err)
	output, err := server.StdoutPipe()
	kit.Must(t, err)
	kit.Must(t, server.Start())
	t.Cleanup(func() { _ = server.Wait() }) // the end of the test kills it
	url, err = bufio.NewReader(output).ReadString('\n')
	kit.Must(t, err)
	return strings.TrimSpace(url)
}

func TestALeakIsFoundWhileTheRealWindowRecords(t *testing.T) {
	d, program, home := onDesktop(t)
	url, store := startLeaky(t), filepath.Join(home, "data", "flamebook", "recordings")
	w := d.Open(program)
	// rowsShown is 0 unless the window is still on its first view, which is the latest snapshot.
	rowsShown := func() (rows int) {
		_, _ = fmt.Sscanf(w.Title(), "recordings · merged 1 of %d", &rows)
		return rows
	}
	w.Keys("ctrl+r")
	w.Type(url + "/debug/pprof/heap?gc=1")
	tabToEvery(w)
	w.Type("300ms")
	w.Keys("Return")
	w.Until("the calm is recorded", func() bool { return rowsShown() >= 10 })

	response, err := http.Get(url + "/leak")
	kit.Must(t, err)
	kit.Must(t, response.Body.Close())
	calm := rowsShown()
	w.Until("the leak is recorded, and the view stays", func() bool { return rowsShown() >= calm+10 })

	// The key for the next finding leaves that view only if there is one. It is pressed again only after some more screens.
	pressedAt := 0
	w.Until("the finding appears", func() bool {
		if rows := rowsShown(); rows > pressedAt+3 {
			w.Keys("period")
			pressedAt = rowsShown()
		}
		return !strings.Contains(w.Title(), "merged 1 of")
	})
	recorded := func() int {
		reports, _ := filepath.Glob(filepath.Join(store, "*", "*", "*", "meta.json"))
		return len(reports)
	}
	soFar := recorded()
	w.Until("the recording goes on", func() bool { return recorded() > soFar+2 })
	w.Signal(syscall.SIGTERM)
	w.ExpectExit(0)

	state, _, _ := view.Shelf(filepath.Join(home, "config", "flamebook")).Recall([]string{store})
	kit.Equal(t, "the view", []string{string(state.Panel), selectedName(state)}, []string{"findings", "main.keepSession"})

	w = d.Open(program)
	w.Keys("ctrl+k")
	w.Type("your recordings")
	w.Keys("Return")
	w.Until("they are open again", func() bool { return strings.Contains(w.Title(), " · ") })
	w.Keys("ctrl+k")
	w.Type("reset the view") // the finding's view leaves out the runs before the leak
	w.Keys("Return")
	w.Until("all are there", func() bool { return rowsShown() == recorded() })
	w.Quit()
}

// tabToEvery goes from the Record form's first field past its button, its tick boxes and Seconds.
func tabToEvery(w *desktop.Window) { w.Keys(slices.Repeat([]string{"Tab"}, len(live.Profiles())+4)...) }
