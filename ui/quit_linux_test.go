//go:build cgo && !nogui

package ui

import (
	"io/fs"
	"net/http"
	"net/http/httptest"
	"net/http/pprof"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"

	"flamebook/importers"
	"flamebook/model/store"
	"flamebook/model/view"
	"flamebook/testdata/kit"
)

func TestQuittingEndsTheRealProcess(t *testing.T) {
	d, program, home := onDesktop(t)
	folder := filepath.Join(home, "runs")
	for _, name := range []string{"a", "b", "c"} {
		kit.WriteFile(t, folder, name+".folded", []byte("main;work 9\n"))
	}
	shelf := view.Shelf(filepath.Join(home, "config", "flamebook"))

	// Each run starts from the view that the one before it remembered, and steps on by a row.
	title := "runs · merged 3 of 3"
	for _, c := range []struct {
		signal         syscall.Signal
		title, current string
	}{
		{syscall.SIGTERM, "a.folded · 1 of 3", "runs/a.folded"},
		{syscall.SIGINT, "b.folded · 2 of 3", "runs/b.folded"},
	} {
		w := d.Open(program, folder)
		w.Expect(title)
		w.Keys("Right")
		title = c.title
		w.Expect(title)
		w.Signal(c.signal)
		w.ExpectExit(0)
		state, _, _ := shelf.Recall([]string{folder})
		kit.Equal(t, "the row remembered on "+c.signal.String(), state.Current, c.current)
	}
	settings, err := shelf.Settings()
	kit.Must(t, err)
	kit.Equal(t, "recent", settings.Recent, []string{folder})

	// A signal in the middle of a recording leaves only whole reports.
	server := httptest.NewServer(http.HandlerFunc(pprof.Index))
	defer server.Close()
	reports := filepath.Join(home, "store")
	w := d.Open(program)
	w.Keys("ctrl+r")
	w.Type(server.URL + "/debug/pprof/heap")
	tabToEvery(w)
	w.Type("10ms\t\t" + reports)
	w.Keys("Return")
	w.Until("profiles arrive", func() bool { return strings.Contains(w.Title(), " of ") })
	w.Signal(syscall.SIGTERM)
	w.ExpectExit(0)
	expectWholeStore(t, reports)

	// A pipe in place of the settings stands for a disk that hangs: opening a file blocks the UI goroutine for good.
	settingsFile := filepath.Join(string(shelf), "settings.json")
	for signals, said := range map[int]string{1: "gave up waiting", 2: "interrupted"} {
		kit.Must(t, os.Remove(settingsFile))
		w = d.Open(program)
		kit.Must(t, syscall.Mkfifo(settingsFile, 0o600))
		w.Keys("ctrl+o")
		w.Answer("^Open File$", filepath.Join(folder, "a.folded"))
		for range signals {
			time.Sleep(time.Second) // signals that come together count as one
			w.Signal(syscall.SIGTERM)
		}
		w.ExpectExit(1)
		if !strings.Contains(w.Output(), said) {
			t.Errorf("after %d signals it says: %s", signals, w.Output())
		}
	}
}

func expectWholeStore(t *testing.T, folder string) {
	t.Helper()
	var files, metas int
	kit.Must(t, filepath.WalkDir(folder, func(_ string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		files++
		if entry.Name() == store.MetaName {
			metas++
		}
		return nil
	}))
	c := importers.NewLoader(importers.DefaultOptions()).Open(t.Context(), folder)
	if metas == 0 || files != 2*metas || len(c.Entries) != metas || len(c.Skipped) > 0 {
		t.Errorf("the store has %d files for %d reports, of which %d open; skipped: %v", files, metas, len(c.Entries), c.Skipped)
	}
}
