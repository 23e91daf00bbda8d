package symbols_test

import (
	"fmt"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/ianlancetaylor/demangle"

	"flamebook/importers"
	"flamebook/importers/internal/formattest"
	"flamebook/model"
	"flamebook/testdata/kit"
)

// call is a frame as addr2line prints one.
type call struct {
	Name, File string
	Line       int64
}

// open reads some paths, of which nothing may be skipped.
func open(t *testing.T, options importers.Options, paths ...string) *model.Collection {
	t.Helper()
	c := importers.NewLoader(options).Open(t.Context(), paths...)
	kit.Equal(t, "skipped", c.Skipped, nil)
	return c
}

func emptyHome(t *testing.T) string {
	home := t.TempDir()
	t.Setenv("HOME", home)
	t.Setenv("XDG_CACHE_HOME", "")
	t.Setenv("DEBUGINFOD_CACHE_PATH", "")
	return home
}

// callsByOffset returns the named frames at each sampled address, the innermost first.
func callsByOffset(t *testing.T, c *model.Collection) map[uint64][]call {
	t.Helper()
	var stacks []model.StackID
	for stack := 1; stack < c.Sizes().Stacks; stack++ {
		stacks = append(stacks, model.StackID(stack))
	}
	return callsAtEndsOf(c, stacks)
}

func callsAtEndsOf(c *model.Collection, stacks []model.StackID) map[uint64][]call {
	calls := map[uint64][]call{}
	for _, stack := range stacks {
		var here []call
		var address uint64
		for at, isInlined := stack, true; isInlined; {
			var id model.FrameID
			at, id = c.Stack(at)
			frame := c.Frame(id)
			if frame.Flags&model.Unsymbolized == 0 {
				here = append(here, call{c.Name(c.FunctionOf(id)), path.Clean(c.Text(c.Symbol(frame.Symbol).File)), frame.Line})
			}
			address, isInlined = frame.Address, frame.Flags&model.Inlined != 0
		}
		if len(here) > len(calls[address]) {
			calls[address] = here
		}
	}
	return calls
}

// symbolize names some offsets of a binary through a pprof file.
func symbolize(t *testing.T, binary string, offsets []uint64) map[uint64][]call {
	t.Helper()
	profile := kit.WriteFile(t, t.TempDir(), "cpu.pb.gz", kit.Unsymbolized(t, binary, kit.CodeOf(t, binary).BuildID, offsets))
	c := open(t, importers.DefaultOptions(), profile)
	if warnings := formattest.Warnings(c); strings.Contains(warnings, "damaged") || strings.Contains(warnings, "in part") {
		t.Fatal(warnings)
	}
	return callsByOffset(t, c)
}

var printedPlace = regexp.MustCompile(`^(.*):(\d+|\?)( \(discriminator \d+\))?$`)

// parseCalls reads what addr2line -afi prints, and takes the shift off each address.
func parseCalls(t *testing.T, printed []byte, shift uint64) map[uint64][]call {
	calls, lines := map[uint64][]call{}, strings.Split(strings.TrimSpace(string(printed)), "\n")
	var address uint64
	for i := 0; i < len(lines); i++ {
		if digits, isAddress := strings.CutPrefix(lines[i], "0x"); isAddress {
			address, _ = strconv.ParseUint(digits, 16, 64)
			continue
		}
		place := printedPlace.FindStringSubmatch(lines[i+1])
		if place == nil {
			t.Fatalf("no place in %q", lines[i+1])
		}
		found := call{Name: demangle.Filter(strings.TrimSuffix(lines[i], ".abi0"), demangle.NoParams), File: path.Clean(place[1])}
		found.Line, _ = strconv.ParseInt(place[2], 10, 64)
		calls[address-shift] = append(calls[address-shift], found)
		i++
	}
	return calls
}

func addr2line(t *testing.T, binary string, offsets []uint64) map[uint64][]call {
	code, folder := kit.CodeOf(t, binary), t.TempDir()
	var addresses []byte
	for _, offset := range offsets {
		addresses = fmt.Appendf(addresses, "%#x\n", offset-code.Offset+code.Address)
	}
	kit.WriteFile(t, folder, "addresses", addresses)
	all := parseCalls(t, kit.Run(t, folder, "addr2line", "-afi", "-e", binary, "@addresses"), code.Address-code.Offset)
	for _, calls := range all {
		// For an inlined function without a mangled name, addr2line prints the symbol that holds it.
		if len(calls) > 1 && bare(calls[0].Name) == bare(calls[len(calls)-1].Name) {
			calls[0].Name = unknown
		}
	}
	return all
}

const unknown, lastLineOfOven = "?", 57

var arguments = regexp.MustCompile(`<[^<>]*>`)

// bare is a name without its scopes and template arguments.
func bare(name string) string {
	for arguments.MatchString(name) {
		name = arguments.ReplaceAllString(name, "")
	}
	return name[strings.LastIndexByte(name, ':')+1:]
}

// instructions returns the offset of each, but for the padding between functions. Any can be sampled.
func instructions(t *testing.T, binary string) (offsets []uint64) {
	code := kit.CodeOf(t, binary)
	listing := kit.Run(t, "", "objdump", "-d", "--no-show-raw-insn", "-j", ".text", binary)
	for line := range strings.Lines(string(listing)) {
		digits, instruction, _ := strings.Cut(strings.TrimSpace(line), ":\t")
		address, err := strconv.ParseUint(digits, 16, 64)
		isPadding := strings.Contains(instruction, "nop") || strings.HasPrefix(instruction, "int3") || strings.HasPrefix(instruction, "xchg   %ax,%ax")
		if err == nil && !isPadding {
			offsets = append(offsets, address-code.Address+code.Offset)
		}
	}
	return offsets
}

// agree lets a name have its scopes, which addr2line leaves out where the compiler wrote no mangled name.
func agree(t *testing.T, got, want map[uint64][]call, leastInlined int) {
	t.Helper()
	inlined, wrong := 0, 0
	for offset, calls := range want {
		same := slices.EqualFunc(got[offset], calls, func(g, w call) bool {
			scopes, _, _ := strings.Cut(w.Name, "<")
			isBare := !strings.Contains(scopes, "::")
			sameName := g.Name == w.Name || w.Name == unknown || isBare && bare(g.Name) == bare(w.Name)
			if w.Line == 0 && g.File == "<autogenerated>" { // which only Go's own table says
				return sameName
			}
			return sameName && g.Line == w.Line && (g.File == w.File || w.File == unknown || w.Line == 0)
		})
		if len(calls) > 1 {
			inlined++
		}
		if !same && wrong < 3 {
			t.Errorf("at %#x:\n got %v\nwant %v", offset, got[offset], calls)
		}
		if !same {
			wrong++
		}
	}
	if wrong > 0 || inlined < leastInlined {
		t.Fatalf("%d of %d addresses differ, and %d have inlined code", wrong, len(want), inlined)
	}
}

func TestCPlusPlusAgreesWithAddr2line(t *testing.T) {
	for name, flags := range map[string][]string{
		"DWARF 5":                          {"-gdwarf-5"},
		"DWARF 4, compressed, fixed place": {"-gdwarf-4", "-gz", "-no-pie", "-ffunction-sections", "-Wl,--gc-sections"},
	} {
		t.Run(name, func(t *testing.T) {
			binary := kit.BuildCPlusPlus(t, flags...)
			offsets := instructions(t, binary)
			got := symbolize(t, binary, offsets)
			want := addr2line(t, binary, offsets)
			for _, calls := range want {
				// In version 5, binutils 2.40 takes the unit's own file for the first in its line table.
				if name == "DWARF 5" && path.Base(calls[0].File) == "oven.cc" && calls[0].Line > lastLineOfOven {
					calls[0].File = unknown
				}
			}
			agree(t, got, want, 300)
			names := map[string]bool{}
			for _, calls := range got {
				for _, c := range calls {
					names[c.Name] = true
				}
			}
			for _, name := range []string{"shop::Oven::Heat", "mix<long>", "fold", "(anonymous namespace)::Timer::Tick", "stack::{lambda}::operator()"} {
				kit.Equal(t, name, names[name], true)
			}
		})
	}
}

func TestGoAgreesWithAddr2line(t *testing.T) {
	someInstructions := func(binary string) (offsets []uint64) {
		all := instructions(t, binary)
		for i, offset := range all {
			if i%23 == 0 || i > len(all)-500 { // the program's own code comes last
				offsets = append(offsets, offset)
			}
		}
		return offsets
	}
	// addr2line cannot read Go's DWARF 5, so that is held to the runtime's table, and the table to addr2line.
	for _, experiment := range []string{"nodwarf5", ""} {
		t.Setenv("GOEXPERIMENT", experiment)
		binary := kit.BuildGo(t)
		offsets := someInstructions(binary)
		want := symbolize(t, binary, offsets)
		if experiment != "" {
			agree(t, want, addr2line(t, binary, offsets), 1000)
		}
		kit.Run(t, "", "strip", binary)
		agree(t, symbolize(t, binary, offsets), want, 1000)
	}
}

func TestPerfDataAgreesWithAddr2line(t *testing.T) {
	binary, perf := kit.BuildCPlusPlus(t), kit.Perf(t)
	emptyHome(t)
	for _, unwinding := range []string{"fp", "dwarf,2048"} {
		recording := filepath.Join(t.TempDir(), "perf.data")
		kit.Record(t, perf, "-N", "-e", "cpu-clock:u", "-F", "2000", "--call-graph", unwinding, "-o", recording, binary, "12")
		options := importers.DefaultOptions()
		hosts := leavesIn(t, open(t, options, recording), "oven")
		options.Inline = importers.InlineAlways
		got := leavesIn(t, open(t, options, recording), "oven")
		var offsets []uint64
		for offset := range got {
			offsets = append(offsets, offset)
		}
		want := addr2line(t, binary, offsets)
		agree(t, got, want, 10)
		for offset, calls := range want {
			want[offset] = calls[len(calls)-1:]
			if unwinding == "fp" {
				continue
			}
			// Here perf gives the inlined functions, and no module for a function that it takes for one.
			if last := len(hosts[offset]) - 1; last >= 0 && hosts[offset][last].Line > 0 {
				hosts[offset] = hosts[offset][last:]
			} else {
				delete(want, offset)
			}
		}
		kit.Equal(t, "enough addresses have lines", len(want) >= 10, true)
		agree(t, hosts, want, 0)
	}
}

// leavesIn is callsByOffset for the addresses in one module's own code at which samples end.
func leavesIn(t *testing.T, c *model.Collection, module string) map[uint64][]call {
	sum, err := kit.Lens(t, c, "samples").Sum(c.Entries)
	kit.Must(t, err)
	// A return address has the line of its call, and a sample at that very address has the next.
	all, leaves := callsAtEndsOf(c, sum.Stacks), map[uint64][]call{}
	for _, stack := range sum.Stacks {
		_, id := c.Stack(stack)
		frame := c.Frame(id)
		if model.BaseName(c.Text(c.Module(frame.Module).File)) == module && !strings.HasSuffix(c.Name(c.FunctionOf(id)), "@plt") {
			leaves[frame.Address] = all[frame.Address]
		}
	}
	return leaves
}

func TestMachO(t *testing.T) {
	const uuid, base = "4c4c446555553144a1e535abf4c7fea3", 0x100000000
	want := parseCalls(t, kit.ReadFile(t, kit.Fixture("symbols/tray.frames")), base)
	var offsets []uint64
	for offset := range want {
		offsets = append(offsets, offset)
	}
	profile := kit.WriteFile(t, t.TempDir(), "cpu.pb.gz", kit.Unsymbolized(t, "/Applications/tray", uuid, offsets))
	with := func(paths ...string) map[uint64][]call {
		return callsByOffset(t, open(t, importers.DefaultOptions().WithSymbols(paths...), profile))
	}
	agree(t, with(kit.Fixture("symbols")), want, 5)
	agree(t, with(kit.Fixture("symbols/tray.dSYM")), want, 5)

	// The stripped file has no name for the static function, and must not lend it that of the one before.
	folder := t.TempDir()
	kit.Must(t, os.WriteFile(filepath.Join(folder, "tray"), kit.ReadFile(t, kit.Fixture("symbols/tray")), 0o644))
	stripped := with(folder)
	for offset, calls := range want {
		name := calls[len(calls)-1].Name
		if name == "knead" || name == "start" {
			kit.Equal(t, name, stripped[offset], []call{{Name: name, File: "."}})
		} else {
			kit.Equal(t, name, stripped[offset], nil)
		}
	}
}
