package symbols

import (
	"cmp"
	"debug/dwarf"
	"errors"
	"fmt"
	"slices"
	"sort"
	"sync"

	"golang.org/x/sync/errgroup"
)

// debugInfo is a file's DWARF. A compilation unit is parsed when an address first lies in it.
type debugInfo struct {
	data    *dwarf.Data
	strings []byte
	size    int
	// lowest is where the code begins. The linker moves what it discarded to below that.
	lowest uint64

	mutex     sync.Mutex // guards the parsing of units, and functions
	units     []*unit    // by offset
	spans     []span     // of the units, by address
	functions map[dwarf.Offset]*function
}

// span is a range of addresses, and the position of its owner in some list.
type span struct {
	start, end uint64
	owner      int
}

func sortSpans(spans []span) {
	slices.SortStableFunc(spans, func(a, b span) int { return cmp.Compare(a.start, b.start) })
}

func ownerAt(sorted []span, address uint64) (owner int, found bool) {
	after := sort.Search(len(sorted), func(i int) bool { return sorted[i].start > address })
	if after == 0 || address >= sorted[after-1].end {
		return 0, false
	}
	return sorted[after-1].owner, true
}

// readDebugInfo leaves out the sections about variables, which are among the largest.
func readDebugInfo(from image, lowest uint64) (*debugInfo, error) {
	names := [...]string{"abbrev", "info", "line", "ranges", "str", "addr", "line_str", "str_offsets", "rnglists"}
	const addedInVersion5 = 5
	var sections [len(names)][]byte
	var reading errgroup.Group
	for i, name := range names {
		reading.Go(func() (err error) {
			defer func() { err = cmp.Or(err, asError(recover())) }()
			sections[i], _, err = from.section("debug_" + name)
			return err
		})
	}
	if err := reading.Wait(); err != nil {
		return nil, err
	}
	data, err := dwarf.New(sections[0], nil, nil, sections[1], sections[2], nil, sections[3], sections[4])
	if err != nil {
		return nil, err
	}
	d := &debugInfo{data: data, strings: sections[4], lowest: lowest, functions: map[dwarf.Offset]*function{}}
	for i, section := range sections {
		d.size += len(section)
		if i >= addedInVersion5 {
			err = errors.Join(err, data.AddSection(".debug_"+names[i], section))
		}
	}
	return d, cmp.Or(err, d.listUnits())
}

func asError(fault any) error {
	if fault == nil {
		return nil
	}
	return fmt.Errorf("%v", fault)
}

func (d *debugInfo) listUnits() error {
	defer func() { sortSpans(d.spans) }()
	for entries := d.data.Reader(); ; entries.SkipChildren() {
		entry, err := entries.Next()
		if entry == nil {
			return err
		}
		if entry.Tag == 0 {
			continue
		}
		d.spans, err = d.appendSpans(d.spans, entry, len(d.units))
		if err != nil {
			return err
		}
		d.units = append(d.units, &unit{entry: entry})
	}
}

func (d *debugInfo) appendSpans(spans []span, entry *dwarf.Entry, owner int) ([]span, error) {
	if entry.AttrField(dwarf.AttrLowpc) == nil && entry.AttrField(dwarf.AttrRanges) == nil {
		return spans, nil
	}
	ranges, err := d.data.Ranges(entry)
	for _, r := range ranges {
		if r[0] >= d.lowest && r[1] > r[0] {
			spans = append(spans, span{r[0], r[1], owner})
		}
	}
	return spans, err
}

// frames returns the calls at an address, the outermost first. Where there is a line but no
// function, as in assembly, the one frame has no name.
func (d *debugInfo) frames(address uint64, supplement *debugInfo) (frames []Frame, err error) {
	owner, found := ownerAt(d.spans, address)
	if !found {
		return nil, nil
	}
	d.mutex.Lock()
	defer d.mutex.Unlock()
	defer func() { err = cmp.Or(err, asError(recover())) }()
	u := d.units[owner]
	if err := d.parse(u, supplement); err != nil {
		return nil, err
	}
	file, line := u.lineAt(address)
	for at := u.innermostAt(address); at >= 0; at = u.calls[at].caller {
		call := u.calls[at]
		f := d.function(call.entry, u.isCPlusPlus(), supplement)
		frame := Frame{Name: f.name, SystemName: f.systemName, File: file, Line: line}
		if f.line <= line && (f.file == "" || f.file == file) {
			frame.StartLine = f.line
		}
		frames = append(frames, frame)
		file, line = u.file(call.file), call.line
	}
	if len(frames) == 0 && line > 0 {
		frames = append(frames, Frame{File: file, Line: line})
	}
	slices.Reverse(frames)
	return frames, nil
}

// unitOf returns the unit that holds an entry.
func (d *debugInfo) unitOf(offset dwarf.Offset) *unit {
	return d.units[max(0, sort.Search(len(d.units), func(i int) bool { return d.units[i].entry.Offset > offset })-1)]
}
