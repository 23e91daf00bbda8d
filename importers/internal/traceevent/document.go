package traceevent

import (
	"bytes"
	"errors"

	"flamebook/importers/internal/shared/jsonread"
	"flamebook/importers/internal/shared/lazy"
)

// window is how much of the text is looked at together, unless one event is larger.
const window = 256 << 10

const space = " \t\r\n"

// readDocument reads a list of events, or an object that has one among its parts.
func (t *trace) readDocument(r *jsonread.Reader) error {
	if r.Peek() != jsonread.Array {
		t.readParts(r)
	} else {
		r.Detour(0, t.readList)
		if errors.As(r.Err(), new(openList)) {
			// The format allows this, for writers that cannot know which event is their last.
			t.builder.Warnf("the list of events is not closed, so its writer may have been stopped early")
			return nil
		}
	}
	r.End()
	return r.Err()
}

// openList is the error for a text that ends between two events.
type openList struct{ error }

func (e openList) Unwrap() error { return e.error }

func (t *trace) readParts(r *jsonread.Reader) {
	r.EnterObject()
	for depth := 1; depth > 0 && r.Err() == nil; {
		key, more := r.NextKey()
		switch {
		case !more:
			depth--
		case key == "traceEvents" && r.Peek() == jsonread.Object: // Telemetry wraps a whole trace so
			r.EnterObject()
			depth++
		case key == "traceEvents" && r.Peek() == jsonread.Array:
			r.Detour(depth, t.readList)
		case key == "stackFrames":
			t.table.read(r, t.builder)
		case key == "samples":
			t.readSamples(r)
		case key == "systemTraceEvents":
			t.faults.countSystemEvents(r)
		case key == "metadata":
			t.faults.readBufferStats(r)
		default:
			r.Skip()
		}
		if isMetadata := key != "stackFrames" && key != "samples"; isMetadata && r.IsMalformed() {
			depth = 1
			r.Detour(depth, t.skipToPart)
		}
	}
}

// partStart must match only valid JSON, or reading would fail at the same place for ever. So it has no \s, which takes a form feed too.
var partStart = lazy.Regexp(`,` + spaces + `"(?:traceEvents"` + colon + `\[|stackFrames"` + colon + `\{|samples"` + colon + `\[)`)

const (
	spaces = "[" + space + "]*"
	colon  = spaces + ":" + spaces
)

// skipToPart passes over flawed metadata, up to the next part that is read or the last brace.
func (t *trace) skipToPart(in jsonread.Input) error {
	const overlap = 1 << 10 // so that no start of a part is cut in two
	for {
		text, err := in.Peek(window)
		end, found := len(text)-overlap, true
		switch part, trimmed := partStart().FindIndex(text), bytes.TrimRight(text, space); {
		case part != nil:
			end = part[0]
		case errors.Is(err, jsonread.ErrCutShort) && bytes.HasSuffix(trimmed, []byte("}")):
			end = len(trimmed) - 1
		case err != nil:
			return err
		default:
			found = false
		}
		t.faults.unreadable += countEvents(text[:end])
		in.Discard(end)
		if found {
			return nil
		}
	}
}

// readList reads from before the opening bracket of the events to after the closing one.
func (t *trace) readList(in jsonread.Input) error {
	text, _ := in.Peek(1) // the Reader has seen the bracket
	in.Discard(bytes.IndexByte(text, '[') + 1)
	for wanted := window; ; {
		text, err := in.Peek(wanted)
		n, closed := t.readEvents(text)
		in.Discard(n)
		switch {
		case closed:
			return nil
		case errors.Is(err, jsonread.ErrCutShort) && n == len(text):
			return openList{err}
		case err != nil:
			return err
		}
		wanted = max(window, 2*(len(text)-n))
	}
}

// readEvents reads the events that a text holds whole. It returns how many bytes they took,
// and whether the list ended there.
func (t *trace) readEvents(text []byte) (n int, closed bool) {
	for {
		// Many writers leave a comma after the last event, or none between two.
		rest := bytes.TrimLeft(text[n:], space+",")
		n = len(text) - len(rest)
		var taken int
		switch {
		case len(rest) == 0:
		case rest[0] == ']':
			return n + 1, true
		case rest[0] != '{':
			taken = t.skipStray(rest)
		default:
			taken = t.readValid(rest)
			if taken == 0 && t.json.IsMalformed() {
				taken = t.readFlawed(rest)
			}
		}
		if taken == 0 {
			return n, false
		}
		n += taken
	}
}

// readValid reads events up to the first that is not valid JSON, and returns how many bytes they took.
func (t *trace) readValid(text []byte) (n int) {
	r := t.json
	for r.ResetInArray(text); r.NextItem(); n = r.ItemsRead() {
		t.event.read(r)
		if r.Err() != nil {
			break
		}
		if endsEarly := !t.event.time.known && isInsideEvent(text[r.ItemsRead():]); endsEarly {
			r.Skip() // which fails
			break
		}
		t.add(&t.event)
	}
	return n
}

// isInsideEvent tells the text after a brace that a bare quote has let out of a name.
func isInsideEvent(after []byte) bool {
	after = bytes.TrimLeft(after, space)
	return len(after) > 0 && bytes.IndexByte([]byte(",]{"), after[0]) < 0
}

func (t *trace) readFlawed(text []byte) int {
	n := flawedLength(text)
	if n > 0 {
		t.event.reset()
		for key, value := range flawedFields(text[:n]) {
			t.event.set(key, value)
		}
		t.faults.flawed++
		t.add(&t.event)
	}
	return n
}

var strayEnd = lazy.Regexp(`\{\s*"|\]\s*(?:[,}]|\z)`)

// skipStray passes over what is no event, such as a line that the program printed into its trace.
func (t *trace) skipStray(text []byte) int {
	end := strayEnd().FindIndex(text)
	if end == nil {
		return 0
	}
	t.faults.stray++
	t.faults.unreadable += countEvents(text[:end[0]])
	return end[0]
}
