package traceevent

import (
	"bytes"
	"cmp"
	"iter"
	"math"
	"slices"

	"flamebook/importers/internal/shared/lazy"
)

// Many writers print their JSON by hand, and escape nothing. Quotes then no longer say where a
// string ends, so a flawed event is taken apart by what its writer did get right: the keys of
// the format, and the braces. In
//
//	{"ph": "X", "name": "Tray("rye", "LARGE")", "ts": 10, "args": {"load": 0,25}}, {"ph": …
//
// the name is all between the keys name and ts, and the event ends where its braces balance.

// eventKeys are the keys that the format gives to events.
var eventKeys = []string{
	"ph", "name", "cat", "pid", "tid", "ts", "dur", "args", "tts", "tdur", "id", "id2", "s", "bp", "bind_id", "cname", "scope", "sf",
}

// phaseField is in every event, once.
var phaseField = lazy.Regexp(`"ph"\s*:\s*"\w"`)

func countEvents(text []byte) int { return len(phaseField().FindAllIndex(text, -1)) }

// flawedLength returns the length of the event that a text begins with, or 0 if the text does
// not show its end. Where its braces do not balance, it ends where they come nearest to that,
// and in any case before the event that has the next phase.
func flawedLength(text []byte) int {
	braces, brackets, hasPhase := 0, 0, false
	bestEnd, bestBraces, lastStart := 0, math.MaxInt, 0
	for i, c := range text {
		switch {
		case c == '[':
			brackets++
		case c == ']':
			brackets--
			if listEnds := brackets < 0 && bestEnd > 0; listEnds {
				return bestEnd
			}
		case c == '{':
			braces, lastStart = braces+1, i
		case c == '}':
			braces--
			isBoundary := followsEvent(text[i+1:])
			if isBoundary && braces <= 0 && (hasPhase || brackets <= 0) {
				return i + 1
			}
			if hasPhase && braces < bestBraces && (braces == 0 || isBoundary && brackets <= 0) {
				bestEnd, bestBraces = i+1, braces
			}
		case c != '"' || !bytes.HasPrefix(text[i:], []byte(`"ph"`)):
		case !hasPhase:
			hasPhase, lastStart = true, 0
		case bestEnd+lastStart > 0:
			return cmp.Or(bestEnd, lastStart)
		}
	}
	if endsOpenList := bestBraces == 0 && len(bytes.TrimLeft(text[bestEnd:], space+",")) == 0; endsOpenList {
		return bestEnd
	}
	return 0
}

// followsEvent reports whether a text begins as what comes after an event does: with another
// one, or with the end of the list.
func followsEvent(text []byte) bool {
	text = bytes.TrimLeft(text, space+",")
	if len(text) == 0 || text[0] != '{' && text[0] != ']' {
		return false
	}
	next := bytes.TrimLeft(text[1:], space)
	if text[0] == ']' {
		return len(next) == 0 || next[0] == ',' || next[0] == '}'
	}
	return len(next) > 0 && (next[0] == '"' || next[0] == '}')
}

// flawedFields visits the keys of an object that is not valid JSON, with their values as they
// were written. Where one of the format's keys comes twice, the second is part of a value.
func flawedFields(object []byte) iter.Seq2[string, []byte] {
	return func(yield func(string, []byte) bool) {
		rest := bytes.TrimSuffix(bytes.TrimPrefix(bytes.TrimRight(object, space+","), []byte("{")), []byte("}"))
		var seen []string
		for _, key, rest := cutValue(rest, nil); key != ""; {
			if slices.Contains(eventKeys, key) {
				seen = append(seen, key)
			}
			value, nextKey, after := cutValue(rest, seen)
			if !yield(key, value) {
				return
			}
			key, rest = nextKey, after
		}
	}
}

// cutValue cuts a text at the key that ends its first value. That is the first outside all
// braces, or if they do not balance, the first of the format's own keys.
func cutValue(text []byte, seen []string) (value []byte, key string, rest []byte) {
	value, depth := trimValue(text), 0
	for i, c := range text {
		switch c {
		case '{':
			depth++
		case '}':
			depth--
		case ':':
			before, name := cutKey(text[:i])
			if name == "" || slices.Contains(seen, name) {
				continue
			}
			isKnown := slices.Contains(eventKeys, name)
			if depth <= 0 && (isKnown || isWhole(before)) {
				return before, name, text[i+1:]
			}
			if isKnown && key == "" {
				value, key, rest = before, name, text[i+1:]
			}
		}
	}
	if depth == 0 {
		return trimValue(text), "", nil
	}
	return value, key, rest
}

// cutKey takes a key off the end of a text. Its opening quote may be missing.
func cutKey(text []byte) (before []byte, key string) {
	const longest = 64
	text, isQuoted := bytes.CutSuffix(bytes.TrimRight(text, space), []byte(`"`))
	from := max(0, len(text)-longest)
	start := bytes.LastIndexAny(text[from:], `",`)
	if !isQuoted || start < 0 {
		return nil, ""
	}
	return trimValue(text[:from+start]), string(bytes.TrimSpace(text[from+start+1:]))
}

func trimValue(text []byte) []byte {
	return bytes.TrimLeft(bytes.TrimRight(text, space+","), space)
}

// isWhole reports whether a value cannot be the start of a string with bare quotes.
func isWhole(value []byte) bool {
	inner, isString := bytes.CutPrefix(value, []byte(`"`))
	return !isString || len(inner) > 0 && bytes.IndexByte(inner, '"') == len(inner)-1
}
