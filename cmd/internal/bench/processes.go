package main

import (
	"bytes"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"regexp"
	"strconv"
	"time"

	"github.com/klauspost/compress/gzip"

	"flamebook/testdata/desktop"
	"flamebook/testdata/fleet"
	"flamebook/testdata/kit"
	"flamebook/testdata/large"
)

func (b *bench) fleet(profiles int) string {
	return b.workload(fmt.Sprintf("fleet-%d.tar", profiles), func(path string) error { return fleet.Write(path, profiles) })
}

func (b *bench) top(paths ...string) []string {
	return append([]string{b.path("flamebook"), "top"}, paths...)
}

func inflate(reader *gzip.Reader, packed []byte) {
	check(reader.Reset(bytes.NewReader(packed)))
	must(io.Copy(io.Discard, reader))
}

func (b *bench) processes() {
	members := kit.Members(fatal{}, b.fleet(1000))
	folder := b.workload("fleet-1000", func(path string) error {
		for _, member := range members {
			kit.WriteFile(fatal{}, path, member.Name, member.Data)
		}
		return nil
	})
	files := must(filepath.Glob(filepath.Join(folder, "*", "*", "*")))
	pprof := append([]string{b.build("pprof", "cmd/pprof"), "-top", "-symbolize=none"}, files...)
	static := []string{b.build("flamebook-nogui", "-tags=nogui", "./cmd/flamebook"), "top", b.fleet(1000)}
	all := costs(9, pprof, b.top(b.fleet(1000)), b.top(files...), static, b.top(b.fleet(10_000)))
	peer, archive, loose, lean, tenfold := all[0], all[1], all[2], all[3], all[4]
	floor := median(3, func(int) {
		var reader gzip.Reader
		for _, member := range members {
			inflate(&reader, member.Data)
		}
	})
	b.row("`pprof -top` on 1,000 profiles", peer.String(), "", true)
	b.row("only inflating them, on one core", duration(floor), "", true)
	b.faster("`flamebook top` on their archive, against pprof", archive.seconds, peer.seconds, 6)
	b.faster("the same on the loose files", loose.seconds, peer.seconds, 6)
	b.faster("the same on the archive, built without the window", lean.seconds, peer.seconds, 6)
	b.row("peak memory without the window", size(lean.memory), "65 MiB or less", lean.memory <= 65*mebibyte)
	b.row("peak memory with the window's libraries", size(max(archive.memory, loose.memory)), "65 MiB or less", max(archive.memory, loose.memory) <= 65*mebibyte)
	b.within("10,000 profiles against 1,000: time", duration(tenfold.seconds), tenfold.seconds/archive.seconds, 12)
	b.within("10,000 profiles against 1,000: memory", size(tenfold.memory), tenfold.memory/archive.memory, 8)
}

func (b *bench) window() {
	home := must(os.MkdirTemp("", "bench"))
	defer os.RemoveAll(home)
	d := desktop.Start(fatal{}, home)
	defer d.Stop()
	peak := func(title string, args ...string) float64 {
		w := d.Open(b.path("flamebook"), args...)
		defer w.Quit()
		w.Expect(title)
		time.Sleep(3 * time.Second)
		status := must(os.ReadFile(fmt.Sprintf("/proc/%d/status", w.Command.Process.Pid)))
		return 1024 * must(strconv.ParseFloat(string(regexp.MustCompile(`VmHWM:\s*(\d+)`).FindSubmatch(status)[1]), 64))
	}
	empty := peak("Flamebook")
	more := peak("fleet-1000.tar · merged 1000 of 1000", b.fleet(1000)) - empty
	b.row("the window's peak with the 1,000, above the empty window's "+size(empty), size(more), "80 MiB or less", more <= 80*mebibyte)
}

func (b *bench) heap() {
	snapshot := b.workload("large.heapsnapshot", func(path string) error {
		output("node", kit.Fixture("large/heap.js"), "160", path)
		return nil
	})
	devTools := []string{"node", kit.Fixture("tools/check-heapsnapshot")}
	output(devTools[0], devTools[1], kit.Fixture("heapsnapshot/bakery.heapsnapshot")) // its first run fetches DevTools' code
	all := costs(3, append(devTools, snapshot), b.top(snapshot))
	peer, ours := all[0], all[1]
	b.row("DevTools' code on a heap snapshot of "+size(float64(must(os.Stat(snapshot)).Size())), peer.String(), "", true)
	b.faster("`flamebook top` on it", ours.seconds, peer.seconds, 3)
	b.within("its peak memory against DevTools'", size(ours.memory), ours.memory/peer.memory, 1)
}

func (b *bench) tally() {
	const unpacked = 100e6
	store := b.workload("space-tally", func(path string) error {
		_, err := large.SpaceTally(path, unpacked)
		return err
	})
	packed := must(os.ReadFile(must(filepath.Glob(filepath.Join(store, "*", "*", "*", "*.gz")))[0]))
	floor, ours := median(5, func(int) { inflate(new(gzip.Reader), packed) }), costs(5, b.top(store))[0]
	b.within("`flamebook top` on a space tally of 100 MB, against inflating it", duration(ours.seconds), ours.seconds/floor, 15)
	b.within("its peak memory against the unpacked size", size(ours.memory), ours.memory/unpacked, 1)
}
