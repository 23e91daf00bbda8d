package traceevent

import (
	"bytes"

	"flamebook/importers/internal/shared/jsonread"
)

// event holds the fields of one event, as they were written but without their quotes. Its
// memory serves the next.
type event struct {
	phase                   byte
	name, pid, tid, id      []byte
	args                    []byte
	time, duration, cpuTime micros
}

// micros is a field that holds a time.
type micros struct {
	nanos          int64
	known, inComma bool // whether it is a number, and one with a decimal comma
}

func parseMicros(text []byte) micros {
	if nanos, ok := jsonread.ParseScaled(text, microseconds); ok {
		return micros{nanos: nanos, known: true}
	}
	nanos, ok := jsonread.ParseScaled(bytes.Replace(text, []byte(","), []byte("."), 1), microseconds)
	return micros{nanos: nanos, known: ok, inComma: ok}
}

func (e *event) reset() {
	*e = event{name: e.name[:0], pid: e.pid[:0], tid: e.tid[:0], id: e.id[:0], args: e.args[:0]}
}

// read reads an event that is valid JSON.
func (e *event) read(r *jsonread.Reader) {
	e.reset()
	for key := range r.Object() {
		e.set(key, r.Raw())
	}
}

// set takes a value of any type, so that a wrong one costs only its field.
func (e *event) set(key string, value []byte) {
	switch key {
	case "ph":
		if phase := bare(value); len(phase) == 1 {
			e.phase = phase[0]
		}
	case "name":
		e.name = append(e.name[:0], bare(value)...)
	case "pid":
		e.pid = append(e.pid[:0], bare(value)...)
	case "tid":
		e.tid = append(e.tid[:0], bare(value)...)
	case "id":
		e.id = append(e.id[:0], value...)
	case "ts":
		e.time = parseMicros(bare(value))
	case "dur":
		e.duration = parseMicros(bare(value))
	case "tdur":
		e.cpuTime = parseMicros(bare(value))
	case "args":
		// What they mean depends on keys that may still come.
		e.args = append(e.args[:0], value...)
	}
}

// bare returns a string without its quotes, a number as it is, and nothing for null.
func bare(value []byte) []byte {
	switch {
	case len(value) > 0 && value[0] == '"':
		return bytes.TrimSuffix(value[1:], []byte(`"`))
	case string(value) == "null":
		return nil
	}
	// A tool that rewrote the file may have made 7.0 of 7.
	return bytes.TrimSuffix(value, []byte(".0"))
}
