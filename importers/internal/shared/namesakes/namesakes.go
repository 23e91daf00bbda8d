// Package namesakes tells apart the functions that different source files define under one name.
//
// A qualifier is the end of a file's path, since its beginning differs between hosts and checkouts.
package namesakes

import (
	"path"
	"slices"
	"strings"

	"flamebook/model"
)

// Index learns all of a profile's functions, and then gives each its qualifier.
type Index struct {
	known map[function]bool
	files map[function]int // how many files of a name have each end of a path, the empty one too
}

type function struct{ name, file string }

// Add notes that a file defines a name.
func (x *Index) Add(name, file string) {
	f := function{name, normal(file)}
	if f.file == "" || x.known[f] {
		return
	}
	if x.known == nil {
		x.known, x.files = map[function]bool{}, map[function]int{}
	}
	x.known[f] = true
	for _, end := range ends(f.file) {
		x.files[function{name, end}]++
	}
}

// Symbol interns a function with its qualifier.
func (x *Index) Symbol(b *model.Builder, name, file string, startLine int64) model.SymbolID {
	qualifier := x.qualifier(name, file)
	symbol := b.Symbol(model.Symbol{Name: b.Text(name), File: b.Text(file), Qualifier: b.Text(qualifier), StartLine: startLine})
	if qualifier != "" {
		b.Renamed(name, "", b.Frame(model.Frame{Symbol: symbol}))
	}
	return symbol
}

// qualifier returns the shortest end of the file's path that no other file with that name has.
// It is empty for a name that one file defines, so that the function merges with that of a format
// without qualifiers.
func (x *Index) qualifier(name, file string) string {
	if x.files[function{name, ""}] <= 1 {
		return ""
	}
	file = normal(file)
	candidates := ends(file)
	for _, end := range candidates[min(leastParts(file), len(candidates)-1):] {
		if x.files[function{name, end}] <= 1 {
			return end
		}
	}
	return file
}

// HasBareNames reports whether a file is in a language whose profilers leave the module out of a function's name.
func HasBareNames(file string) bool {
	return slices.Contains([]string{".py", ".pyx", ".rb", ".lua", ".jl", ".R"}, path.Ext(file))
}

// leastParts is how much of a path it takes to name a module.
func leastParts(file string) int {
	if slices.Contains([]string{"__init__.py", "__main__.py", "init.lua"}, path.Base(file)) {
		return 2
	}
	return 1
}

// normal also drops the part of a Python library's path that says where it was installed.
func normal(file string) string {
	file = strings.ReplaceAll(file, `\`, "/")
	for _, folder := range []string{"/site-packages/", "/dist-packages/"} {
		if _, inside, found := strings.Cut(file, folder); found {
			return inside
		}
	}
	return file
}

// ends returns "", "b.py" and "a/b.py" for "a/b.py".
func ends(file string) []string {
	const most = 32
	found := []string{""}
	for at := len(file); at > 0 && len(found) < most; {
		at = strings.LastIndexByte(file[:at], '/')
		found = append(found, file[at+1:])
	}
	return found
}
