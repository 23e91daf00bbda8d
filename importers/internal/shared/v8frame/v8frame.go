// Package v8frame names JavaScript functions, so that they merge across threads, runs and formats.
package v8frame

import (
	"cmp"
	"net/url"
	"slices"
	"strconv"
	"strings"

	"flamebook/model"
)

// Anonymous names a function that has no name, and the top level of a script.
const Anonymous = "(anonymous)"

// Function is a JavaScript function and where it is defined.
type Function struct {
	Name, URL string
	// Line and Column count from 1. Anything lower is unknown.
	Line, Column int64
}

// Script returns a file: URL as a path, since Node spells one script both ways.
// Any other URL stays as it is.
func Script(address string) string {
	path, isFile := strings.CutPrefix(address, "file:///")
	if !isFile {
		return address
	}
	if plain, err := url.PathUnescape(path); err == nil {
		path = plain
	}
	if hasDrive := len(path) > 2 && path[1] == ':' && path[2] == '/'; hasDrive {
		return strings.ReplaceAll(path, "/", `\`)
	}
	return "/" + path
}

// Qualifier tells the function from others of its name: SCRIPT:LINE:COLUMN, as far as
// they are known. Script ids are left out, because they differ between threads and runs.
func (f Function) Qualifier() string {
	qualifier := Script(f.URL)
	if f.Line > 0 {
		qualifier += ":" + strconv.FormatInt(f.Line, 10)
		if f.Column > 0 {
			qualifier += ":" + strconv.FormatInt(f.Column, 10)
		}
	}
	return qualifier
}

// Symbol interns the function.
func (f Function) Symbol(b *model.Builder) model.SymbolID {
	return b.Symbol(model.Symbol{
		Name: b.Text(cmp.Or(f.Name, Anonymous)), File: b.Text(Script(f.URL)),
		Qualifier: b.Text(f.Qualifier()), StartLine: max(f.Line, 0),
	})
}

// Frame interns the function as a frame without a line: where it is defined is not where it spent anything.
func (f Function) Frame(b *model.Builder) model.FrameID {
	return b.Frame(model.Frame{Symbol: f.Symbol(b)})
}

// SampledFrame is Frame for a source whose Line and Column were sampled, and are not those of the definition.
func (f Function) SampledFrame(b *model.Builder) model.FrameID {
	symbol := Function{Name: f.Name, URL: f.URL}.Symbol(b)
	frame := b.Frame(model.Frame{Symbol: symbol, Line: max(f.Line, 0), Column: max(f.Column, 0)})
	b.Renamed(f.Name, f.Qualifier(), frame)
	return frame
}

// IsNamed reports whether anything but its line tells the function from the others in its script.
func (f Function) IsNamed() bool {
	return f.Name != "" && !strings.HasPrefix(f.Name, "(") && f.URL != "" && f.Line > 0
}

// Lines are the distinct lines that a source gives for one name in one script.
type Lines []int64

// With adds a line.
func (l Lines) With(line int64) Lines {
	if slices.Contains(l, line) {
		return l
	}
	return append(l, line)
}

// AreSampled reports whether the lines are too many or too close to be definitions.
func (l Lines) AreSampled() bool {
	const shortFunction = 10
	return len(l) > 2 || len(l) == 2 && slices.Max(l)-slices.Min(l) <= shortFunction
}
