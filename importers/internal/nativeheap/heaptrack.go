package nativeheap

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
	"time"

	"flamebook/importers/internal/shared/member"
	"flamebook/importers/internal/shared/standard"
	"flamebook/importers/internal/shared/symbols"
	"flamebook/model"
)

// Heaptrack gives one entry.
var Heaptrack = member.Format{Name: "heaptrack", Sniff: beginsWith(`^v [0-9a-f]{5,6} [1-9]$`), Read: readHeaptrack}

var (
	peakSpace   = model.Measure{Name: "peak_space", Unit: model.Bytes}
	leakedSpace = model.Measure{Name: "leaked_space", Unit: model.Bytes}

	errRaw       = errors.New("a raw recording, which has no names yet; heaptrack --interpret, or the command that heaptrack --raw printed, adds them")
	errReference = errors.New("it refers to something that the file lacks")
)

// replay follows a program's allocations. Texts, places and traces count from 1.
type replay struct {
	builder *model.Builder
	version uint64
	command string
	texts   []string
	places  []place
	traces  []trace
	kinds   []allocationKind
	numbers []uint64

	live, peak int64
	// peaks counts how often the peak has risen.
	peaks int
	// fresh lists the kinds that were allocated since now.
	fresh     []int
	now       time.Duration
	allocated *model.Recorder
	entry     *model.Draft
	ended     bool
}

type place struct {
	frames []model.FrameID // from the outermost
	// own is how many of them come before an allocator's.
	own int
}

// A trace has its whole stack, and that without the allocator at its end.
type trace struct{ whole, own model.StackID }

type allocationKind struct {
	size        int64
	stack       model.StackID
	live, fresh int64
	// atPeak was live at the peak with the number peaks. Without a change since a later one, live was.
	atPeak int64
	peaks  int
}

func readHeaptrack(m *member.Member, b *model.Builder) error {
	r := replay{builder: b, texts: []string{""}, places: []place{{}}, traces: []trace{{}}, entry: b.Entry("")}
	r.allocated = r.entry.Track(standard.AllocObjects, standard.AllocSpace)
	lines := m.Lines()
	var err error
	for err == nil && lines.Next() {
		err = r.take(lines.Bytes())
	}
	switch {
	case errors.Is(err, errRaw):
		return err
	case err != nil:
		err = fmt.Errorf("line %d: %w", lines.Number(), err)
	case !r.ended:
		err = errors.New("the file is cut short: it lacks its closing counts")
	}
	r.record()
	r.entry.Target = m.Path // each file is a whole life, and no moment of another's
	return m.Salvage(b, cmp.Or(lines.Err(), err), r.peaks > 0)
}

func (r *replay) take(line []byte) error {
	line = bytes.TrimRight(line, " ")
	if len(line) < 2 {
		return nil
	}
	letter, rest := line[0], line[2:]
	switch letter {
	case '#':
		r.ended = r.ended || bytes.HasPrefix(rest, []byte("ips:"))
	case 'X':
		r.command = string(rest)
	case 'x', 'm':
		return errRaw
	case 's':
		if r.version >= 3 {
			_, rest, _ = bytes.Cut(rest, []byte(" ")) // its length
		}
		r.texts = append(r.texts, string(rest))
	case 'v', 'i', 't', 'a', '+', '-', 'c':
		r.numbers = r.numbers[:0]
		for field := range bytes.FieldsSeq(rest) {
			number, err := strconv.ParseUint(string(field), 16, 64)
			if err != nil {
				return fmt.Errorf("%.20q is no number", field)
			}
			r.numbers = append(r.numbers, number)
		}
		return r.takeNumbers(letter, r.numbers)
	}
	return nil
}

func has[T any](list []T, index uint64) bool { return index < uint64(len(list)) }

func (r *replay) takeNumbers(letter byte, n []uint64) error {
	switch {
	case (letter == '+' || letter == '-') && len(n) == 1 && has(r.kinds, n[0]):
		return r.change(int(n[0]), letter == '+')
	case letter == 'v' && len(n) == 2 && r.version == 0:
		r.version = n[1]
	case letter == 'v':
		return errors.New("another recording begins")
	case letter == 'c' && len(n) == 1:
		r.flush()
		r.now = time.Duration(n[0]) * time.Millisecond
	case letter == 'i' && len(n) >= 2 && has(r.texts, n[1]):
		return r.addPlace(n[0], r.texts[n[1]], n[2:])
	case letter == 't' && len(n) == 2 && has(r.places, n[0]) && has(r.traces, n[1]):
		r.addTrace(r.places[n[0]], r.traces[n[1]])
	case letter == 'a' && len(n) == 2 && n[0] <= math.MaxInt64 && has(r.traces, n[1]):
		r.kinds = append(r.kinds, allocationKind{size: int64(n[0]), stack: r.traces[n[1]].own, peaks: r.peaks})
	default:
		return errReference
	}
	return nil
}

// addPlace reads a function, file and line for each inlined call, from the innermost. The
// file does not say where modules were loaded, so an address without a name stays as it is.
func (r *replay) addPlace(address uint64, module string, calls []uint64) error {
	b := r.builder
	var p place
	for _, call := range slices.Backward(slices.Collect(slices.Chunk(calls, 3))) {
		var fields [3]uint64
		copy(fields[:], call)
		if !has(r.texts, fields[0]) || !has(r.texts, fields[1]) {
			return errReference
		}
		name, frame := r.texts[fields[0]], model.Frame{Module: b.Module(module, ""), Line: int64(fields[2])}
		if name == "" {
			continue
		}
		if len(p.frames) > 0 {
			frame.Flags = model.Inlined
		}
		p.frames = append(p.frames, symbols.Function(b, name, model.Symbol{File: b.Text(r.texts[fields[1]])}, frame))
		if !allocator().MatchString(name) {
			p.own = len(p.frames)
		}
	}
	if len(p.frames) == 0 {
		p = place{[]model.FrameID{b.Frame(model.Frame{Address: address})}, 1}
	}
	r.places = append(r.places, p)
	return nil
}

func (r *replay) addTrace(p place, t trace) {
	for i, frame := range p.frames {
		t.whole = r.builder.Push(t.whole, frame)
		if i < p.own {
			t.own = t.whole
		}
	}
	r.traces = append(r.traces, t)
}

// change notes what a kind had at the peak only when it next changes, so that a new peak costs nothing.
func (r *replay) change(index int, allocates bool) error {
	k := &r.kinds[index]
	if k.peaks != r.peaks {
		k.atPeak, k.peaks = k.live, r.peaks
	}
	switch {
	case !allocates && k.live == 0:
		return errors.New("it frees what was not allocated")
	case !allocates:
		k.live, r.live = k.live-1, r.live-k.size
		return nil
	case r.live+k.size < 0 || k.size > math.MaxInt64/(k.fresh+1):
		return model.ErrOverflow
	case k.fresh == 0:
		r.fresh = append(r.fresh, index)
	}
	k.live, k.fresh, r.live = k.live+1, k.fresh+1, r.live+k.size
	if r.live > r.peak {
		r.peak, r.peaks = r.live, r.peaks+1
	}
	return nil
}

func (r *replay) flush() {
	for _, index := range r.fresh {
		k := &r.kinds[index]
		r.allocated.AddAt(int64(r.now), k.stack, k.fresh, k.fresh*k.size)
		k.fresh = 0
	}
	r.fresh = r.fresh[:0]
}

func (r *replay) record() {
	r.flush()
	entry := r.entry
	levels := entry.Track(peakSpace, leakedSpace)
	for _, k := range r.kinds {
		if k.peaks != r.peaks {
			k.atPeak = k.live
		}
		if k.atPeak+k.live > 0 {
			levels.Add(k.stack, k.atPeak*k.size, k.live*k.size)
		}
	}
	entry.Default = peakSpace.Name
	entry.Describe(peakSpace.Name, standard.ExactLevel)
	entry.Describe(leakedSpace.Name, standard.ExactLevel)
	entry.Describe(standard.AllocObjects.Name, standard.Exact)
	entry.Describe(standard.AllocSpace.Name, standard.Exact)
	setCommand(entry, r.command)
	standard.SetDuration(entry, int64(r.now))
}

func setCommand(entry *model.Draft, command string) {
	program, _, _ := strings.Cut(command, " ")
	entry.Set(model.ProcessColumn, model.TextValue(model.BaseName(program)))
	entry.Set("cmd", model.TextValue(command))
}
