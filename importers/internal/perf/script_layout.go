package perf

import (
	"bytes"

	"flamebook/importers/internal/shared/member"
	"flamebook/importers/internal/shared/sampled"
)

// layoutLines is how many lines decide the layout of a text.
const layoutLines = 2000

// layout is which fields the headers of a text have. One line cannot tell: the name of a
// thread is free text, and may end in a number.
type layout struct {
	anchor anchor
	// noIDs means that a number before the time is part of the name.
	noIDs bool
	// periods means that an untimed header ends in a period, even if that is not padded.
	periods bool
}

// anchor is the field by which a header is known, and from which it is read both ways.
type anchor int

const (
	byTime anchor = iota
	byEvent
	byAddress // each sample is one line
	byIndent  // a header is any line that no tab begins
	noHeader
)

func layoutOf(lines [][]byte) layout {
	var candidates [][]byte
	tabbed := false
	for _, line := range lines {
		if line[0] == '\t' {
			tabbed = true
		} else if !isComment(line) || timeAt(line) >= 0 || len(line) > 1 && !isSpace(line[1]) {
			candidates = append(candidates, line)
		}
	}
	if len(candidates) == 0 && !tabbed {
		return layout{anchor: byTime} // a long --header hides the samples
	}
	for _, a := range []anchor{byTime, byEvent, byAddress, byIndent} {
		if a == byAddress && tabbed {
			continue
		}
		if l, fits := fitLayout(a, candidates); fits {
			return l
		}
	}
	return layout{anchor: noHeader}
}

// fitLayout chooses the reading that fits all headers.
func fitLayout(a anchor, lines [][]byte) (l layout, fits bool) {
	l = layout{anchor: a, periods: a != byTime}
	for i, line := range lines {
		var h header
		if !(layout{anchor: a}).parse(line, &h) || a == byIndent && i > 0 && (i == len(lines)-1 || isSource(line)) {
			continue
		}
		fits = true
		l.noIDs = l.noIDs || h.tid == sampled.Unknown && len(h.comm) > 0 && !isSideband(h.event) && (h.precise || a != byTime)
		l.periods = l.periods && endsInPeriod(h.left)
	}
	return l, fits
}

// endsInPeriod looks for two numbers that cannot be the end of a name and a padded tid.
func endsInPeriod(left []byte) bool {
	rest, last, lastWidth := cutLast(left)
	rest, before, width := cutLast(rest)
	_, isNumber := parseCount(last)
	_, _, isID := parseIDs(before)
	certain := isCPU(before) || isID && bytes.ContainsRune(before, '/')
	return isNumber && (certain || isID && !isBlank(rest) && (width > idWidth || lastWidth <= idWidth))
}

// sniffScript wants a header near the start, and then a frame or another header.
func sniffScript(m *member.Member) bool {
	const allowedNoise = 8 // perf's own messages can end up before the first sample
	lines := m.HeadLines(layoutLines)
	l := layoutOf(lines)
	noise := 0
	for i, line := range lines {
		var h header
		isHeader := l.parse(line, &h)
		switch {
		case isComment(line) && !isHeader:
			continue
		case l.anchor >= byAddress:
			return looksBare(l, lines[i:])
		case isHeader && h.telling(l, lines[i+1:]):
			return true
		}
		noise++
		if noise > allowedNoise {
			break
		}
	}
	return noise == 0 && len(lines) > 1 && string(lines[0]) == "# ========" && bytes.HasPrefix(lines[1], []byte("# captured on"))
}

func (h *header) telling(l layout, following [][]byte) bool {
	hasEvent := len(h.event) > 0 && h.tid != sampled.Unknown
	frame, hasFrame := parseFrame(h.frameText())
	if hasFrame && (isCommonEvent(h.event) || addressAt(h.trailer) >= 0 && (h.precise || frame.hasPlainModule())) {
		return true
	}
	var next header
	if len(following) == 0 || l.parse(following[0], &next) {
		// Logs have times, ids and colons too, but no period, CPU or microseconds as well.
		if l.anchor == byEvent {
			return isCommonEvent(h.event) && (len(following) == 0 || isCommonEvent(next.event))
		}
		return h.precise && h.tid != sampled.Unknown && (len(following) > 0 || hasEvent) || isCommonEvent(h.event)
	}
	frame, hasFrame = parseFrame(following[0])
	return hasFrame && (frame.hasPlainModule() || following[0][0] == '\t' && addressAt(following[0]) >= 0)
}

// hasPlainModule tells a module from the aside in a line such as "1a2b3c Fix it (at last)".
func (f frameText) hasPlainModule() bool {
	return len(f.module) > 0 && (f.module[0] == '/' || f.module[0] == '[' || !bytes.ContainsRune(f.module, ' '))
}

// looksBare recognizes text with neither times nor events by its addresses, which perf pads.
func looksBare(l layout, lines [][]byte) bool {
	const enough = 20
	frames := 0
	lines = lines[:min(len(lines), enough)]
	for _, line := range lines {
		var h header
		if l.anchor == byAddress && l.parse(line, &h) {
			// Tools that list symbols pad with zeros, and print no module.
			frame, ok := parseFrame(h.frameText())
			if ok && (frame.hasPlainModule() || line[0] == ' ' && len(frame.symbol) > 0 && trimLeft(h.trailer)[0] != '0') {
				frames += 2
			}
		} else if _, ok := parseFrame(line); ok && line[0] == '\t' && addressAt(line) >= 0 {
			frames += 3
		}
	}
	return frames > len(lines)
}

func isCommonEvent(event []byte) bool {
	name := sampled.Counter(string(event)).Name
	for _, names := range standardEvents {
		for _, known := range names {
			if name == known {
				return true
			}
		}
	}
	return false
}

func isBlank(line []byte) bool   { return len(trimLeft(line)) == 0 }
func isComment(line []byte) bool { return len(line) > 0 && line[0] == '#' }
