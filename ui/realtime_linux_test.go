//go:build cgo && !nogui

package ui

import (
	"path/filepath"
	"strings"
	"testing"
	"time"

	"flamebook/testdata/kit"
	"flamebook/testdata/stall"
)

func TestAClickOnAStallsTrackShowsItsFunctionInTheRealWindow(t *testing.T) {
	d, program, home := onDesktop(t)
	recording, _ := stall.Record(t, "-e", "cpu-clock", "-F", "1000")
	w := d.Open(program, recording, "--sort", "-tid") // the flusher began last
	w.Until("the threads are merged", func() bool { return strings.Contains(w.Title(), "merged") })
	time.Sleep(time.Second) // the title comes before the picture
	w.Click(1000, 89, 1)
	w.Until("the flusher is shown", func() bool { return strings.Contains(w.Title(), "flusher") })
	w.Keys("4")

	shown := filepath.Join(home, "shown.svg")
	w.Keys("ctrl+e")
	w.Answer("^Save File$", shown)
	w.Until("the export is written", exists(shown))
	if picture := string(kit.ReadFile(t, shown)); strings.Count(picture, "<title>flush_cache\n") < 4 || strings.Contains(picture, "render_reply") {
		t.Errorf("the chart is not of the four flushes alone:\n%s", picture)
	}
	w.Focus()
	w.Quit()
}
