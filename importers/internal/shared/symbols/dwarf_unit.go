package symbols

import (
	"cmp"
	"debug/dwarf"
	"errors"
	"io"
	"math"
	"path"
	"slices"
	"sort"
	"strings"
)

// unit is one compilation unit.
type unit struct {
	entry  *dwarf.Entry
	parsed bool
	fault  error

	files     []string
	sequences [][]row
	covered   []span // of the sequences

	calls  []call
	bodies []span // of the calls that were not inlined
	scopes []scope
}

// row says that the code from an address on is that of a line.
type row struct {
	address    uint64
	file, line int32
}

// call is a function's code, or a copy of it that was inlined at a line of its caller.
type call struct {
	entry      dwarf.Offset
	caller     int // -1 unless inlined
	file, line int64
	inlined    []span // of all that was inlined at any depth, callers first
}

// scope is a namespace, class or function, with the offsets of the entries inside it.
type scope struct {
	start, end dwarf.Offset
	parent     int
	tag        dwarf.Tag
	name       *dwarf.Field
}

func (d *debugInfo) parse(u *unit, supplement *debugInfo) error {
	if !u.parsed {
		u.parsed, u.fault = true, errors.New("a unit cannot be parsed") // which stays if that panics
		u.fault = cmp.Or(d.parseLines(u, supplement), d.parseEntries(u))
	}
	return u.fault
}

func (d *debugInfo) parseLines(u *unit, supplement *debugInfo) error {
	lines, err := d.data.LineReader(u.entry)
	if lines == nil {
		return err
	}
	numbers := map[*dwarf.LineFile]int32{}
	var rows []row
	var entry dwarf.LineEntry
	for err = lines.Next(&entry); err == nil; err = lines.Next(&entry) {
		if _, known := numbers[entry.File]; !known {
			numbers[entry.File] = int32(slices.Index(lines.Files(), entry.File))
		}
		if !entry.EndSequence {
			rows = append(rows, row{entry.Address, numbers[entry.File], int32(entry.Line)})
			continue
		}
		if len(rows) > 0 && rows[0].address >= d.lowest && entry.Address > rows[0].address {
			u.covered = append(u.covered, span{rows[0].address, entry.Address, len(u.sequences)})
			u.sequences = append(u.sequences, slices.Clone(rows))
		}
		rows = rows[:0]
	}
	sortSpans(u.covered)
	folder := textOf(u.entry.AttrField(dwarf.AttrCompDir), supplement)
	for _, file := range lines.Files() {
		u.files = append(u.files, fullName(folder, file))
	}
	if errors.Is(err, io.EOF) {
		return nil
	}
	return err
}

// fullName adds the compiler's folder where debug/dwarf has not, as it does not in version 5.
func fullName(folder string, file *dwarf.LineFile) string {
	switch {
	case file == nil:
		return ""
	case path.IsAbs(folder) && !path.IsAbs(file.Name) && !strings.Contains(file.Name, ":"):
		return path.Join(folder, file.Name)
	}
	return file.Name
}

// level is what the entries at one depth of the tree lie in. Each is -1 for nothing.
type level struct {
	body, call, scope int
	// isLocal is set inside a function or an anonymous namespace, where names have no mangled form.
	isLocal bool
}

func (d *debugInfo) parseEntries(u *unit) error {
	defer func() { sortSpans(u.bodies) }()
	entries := d.data.Reader()
	entries.Seek(u.entry.Offset)
	if _, err := entries.Next(); err != nil || !u.entry.Children {
		return err
	}
	isCPlusPlus, last := u.isCPlusPlus(), -1
	for levels := []level{{body: -1, call: -1, scope: -1}}; len(levels) > 0; {
		entry, err := entries.Next()
		if entry == nil {
			return err
		}
		in := levels[len(levels)-1]
		if entry.Tag == 0 {
			levels = levels[:len(levels)-1]
			continue
		}
		for ; last != in.scope; last = u.scopes[last].parent {
			u.scopes[last].end = entry.Offset
		}
		in, err = d.enter(u, entry, in)
		last = in.scope
		switch {
		case err != nil:
			return err
		case !entry.Children:
		case isCPlusPlus && isClass(entry.Tag) && !in.isLocal:
			entries.SkipChildren() // most entries are in classes, and their functions' code is described outside
		default:
			levels = append(levels, in)
		}
	}
	return nil
}

func isClass(tag dwarf.Tag) bool {
	return tag == dwarf.TagClassType || tag == dwarf.TagStructType || tag == dwarf.TagUnionType
}

func (u *unit) isCPlusPlus() bool {
	language, _ := u.entry.Val(dwarf.AttrLanguage).(int64)
	return slices.Contains([]int64{0x04, 0x11, 0x19, 0x1a, 0x21, 0x2a, 0x2b}, language)
}

// enter notes an entry, and returns the level of its children.
func (d *debugInfo) enter(u *unit, entry *dwarf.Entry, in level) (_ level, err error) {
	isFunction := entry.Tag == dwarf.TagSubprogram
	if entry.Children && (isFunction || isClass(entry.Tag) || entry.Tag == dwarf.TagNamespace) {
		name := entry.AttrField(dwarf.AttrName)
		u.scopes = append(u.scopes, scope{entry.Offset, math.MaxUint32, in.scope, entry.Tag, name})
		in.scope, in.isLocal = len(u.scopes)-1, in.isLocal || isFunction || name == nil
	}
	switch {
	case isFunction:
		before := len(u.bodies)
		u.bodies, err = d.appendSpans(u.bodies, entry, len(u.calls))
		in.body, in.call = -1, -1
		if len(u.bodies) > before {
			in.body, in.call = len(u.calls), len(u.calls)
			u.calls = append(u.calls, call{entry: entry.Offset, caller: -1})
		}
	case entry.Tag == dwarf.TagInlinedSubroutine && in.body >= 0:
		file, _ := entry.Val(dwarf.AttrCallFile).(int64)
		line, _ := entry.Val(dwarf.AttrCallLine).(int64)
		u.calls[in.body].inlined, err = d.appendSpans(u.calls[in.body].inlined, entry, len(u.calls))
		u.calls = append(u.calls, call{entry: entry.Offset, caller: in.call, file: file, line: line})
		in.call = len(u.calls) - 1
	}
	return in, err
}

func (u *unit) file(number int64) string {
	if number < 0 || number >= int64(len(u.files)) {
		return ""
	}
	return u.files[number]
}

func (u *unit) lineAt(address uint64) (file string, line int64) {
	sequence, found := ownerAt(u.covered, address)
	if !found {
		return "", 0
	}
	rows := u.sequences[sequence]
	at := rows[max(0, sort.Search(len(rows), func(i int) bool { return rows[i].address > address })-1)]
	return u.file(int64(at.file)), int64(at.line)
}

// innermostAt returns the call whose own code is at an address, or -1.
func (u *unit) innermostAt(address uint64) int {
	body, found := ownerAt(u.bodies, address)
	if !found {
		return -1
	}
	for _, s := range slices.Backward(u.calls[body].inlined) {
		if s.start <= address && address < s.end {
			return s.owner
		}
	}
	return body
}

// scopeOf returns the innermost scope around an entry, or -1.
func (u *unit) scopeOf(offset dwarf.Offset) int {
	at := sort.Search(len(u.scopes), func(i int) bool { return u.scopes[i].start >= offset }) - 1
	for at >= 0 && u.scopes[at].end <= offset {
		at = u.scopes[at].parent
	}
	return at
}
