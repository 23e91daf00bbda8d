package gecko

import (
	"strconv"
	"strings"

	"flamebook/importers/internal/shared/v8frame"
)

// parseNative reads "name (in lib)", which " + 12" or " (file:line)" may follow.
func parseNative(location string) (name, lib, file string, ok bool) {
	name, rest, found := cutLast(location, " (in ")
	lib, rest, closed := strings.Cut(rest, ")")
	if place, isPlace := strings.CutPrefix(rest, " ("); isPlace {
		file, _, ok = cutNumber(strings.TrimSuffix(place, ")"), ":")
	} else {
		rest, _, _ = cutNumber(rest, " + ")
		ok = rest == ""
	}
	return name, lib, file, ok && found && closed
}

// parseScript reads "name (url:line:column)[source]", or for the top level of a script
// "url:line:column[source]". The column and the source may be missing.
func parseScript(location string) (f v8frame.Function, ok bool) {
	hasSource := false
	if inner, closed := strings.CutSuffix(location, "]"); closed {
		location, _, hasSource = cutNumber(inner, "[")
		if !hasSource {
			return f, false
		}
	}
	inner, named := strings.CutSuffix(location, ")")
	if named {
		f.Name, location, ok = cutPlace(inner)
		if !ok {
			return f, false
		}
	}
	f.URL, f.Line, ok = cutNumber(location, ":")
	if ok {
		if url, line, hasColumn := cutNumber(f.URL, ":"); hasColumn {
			f.URL, f.Line, f.Column = url, line, f.Line
		}
	}
	if _, last, chained := cutLast(f.URL, " -> "); chained {
		f.URL = last // those before it are the scripts that loaded it
	}
	if named || hasSource {
		return f, ok || hasSource
	}
	// A label can end in a number too, but then it has words or no path.
	return f, ok && !strings.Contains(f.URL, " ") && strings.ContainsAny(f.URL, "/.-")
}

// cutPlace cuts before the " (" that is still open, since names and URLs have parentheses too.
func cutPlace(text string) (name, place string, ok bool) {
	depth := 0
	for i := len(text) - 1; i > 0; i-- {
		switch {
		case text[i] == ')':
			depth++
		case text[i] == '(' && depth > 0:
			depth--
		case text[i] == '(' && text[i-1] == ' ':
			return text[:i-1], text[i+1:], true
		}
	}
	return "", "", false
}

// cutNumber takes a separator and a number off the end, or leaves the text as it is.
func cutNumber(text, separator string) (before string, number int64, ok bool) {
	before, digits, found := cutLast(text, separator)
	if !found || digits == "" || digits[0] < '0' || digits[0] > '9' {
		return text, 0, false
	}
	number, err := strconv.ParseInt(digits, 10, 64)
	if err != nil {
		return text, 0, false
	}
	return before, number, true
}

func cutLast(text, separator string) (before, after string, found bool) {
	at := strings.LastIndex(text, separator)
	if at < 0 {
		return text, "", false
	}
	return text[:at], text[at+len(separator):], true
}
