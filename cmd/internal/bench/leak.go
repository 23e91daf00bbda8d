package main

import (
	"fmt"
	"os"
	"path/filepath"

	"flamebook/testdata/kit"
)

// leak compares three large snapshots of one process, beside DevTools' code on two of them.
func (b *bench) leak() {
	round := func(folder string, number int) string {
		return filepath.Join(folder, fmt.Sprintf("round-%d.heapsnapshot", number))
	}
	folder := b.workload("large-rounds", func(path string) error {
		check(os.Mkdir(path, 0o755))
		output("node", kit.Fixture("large/heap.js"), "160", round(path, 1), round(path, 2), round(path, 3))
		return nil
	})
	devTools := []string{"node", kit.Fixture("tools/check-heapsnapshot")}
	output(devTools[0], devTools[1], kit.Fixture("heapsnapshot/bakery.heapsnapshot")) // its first run fetches DevTools' code
	ours := []string{b.path("flamebook"), "heap", folder, "-c", "new", "-c", "gone", "-c", "survivors", "-c", "path Order"}
	all := costs(1, append(devTools, "--base", round(folder, 2), round(folder, 3)), ours)
	each := size(float64(must(os.Stat(round(folder, 3))).Size()))
	b.row("DevTools' code comparing two heap snapshots of "+each, all[0].String(), "", true)
	b.within("peak memory of `heap` comparing three heap snapshots of "+each+", against DevTools' code on two",
		all[1].String(), all[1].memory/all[0].memory, 1)
}
