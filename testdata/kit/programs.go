package kit

import (
	"bytes"
	"debug/elf"
	"encoding/hex"
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	"github.com/google/pprof/profile"
)

// Run returns what a program prints in a folder. Any failure of it ends the test.
func Run(t testing.TB, folder, program string, arguments ...string) []byte {
	t.Helper()
	command := exec.CommandContext(t.Context(), Program(t, program), arguments...)
	var complaints bytes.Buffer
	command.Dir, command.Stderr, command.Env = folder, &complaints, append(os.Environ(), "DEBUGINFOD_URLS=")
	output, err := command.Output()
	if err != nil {
		t.Fatalf("%s: %v\n%s", program, err, &complaints)
	}
	return output
}

// BuildCPlusPlus builds symbols/oven.cc as oven in a new folder, with its sources beside it.
func BuildCPlusPlus(t testing.TB, flags ...string) string {
	t.Helper()
	needELF(t)
	folder := t.TempDir()
	for _, name := range []string{"oven.cc", "dough.h"} {
		WriteFile(t, folder, name, ReadFile(t, Fixture("symbols/"+name)))
	}
	Run(t, folder, "g++", append([]string{"-O2", "-gdwarf-4", "-fno-omit-frame-pointer", "-Wl,--build-id", "-o", "oven", "oven.cc"}, flags...)...)
	return filepath.Join(folder, "oven")
}

// BuildGo builds symbols/mill.go.txt as mill in a new folder, with its source beside it.
func BuildGo(t testing.TB, flags ...string) string {
	t.Helper()
	needELF(t)
	folder := t.TempDir()
	WriteFile(t, folder, "mill.go", ReadFile(t, Fixture("symbols/mill.go.txt")))
	Run(t, folder, "go", append(append([]string{"build", "-o", "mill"}, flags...), "mill.go")...)
	return filepath.Join(folder, "mill")
}

func needELF(t testing.TB) {
	self, err := os.Executable()
	Must(t, err)
	file, err := elf.Open(self)
	if err != nil {
		Unavailable(t, "this system's compilers do not write ELF")
	}
	Must(t, file.Close())
}

// Code is where an ELF file's instructions lie.
type Code struct {
	BuildID               string
	Address, Offset, Size uint64
}

// CodeOf reads the .text section's header and the build id.
func CodeOf(t Failer, path string) Code {
	t.Helper()
	file, err := elf.NewFile(bytes.NewReader(ReadFile(t, path)))
	Must(t, err)
	text := file.Section(".text")
	code := Code{Address: text.Addr, Offset: text.Offset, Size: text.Size}
	if section := file.Section(".note.gnu.build-id"); section != nil {
		note, err := section.Data()
		Must(t, err)
		code.BuildID = hex.EncodeToString(note[16:])
	}
	return code
}

// Offsets returns the offset of every so many bytes of the code.
func (c Code) Offsets(step uint64) (offsets []uint64) {
	for at := uint64(0); at < c.Size; at += step {
		offsets = append(offsets, c.Offset+at)
	}
	return offsets
}

// Unsymbolized returns a pprof file without names, with one sample at each of some offsets in a binary.
func Unsymbolized(t Failer, path, buildID string, offsets []uint64) []byte {
	const start = 0x7f0000000000
	mapping := &profile.Mapping{ID: 1, Start: start, Limit: start + 1<<30, File: path, BuildID: buildID}
	p := &profile.Profile{SampleType: []*profile.ValueType{{Type: "samples", Unit: "count"}}, Mapping: []*profile.Mapping{mapping}}
	for i, offset := range offsets {
		location := &profile.Location{ID: uint64(i + 1), Mapping: mapping, Address: start + offset}
		p.Location = append(p.Location, location)
		p.Sample = append(p.Sample, &profile.Sample{Location: []*profile.Location{location}, Value: []int64{1}})
	}
	return Encode(t, p)
}

// Record runs perf record, which a kernel or a container can forbid.
func Record(t testing.TB, perf string, arguments ...string) {
	t.Helper()
	output, err := exec.CommandContext(t.Context(), perf, append([]string{"record"}, arguments...)...).CombinedOutput()
	if err != nil && (bytes.Contains(output, []byte("perf_event_paranoid")) || bytes.Contains(output, []byte("perf_event_open"))) {
		Unavailable(t, "the kernel does not let perf record")
	}
	if err != nil {
		t.Fatalf("perf record: %v\n%s", err, output)
	}
}
