// Package sourcemaps gives the functions of a bundled or compiled script their original names
// and places, so that two builds merge.
package sourcemaps

import (
	"cmp"
	"math"
	"path"
	"strings"

	"flamebook/importers/internal/shared/nearby"
	"flamebook/importers/internal/shared/v8frame"
	"flamebook/model"
)

// Resolver maps the functions of one member. It must be told to Expect them all before the
// first Frame, since it judges by them whether a map is of the build that ran.
type Resolver struct {
	// ColumnsVary is for Firefox, whose columns count from 0 or from 1 by its version.
	ColumnsVary bool

	cache    *Cache
	builder  *model.Builder
	places   nearby.Places
	scripts  map[string]*script // by URL
	namesake map[string]int     // how many scripts have each file name
	contents map[string]string  // of the sources in use, by file
}

type script struct {
	path      string
	functions map[v8frame.Function]bool
	searched  bool
	mapped    *sourceMap
}

// Resolver returns one for a member, which searches the places around that.
func (c *Cache) Resolver(b *model.Builder, places nearby.Places) *Resolver {
	return &Resolver{cache: c, builder: b, places: places, scripts: map[string]*script{}, namesake: map[string]int{}, contents: map[string]string{}}
}

// Expect notes a function of the profile.
func (r *Resolver) Expect(f v8frame.Function) {
	if f.Line < 1 || f.Line > math.MaxInt32 || f.Column < 0 || f.Column > math.MaxInt32 {
		return
	}
	s := r.scripts[f.URL]
	if s == nil {
		s = &script{path: pathOf(f.URL), functions: map[v8frame.Function]bool{}}
		r.scripts[f.URL] = s
		r.namesake[model.BaseName(s.path)]++
	}
	s.functions[f] = true
}

// Contents returns the text that the maps hold of the sources in use, by their files.
func (r *Resolver) Contents() map[string]string { return r.contents }

// Frame interns a function at the line and column of a frame, which may have none.
func (r *Resolver) Frame(f v8frame.Function, frame model.Frame) model.FrameID {
	b, s := r.builder, r.scripts[f.URL]
	var defined origin
	if s != nil && s.functions[f] && !isTopLevel(f) && r.mapOf(s) != nil {
		defined, _ = r.original(s.mapped, f)
	}
	if defined.source == "" {
		frame.Symbol = f.Symbol(b)
		return b.Frame(frame)
	}
	original := v8frame.Function{Name: defined.name, URL: defined.source, Line: int64(defined.line), Column: int64(defined.column) + 1}
	file := v8frame.Script(defined.source)
	if !path.IsAbs(file) && !strings.Contains(file, ":") {
		file = path.Join(path.Dir(strings.ReplaceAll(s.path, `\`, "/")), file)
	}
	if _, known := r.contents[file]; !known {
		r.contents[file] = s.mapped.content(defined.source)
	}
	frame.Symbol = b.Symbol(model.Symbol{
		Name: b.Text(cmp.Or(original.Name, v8frame.Anonymous)), Qualifier: b.Text(original.Qualifier()), File: b.Text(file), StartLine: original.Line,
	})
	sampled := s.mapped.at(position{int(frame.Line), int(frame.Column) - 1})
	frame.Line, frame.Column = 0, 0
	if sampled.source == defined.source {
		frame.Line, frame.Column = int64(sampled.line), int64(sampled.column)+1
	}
	id := b.Frame(frame)
	b.Renamed(cmp.Or(f.Name, v8frame.Anonymous), f.Qualifier(), id)
	return id
}

// isTopLevel tells the script itself from the function that its first segment may belong to.
func isTopLevel(f v8frame.Function) bool { return f.Line == 1 && f.Column <= 1 }

func (r *Resolver) original(m *sourceMap, f v8frame.Function) (origin, bool) {
	o, fits := m.original(f.Name, position{int(f.Line), int(f.Column) - 1})
	if r.ColumnsVary && (!fits || o.name == f.Name) {
		if other, otherFits := m.original(f.Name, position{int(f.Line), int(f.Column)}); otherFits && (!fits || other.name != f.Name) {
			return other, true
		}
	}
	return o, fits
}

// fits reports whether a map has segments where most of a script's functions begin.
func (r *Resolver) fits(m *sourceMap, s *script) bool {
	var fitting, all int
	for f := range s.functions {
		if isTopLevel(f) {
			continue
		}
		all++
		if _, fits := r.original(m, f); fits {
			fitting++
		}
	}
	return 3*fitting >= 2*all
}
