package perf

import (
	"encoding/binary"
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
	doubts []string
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

// cached returns where perf record keeps its copy of a file.
func cached(buildID, name string) string {
	home, err := os.UserHomeDir()
	if err != nil || len(buildID) < 3 {
		return ""
	}
	return filepath.Join(home, ".debug", ".build-id", buildID[:2], buildID[2:], name)
}

// sameBuild allows for the zeros with which older perf pads a short id.
func sameBuild(recorded, found string) bool {
	const longest = 40 // perf keeps no more digits
	padding, begins := strings.CutPrefix(recorded, found[:min(len(found), longest)])
	return found != "" && begins && strings.Trim(padding, "0") == ""
}

func (f *finder) recordedHere() bool {
	host, _ := os.Hostname()
	return host != "" && host == f.file.host
}

func (f *finder) binary(key moduleKey) *symbols.Table {
	paths := []string{f.underSymFS(key.path), cached(key.buildID, "elf"), cached(key.buildID, "vdso")}
	if filepath.IsAbs(key.path) && (key.buildID != "" || f.member.SymFS == "") {
		paths = append(paths, key.path)
	}
	var otherBuild string
	for _, path := range paths {
		code, err := symbols.OpenBinary(path)
		if err != nil {
			continue
		}
		defer code.Close()
		switch {
		case key.buildID != "" && !sameBuild(key.buildID, code.BuildID()):
			otherBuild = path
		case code.HasCode():
			if key.buildID == "" && path == key.path && !f.recordedHere() {
				f.doubts = append(f.doubts, "names come from this machine's binaries, which may not be those that ran: "+
					"the recording has no build ids; give --symfs a folder with the right ones")
			}
			return f.functions(code)
		}
	}
	if key.path == vdsoName {
		return f.runningVDSO(key.buildID)
	}
	if otherBuild != "" {
		f.doubts = append(f.doubts, otherBuild+" was not used: it is not the recorded build "+key.buildID)
	}
	return nil
}

// runningVDSO is for a recording that has no copy of its own, as one to a pipe does not.
func (f *finder) runningVDSO(buildID string) *symbols.Table {
	code, err := symbols.OpenVDSO()
	if err != nil {
		return nil
	}
	defer code.Close()
	if sameBuild(buildID, code.BuildID()) || buildID == "" && f.kernelRunsHere() {
		return code.Functions(code)
	}
	return nil
}

// functions prefers a separate debug file to the few symbols of a stripped binary.
func (f *finder) functions(code *symbols.Binary) *symbols.Table {
	if id := code.BuildID(); code.Stripped() && len(id) > 2 {
		installed := "/usr/lib/debug/.build-id/" + id[:2] + "/" + id[2:] + ".debug"
		for _, path := range []string{f.underSymFS(installed), cached(id, "debug"), installed} {
			if names, err := symbols.OpenBinary(path); err == nil {
				defer names.Close()
				if names.BuildID() == id && !names.Stripped() {
					return code.Functions(names)
				}
			}
		}
	}
	return code.Functions(code)
}

func (f *finder) kernelTable() (table *symbols.Table, shift uint64) {
	const running = "/proc/kallsyms"
	k := &f.kernel
	if k.searched || k.anchor == "" {
		return k.table, k.shift
	}
	k.searched = true
	paths := []string{f.underSymFS(running), cached(k.buildID, "kallsyms")}
	if f.kernelRunsHere() {
		paths = append(paths, running)
	}
	for _, path := range paths {
		if file, err := symbols.OpenFile(path); err == nil {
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
	return sameBuild(f.kernel.buildID, symbols.NotedBuildID(notes, binary.NativeEndian))
}

// jitMap takes the map in /tmp last: on another machine, it is that of some other process.
func (f *finder) jitMap(name string) *symbols.Table {
	file, err := f.member.Folder.Open(name)
	if err != nil {
		file, err = symbols.OpenFile(f.underSymFS("/tmp/" + name))
	}
	if err != nil && f.recordedHere() {
		file, err = symbols.OpenFile("/tmp/" + name)
	}
	if err != nil {
		return nil
	}
	defer file.Close()
	return symbols.ReadJITMap(text.NewLines(charset.NewDecoder().Reader(file), f.member.Limits))
}
