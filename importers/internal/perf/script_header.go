package perf

import (
	"bytes"

	"flamebook/importers/internal/shared/sampled"
)

// header is the first line of a sample. Any field can be absent, but their order is fixed:
//
//	comm pid/tid [cpu] misc time: period event: trailer
type header struct {
	comm, event, trailer   []byte
	pid, tid, time, period int64

	left    []byte // what stands before the anchor
	precise bool   // the time has as many decimals as perf prints
}

// The widths to which perf pads, without the space between fields.
const idWidth, periodWidth, addressWidth, timeDecimals = 5, 10, 16, 6

func (l layout) parse(line []byte, h *header) bool {
	if len(line) == 0 || line[0] == '\t' {
		return false
	}
	*h = header{pid: sampled.Unknown, tid: sampled.Unknown, time: sampled.Unknown, period: sampled.Unknown}
	var found bool
	switch l.anchor {
	case byTime:
		found = h.aroundTime(line)
	case byEvent:
		found = h.aroundEvent(line)
	case byAddress:
		h.trailer = lastAddress(line)
		h.left, found = line[:len(line)-len(h.trailer)], h.trailer != nil
	case byIndent:
		h.left, found = line, !isSource(line)
	}
	if !found {
		return false
	}
	left := h.left
	if rest, last, width := cutLast(left); l.anchor != byTime && (l.periods || width >= periodWidth) {
		if period, ok := parseCount(last); ok {
			h.period, left = period, rest
		}
	}
	h.readLeft(left, l.noIDs)
	// A thread's name may begin like a comment.
	return !isComment(line) || len(h.comm) <= longestComm && (l.anchor == byTime || len(line) > 1 && !isSpace(line[1]))
}

const longestComm = 15

func (h *header) aroundTime(line []byte) bool {
	at := timeAt(line)
	if at < 0 {
		return false
	}
	token, rest := cutFirst(line[at:])
	h.left = line[:at]
	h.time, h.precise, _ = parseTime(token)
	token, after := cutFirst(rest)
	if period, ok := parseCount(token); ok && len(rest)-len(after) < addressWidth || ok && isEventAt(after) {
		h.period, rest = period, after
		token, after = cutFirst(rest)
	}
	if isEvent(token) {
		h.event, rest = eventName(token), after
	}
	h.trailer = rest
	return true
}

func (h *header) aroundEvent(line []byte) bool {
	for rest := line; len(rest) > 0; {
		token, after := cutFirst(rest)
		if isEvent(token) && (!isEventAt(after) || isSideband(token)) {
			h.left, h.event, h.trailer = line[:len(line)-len(rest)], eventName(token), after
			// A frame's symbol can end in a colon too, but only an address stands before it.
			return addressAt(h.left) < 0 || addressAt(after) >= 0
		}
		rest = after
	}
	return false
}

func (h *header) readLeft(left []byte, noIDs bool) {
	rest, token, _ := cutLast(left)
	if before, date, _ := cutLast(rest); isDate(date) { // with the time of day after it
		left = before
		rest, token, _ = cutLast(left)
	}
	if isMisc(token) {
		before, previous, _ := cutLast(rest)
		if _, _, isID := parseIDs(previous); isID || isCPU(previous) {
			left, rest, token = rest, before, previous
		}
	}
	if isCPU(token) {
		left = rest
		rest, token, _ = cutLast(left)
	}
	if pid, tid, ok := parseIDs(token); ok && (!noIDs || pid != sampled.Unknown) {
		h.pid, h.tid, left = pid, tid, rest
	}
	h.comm = bytes.TrimSpace(left)
}

// frameText returns the frame at the end of the line. The arguments of a tracepoint, or the
// address of the data, can stand before it, and the instruction or registers after it.
func (h *header) frameText() []byte {
	trailer := bytes.TrimRight(h.trailer, " ")
	if at := max(bytes.LastIndex(trailer, []byte(" (/")), bytes.LastIndex(trailer, []byte(" (["))); at >= 0 && trailer[len(trailer)-1] != ')' {
		if end := bytes.LastIndex(trailer, []byte(") ")); end > at {
			trailer = trailer[:end+1]
		}
	}
	text, hasModule := lastAddress(trailer), bytes.HasSuffix(trailer, []byte(")"))
	switch {
	case text == nil && hasModule:
		return trailer
	case hasModule || len(text) == len(trailer):
		return text
	}
	return nil
}

// lastAddress returns a line from its last padded address on, or nil.
func lastAddress(line []byte) (found []byte) {
	for at := addressAt(line); at >= 0; at = addressAt(line) {
		found = line[at:]
		_, line = cutFirst(found)
	}
	return found
}

// timeAt returns where the time begins, or -1. A thread's name may look like a short one.
func timeAt(line []byte) int {
	short := -1
	for from := 0; ; {
		colon := bytes.IndexByte(line[from:], ':')
		if colon < 0 {
			return short
		}
		from += colon + 1
		if from < len(line) && !isSpace(line[from]) {
			continue
		}
		rest, token, _ := cutLast(line[:from])
		if _, precise, ok := parseTime(token); precise {
			return from - len(token)
		} else if ok && short < 0 && len(rest) > 0 {
			short = from - len(token)
		}
	}
}

// addressAt returns where the padding of the first address begins, or -1.
func addressAt(line []byte) int {
	for rest := line; len(rest) > 0; {
		token, after := cutFirst(rest)
		if _, ok := parseHex(token); ok && len(rest)-len(after) >= addressWidth {
			return len(line) - len(rest)
		}
		rest = after
	}
	return -1
}

func isEvent(token []byte) bool {
	return len(token) > 1 && token[len(token)-1] == ':' && (isLetter(token[0]) || token[0] == '_') || isSideband(token)
}

func isEventAt(text []byte) bool {
	token, _ := cutFirst(text)
	return isEvent(token)
}

func eventName(token []byte) []byte { return bytes.TrimSuffix(token, []byte(":")) }

func isCPU(token []byte) bool {
	if len(token) < 3 || token[0] != '[' || token[len(token)-1] != ']' {
		return false
	}
	_, ok := parseID(token[1 : len(token)-1])
	return ok
}

func isMisc(token []byte) bool {
	return len(token) > 0 && isLetter(token[0]) && len(bytes.Trim(token, "KUHGgMESp")) == 0
}

func isDate(token []byte) bool {
	return len(token) == len("2006-01-02") && token[4] == '-' && token[7] == '-' && len(bytes.Trim(token, "0123456789-")) == 0
}
