package perf

import (
	"encoding/binary"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"flamebook/importers/internal/shared/member"
	"flamebook/importers/internal/shared/symbols"
	"flamebook/importers/internal/shared/text"
	"flamebook/model/charset"
)

// finder looks for the files that name a recording's addresses. A wrong file gives wrong
// names, so it takes one from this machine only with a reason to believe that it ran.
type finder struct {
	member *member.Member
	file   *dataFile
	kernel kernelSymbols
}

type kernelSymbols struct {
	buildID, anchor string
	anchorAddress   uint64

	searched bool
	table    *symbols.Table
	shift    uint64 // from the recorded addresses to those of the table
}

// underSymFS keeps a recorded path from leaving the folder. Without a folder it is "".
func (f *finder) underSymFS(path string) string {
	if f.member.SymFS == "" {
		return ""
	}
	return filepath.Join(f.member.SymFS, filepath.Clean("/"+path))
}

func (f *finder) recordedHere() bool {
	host, _ := os.Hostname()
	return host != "" && host == f.file.host
}

// binary describes a module to the symbolizer. The vDSO is the running kernel's own.
func (f *finder) binary(key moduleKey) *symbols.Module {
	ranHere := f.recordedHere()
	if key.path == vdsoName {
		ranHere = f.kernelRunsHere()
	}
	return &symbols.Module{Path: key.path, BuildID: key.buildID, RanHere: ranHere}
}

func (f *finder) kernelTable() (table *symbols.Table, shift uint64) {
	const running = "/proc/kallsyms"
	k := &f.kernel
	if k.searched || k.anchor == "" {
		return k.table, k.shift
	}
	k.searched = true
	paths := []string{f.underSymFS(running), symbols.PerfCache(k.buildID, "kallsyms")}
	if f.kernelRunsHere() {
		paths = append(paths, running)
	}
	for _, path := range paths {
		if file, err := openFile(path); err == nil {
			defer file.Close()
			if table, anchor := symbols.ReadKernel(text.NewLines(charset.NewDecoder().Reader(file), f.member.Limits), k.anchor); anchor != 0 && k.anchorAddress != 0 {
				k.table, k.shift = table, anchor-k.anchorAddress
				break
			}
		}
	}
	return k.table, k.shift
}

func (f *finder) kernelRunsHere() bool {
	if f.kernel.buildID == "" {
		release, _ := os.ReadFile("/proc/sys/kernel/osrelease") // only Linux has it
		return f.member.SymFS == "" && f.recordedHere() && strings.TrimSpace(string(release)) == f.file.release
	}
	notes, err := os.Open("/sys/kernel/notes")
	if err != nil {
		return false
	}
	defer notes.Close()
	return symbols.SameBuild(f.kernel.buildID, symbols.NotedBuildID(notes, binary.NativeEndian))
}

// jitMap takes the map in /tmp last: on another machine, it is that of some other process.
func (f *finder) jitMap(name string) *symbols.Table {
	file, err := f.member.Folder.Open(name)
	if err != nil {
		file, err = openFile(f.underSymFS("/tmp/" + name))
	}
	if err != nil && f.recordedHere() {
		file, err = openFile("/tmp/" + name)
	}
	if err != nil {
		return nil
	}
	defer file.Close()
	return symbols.ReadJITMap(text.NewLines(charset.NewDecoder().Reader(file), f.member.Limits))
}

// openFile opens only a regular file, since a recording can name any path.
func openFile(path string) (io.ReadCloser, error) {
	if info, err := os.Stat(path); err != nil || !info.Mode().IsRegular() {
		return nil, fs.ErrNotExist
	}
	return os.Open(path)
}
