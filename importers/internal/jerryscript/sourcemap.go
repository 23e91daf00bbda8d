package jerryscript

import (
	"cmp"
	"encoding/json"
	"errors"
	"slices"
	"sort"
	"strings"
)

// sourceMap leads from a place in a bundled script to a line of its sources. The usual Go
// library answers with an earlier line's segment where there is none, which would give
// functions the wrong names.
type sourceMap struct {
	sources  []string
	segments []segment // in order of place
}

type segment struct {
	line, column         int
	source, originalLine int
}

const noSource = -1

var errMappings = errors.New("the source map's mappings are damaged")

// UnmarshalJSON reads version 3.
func (m *sourceMap) UnmarshalJSON(data []byte) error {
	var file struct {
		SourceRoot, Mappings string
		Sources              []string
	}
	if err := json.Unmarshal(data, &file); err != nil {
		return err
	}
	for _, source := range file.Sources {
		if file.SourceRoot != "" {
			source = strings.TrimSuffix(file.SourceRoot, "/") + "/" + source
		}
		m.sources = append(m.sources, source)
	}
	var at segment // each number is a difference from the segment before
	for line := range strings.SplitSeq(file.Mappings, ";") {
		for encoded := range strings.FieldsFuncSeq(line, func(r rune) bool { return r == ',' }) {
			switch steps := variableLength(encoded); len(steps) {
			case 1:
				at.column += steps[0]
				m.segments = append(m.segments, segment{at.line, at.column, noSource, 0})
			case 4, 5:
				at = segment{at.line, at.column + steps[0], at.source + steps[1], at.originalLine + steps[2]}
				m.segments = append(m.segments, at)
				if at.source < 0 || at.source >= len(m.sources) || at.originalLine < 0 {
					return errMappings
				}
			default:
				return errMappings
			}
		}
		at.line, at.column = at.line+1, 0
	}
	slices.SortStableFunc(m.segments, func(a, b segment) int { return a.compare(b.line, b.column) })
	return nil
}

func (s segment) compare(line, column int) int {
	return cmp.Or(cmp.Compare(s.line, line), cmp.Compare(s.column, column))
}

// variableLength decodes numbers of five bits to a base64 digit, with the sign in the
// lowest bit. It returns nil for anything else.
func variableLength(encoded string) (numbers []int) {
	const digits, more, mostBits = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/", 32, 30
	value, shift := 0, 0
	for _, c := range []byte(encoded) {
		digit := strings.IndexByte(digits, c)
		if digit < 0 || shift > mostBits {
			return nil
		}
		value, shift = value|(digit%more)<<shift, shift+5
		if digit >= more {
			continue
		}
		if value%2 == 1 {
			value = -value
		}
		numbers, value, shift = append(numbers, value/2), 0, 0
	}
	if shift != 0 {
		return nil
	}
	return numbers
}

// original goes by the last segment of the line that starts at or before the column.
func (m *sourceMap) original(line, column int) (source string, originalLine int, mapped bool) {
	after := sort.Search(len(m.segments), func(i int) bool { return m.segments[i].compare(line, column) > 0 })
	if after == 0 {
		return "", 0, false
	}
	if s := m.segments[after-1]; s.line == line && s.source != noSource {
		return m.sources[s.source], s.originalLine, true
	}
	return "", 0, false
}
