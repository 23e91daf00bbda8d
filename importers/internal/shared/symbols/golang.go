package symbols

import (
	"bytes"
	"debug/gosym"
	"encoding/binary"
	"slices"
	"sort"
	"strings"
	"sync"
)

// goTable is the table that Go's runtime prints tracebacks from, which stripping leaves in.
// debug/gosym reads its functions and lines, but not which calls were inlined.
type goTable struct {
	mutex sync.Mutex // debug/gosym caches as it goes
	table *gosym.Table

	// The rest is set for the layout of Go 1.20 and later.
	order            binary.ByteOrder
	text, quantum    uint64
	count            int
	names, steps     []byte
	functions, extra []byte
}

// The words of the table's header, after its first 8 bytes, and of the runtime's moduledata.
const (
	countWord, namesWord, stepsWord, functionsWord = 0, 3, 6, 7
	textWord, extraWord                            = 22, 40
)

// readGoTable returns nil for a file that has none.
func readGoTable(from image) (*goTable, int, error) {
	const layoutOf120, headerSize = 0xfffffff1, 8 + 8*8
	data, address, err := from.section("gopclntab")
	if len(data) < headerSize {
		return nil, 0, err
	}
	t := &goTable{order: binary.LittleEndian, quantum: uint64(data[6])}
	if data[0] == 0xff {
		t.order = binary.BigEndian
	}
	size := int(data[7])
	header := func(index int) uint64 { return word(t.order, data[8+index*size:], size) }
	module := t.findModule(from, address, address+header(namesWord), size)
	if module != nil {
		t.text = word(t.order, module[textWord*size:], size)
	} else {
		_, t.text, _ = from.section("text") // which is right unless C code comes first
	}
	if module != nil && t.order.Uint32(data) == layoutOf120 {
		t.count, t.names, t.steps, t.functions = int(header(countWord)), data[header(namesWord):], data[header(stepsWord):], data[header(functionsWord):]
		t.extra = bytesAt(from, word(t.order, module[extraWord*size:], size), data, address)
	}
	t.table, err = gosym.NewTable(nil, gosym.NewLineTable(data, t.text))
	if err != nil {
		return nil, 0, err
	}
	return t, len(data) + len(t.extra), nil
}

// findModule looks for the moduledata, which begins with the addresses of the table and of its names.
func (t *goTable) findModule(from image, table, names uint64, size int) []byte {
	start := make([]byte, 2*size)
	for i, address := range []uint64{table, names} {
		if size == 4 {
			t.order.PutUint32(start[i*size:], uint32(address))
		} else {
			t.order.PutUint64(start[i*size:], address)
		}
	}
	for _, name := range from.dataSections() {
		data, _, _ := from.section(name) // the lines serve without it
		if at := bytes.Index(data, start); at >= 0 && len(data)-at > (extraWord+1)*size {
			return data[at:]
		}
	}
	return nil
}

// bytesAt returns the read-only data from an address on. Go 1.26 moved what is wanted into the table's own section.
func bytesAt(from image, address uint64, table []byte, tableAddress uint64) []byte {
	if address-tableAddress < uint64(len(table)) {
		return table[address-tableAddress:]
	}
	for _, name := range []string{"rodata", "data.rel.ro"} {
		if data, start, _ := from.section(name); address-start < uint64(len(data)) {
			return data[address-start:]
		}
	}
	return nil
}

// frames returns the calls at an address, the outermost first.
func (t *goTable) frames(address uint64) (frames []Frame, err error) {
	const deepest = 1000
	t.mutex.Lock()
	defer t.mutex.Unlock()
	defer func() {
		if fault := asError(recover()); fault != nil { // every offset is the file's own word
			frames, err = nil, fault
		}
	}()
	outer := t.table.PCToFunc(address)
	if outer == nil {
		return nil, nil
	}
	record := t.record(outer.Entry)
	for range deepest {
		file, line, _ := t.table.PCToLine(address)
		frame := Frame{Name: outer.Name, File: file, Line: max(0, int64(line))}
		call := t.inlinedCall(record, address-outer.Entry)
		if call == nil {
			frame.Name = strings.ReplaceAll(frame.Name, "·", ".") // as in the symbol table
			if record != nil {
				frame.StartLine = int64(t.order.Uint32(record[startLineField:]))
			}
			frames = append(frames, frame)
			break
		}
		frame.Name, frame.StartLine = cString(t.names[t.order.Uint32(call[4:]):]), int64(t.order.Uint32(call[12:]))
		frames, address = append(frames, frame), outer.Entry+uint64(t.order.Uint32(call[8:]))
	}
	slices.Reverse(frames)
	return frames, nil
}

// The offsets in the runtime's _func. Its lists of pcdata and funcdata follow it.
const pcDataCountField, startLineField, funcDataCountField, recordSize = 28, 36, 43, 44

// record returns the _func of the function that begins at an address, or nil.
func (t *goTable) record(entry uint64) []byte {
	at := sort.Search(t.count, func(i int) bool { return t.text+uint64(t.order.Uint32(t.functions[8*i:])) >= entry })
	if at == t.count {
		return nil
	}
	return t.functions[t.order.Uint32(t.functions[8*at+4:]):]
}

// inlinedCall returns the runtime's inlinedCall for an offset in a function, or nil for the
// function's own code. After 4 bytes it has the name, the offset of the call and the first line.
func (t *goTable) inlinedCall(record []byte, offset uint64) []byte {
	const indexData, treeData, callSize, absent = 2, 3, 16, 1<<32 - 1
	if record == nil || t.extra == nil {
		return nil
	}
	pcData := t.order.Uint32(record[pcDataCountField:])
	if pcData <= indexData || record[funcDataCountField] <= treeData {
		return nil
	}
	lists := record[recordSize:]
	steps, tree := t.order.Uint32(lists[4*indexData:]), t.order.Uint32(lists[4*(pcData+treeData):])
	if steps == 0 || tree == absent {
		return nil
	}
	index := t.valueAt(t.steps[steps:], offset)
	if index < 0 {
		return nil
	}
	return t.extra[int64(tree)+index*callSize:]
}

// valueAt reads pairs of a change in value and the length of code for which that holds.
func (t *goTable) valueAt(steps []byte, offset uint64) int64 {
	value, end := int64(-1), uint64(0)
	for {
		change, n := binary.Varint(steps)
		if n <= 0 || change == 0 && end > 0 {
			return -1
		}
		length, m := binary.Uvarint(steps[n:])
		value, end, steps = value+change, end+length*t.quantum, steps[n+m:]
		if offset < end {
			return value
		}
	}
}
