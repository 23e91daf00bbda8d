package sourcemaps

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"
	"sync"

	"github.com/go-sourcemap/sourcemap"
)

// sourceMap has one section, unless it is an index map. The library can read those too, but
// misplaces the sections that begin inside a line.
type sourceMap struct {
	sections []section
	lines    sync.Map // of each source that was asked for
}

type section struct {
	start position
	*sourcemap.Consumer
}

// position is a place in a script. Lines count from 1, and columns from 0.
type position struct{ line, column int }

func (p position) back(columns int) position { return position{p.line, p.column - columns} }

// origin is what a segment says. Its name is empty for most.
type origin struct {
	source, name string
	position
}

func parse(data []byte) (m *sourceMap, err error) {
	defer func() {
		if fault := recover(); fault != nil {
			err = fmt.Errorf("%v", fault)
		}
	}()
	if bytes.HasPrefix(data, []byte(")]}")) { // which keeps a browser from running it
		_, data, _ = bytes.Cut(data, []byte("\n"))
	}
	type part struct {
		Offset struct{ Line, Column int }
		Map    json.RawMessage
	}
	var index struct{ Sections []part }
	if bytes.Contains(data, []byte(`"sections"`)) {
		if err := json.Unmarshal(data, &index); err != nil {
			return nil, err
		}
	}
	if len(index.Sections) == 0 {
		index.Sections = []part{{Map: data}}
	}
	m = &sourceMap{}
	for _, p := range index.Sections {
		consumer, fault := sourcemap.Parse("", p.Map)
		m.sections, err = append(m.sections, section{position{p.Offset.Line + 1, p.Offset.Column}, consumer}), cmp.Or(err, fault)
	}
	if slices.ContainsFunc(m.sections, func(s section) bool { return s.Consumer != nil }) {
		return m, nil // a section can be empty
	}
	return nil, errors.New(strings.TrimPrefix(err.Error(), "sourcemap: "))
}

// at returns the origin of the segment that covers a position, or the zero one.
func (m *sourceMap) at(p position) origin {
	for _, s := range slices.Backward(m.sections) {
		if cmp.Or(s.start.line-p.line, s.start.column-p.column) > 0 {
			continue
		}
		if p.line == s.start.line {
			p.column -= s.start.column
		}
		p.line -= s.start.line - 1
		// Before the first segment of a line, the library answers with the last of an earlier line.
		if found := s.at(p); found != s.at(position{p.line, -1}) && p.column >= 0 {
			return found
		}
		break
	}
	return origin{}
}

func (s section) at(p position) (o origin) {
	defer func() {
		if recover() != nil { // a segment names a source that the map lacks
			o = origin{}
		}
	}()
	if s.Consumer != nil && p.line <= math.MaxInt32 {
		o.source, o.name, o.line, o.column, _ = s.Source(p.line, p.column)
	}
	return o
}

// beginning returns the origin of a segment that begins just at a position.
func (m *sourceMap) beginning(p position) (o origin, found bool) {
	o = m.at(p)
	return o, o.source != "" && o != m.at(p.back(1))
}

func (m *sourceMap) content(source string) string {
	for _, s := range m.sections {
		if s.Consumer != nil && s.SourceContent(source) != "" {
			return s.SourceContent(source)
		}
	}
	return ""
}

func (m *sourceMap) linesOf(source string) []string {
	lines, known := m.lines.Load(source)
	if !known {
		lines = strings.Split(m.content(source), "\n")
		m.lines.Store(source, lines)
	}
	return lines.([]string)
}
