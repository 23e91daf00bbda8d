package main

import (
	"bytes"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strconv"
	"time"

	"flamebook/model/compare"
	"flamebook/testdata/desktop"
)

// window measures the real window as it opens profiles, as it idles, and once it has closed them.
func (b *bench) window() {
	home := must(os.MkdirTemp("", "bench"))
	defer os.RemoveAll(home)
	d := desktop.Start(fatal{}, home)
	defer d.Stop()
	open := func(title string, paths ...string) *desktop.Window {
		check(os.RemoveAll(filepath.Join(home, "config"))) // so that no view is remembered
		// Users do not have Fyne check each call's goroutine.
		w := d.Open("env", append([]string{"-u", "FLAMEBOOK_CHECK_THREADS", b.path("flamebook")}, paths...)...)
		w.Expect(title)
		return w
	}
	w := open("Flamebook")
	waitUntilIdle(w)
	empty, emptyPeak := memoryStatus(w, "VmRSS"), memoryStatus(w, "VmHWM")
	w.Quit()

	w = open("fleet-1000.tar · merged 1000 of 1000", b.fleet(1000))
	waitUntilIdle(w)
	b.atMost("the window's peak memory with 1,000 profiles, above the empty window's "+size(emptyPeak), memoryStatus(w, "VmHWM")-emptyPeak, 80*mebibyte)
	w.Quit()

	const rounds = 3
	var tops, openings []float64
	for round := range rounds {
		tops = append(tops, costs(1, b.top(b.fleet(10_000)))[0].seconds)
		openings = append(openings, seconds(func() { w = open("fleet-10000.tar · merged 10000 of 10000", b.fleet(10_000)) }))
		if round < rounds-1 {
			w.Quit()
		}
	}
	defer w.Quit()
	opening := compare.Median(openings)
	b.within("the window from its start until it shows all of 10,000 profiles, against `top` on them", duration(opening), opening/compare.Median(tops), 1.3)

	waitUntilIdle(w)
	without := processLoad(w, 4*time.Second)
	w.Keys("ctrl+l")
	time.Sleep(time.Second)
	with := processLoad(w, 4*time.Second)
	b.row("the idle window with the cursor in the filter, against without", fmt.Sprintf("%.1f %% of a core against %.1f %%", with, without), "within 1 % of a core", with <= without+1)

	w.Keys("Escape", "ctrl+w")
	w.Expect("Flamebook")
	time.Sleep(3 * time.Second)
	closed := memoryStatus(w, "VmRSS")
	b.within("the window's memory 3 s after closing 10,000 profiles, against the empty window's", size(closed), closed/empty, 1.3)
}

func processFile(w *desktop.Window, name string) []byte {
	return must(os.ReadFile(fmt.Sprintf("/proc/%d/%s", w.Command.Process.Pid, name)))
}

func memoryStatus(w *desktop.Window, field string) float64 {
	kibibytes := regexp.MustCompile(field + `:\s*(\d+)`).FindSubmatch(processFile(w, "status"))[1]
	return 1024 * must(strconv.ParseFloat(string(kibibytes), 64))
}

// processLoad returns the percentage of a core that the program uses over a while.
func processLoad(w *desktop.Window, over time.Duration) float64 {
	hundredths := func() float64 {
		const user, system = 13, 14
		fields := bytes.Fields(processFile(w, "stat"))
		return must(strconv.ParseFloat(string(fields[user]), 64)) + must(strconv.ParseFloat(string(fields[system]), 64))
	}
	before := hundredths()
	time.Sleep(over)
	return (hundredths() - before) / over.Seconds()
}

// waitUntilIdle waits for the findings, which are worked out after the first screen.
func waitUntilIdle(w *desktop.Window) {
	w.Until("the window is idle", func() bool { return processLoad(w, time.Second) < 10 })
}
