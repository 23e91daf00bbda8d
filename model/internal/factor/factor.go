// Package factor guesses how a collection's runs relate: which column is the version and which
// the host, and which runs are moments of one target. docs/collections.md gives the rules.
package factor

import (
	"cmp"
	"maps"
	"slices"
	"strconv"
	"strings"
	"time"

	"flamebook/model"
)

// The roles, which are also the names under which the grid shows them.
const (
	VersionRole = "version"
	HostRole    = "host"
)

// columnsOf lists, best first, the names that people give to a column with a role.
var columnsOf = map[string][]string{
	VersionRole: {"version", "release", "revision", "commit", "service_version"},
	HostRole:    {"host", "hostname", "pod", "instance", "node", "server", "target", "machine"},
}

// A Fact is a column that is not among the entries' own cells.
type Fact struct {
	Name  string
	Value func(*model.Entry) model.Value
}

// A Factor is something that tells runs apart.
type Factor struct {
	// Column is where its values are. It is empty if they are a part of the file's name, or if no factor has the role.
	Column string
	values map[*model.Run]string
}

// Of returns a run's value, or "".
func (f Factor) Of(run *model.Run) string { return f.values[run] }

// Exists reports whether some factor has the role.
func (f Factor) Exists() bool { return f.values != nil }

// Layout is how a collection's runs relate. It never changes.
type Layout struct {
	Version, Host Factor

	collection *model.Collection
	facts      []Fact
	runs       []*model.Run // in natural order
	paths      map[*model.Run][]level
	moments    map[runOfKind]Moment
	series     []*Series
}

// level is one step of a run's path: its source, a folder, or its file.
type level struct {
	column, text string
	*name
}

// Guess works out the layout.
func Guess(c *model.Collection, facts []Fact) *Layout {
	l := &Layout{collection: c, facts: facts, paths: map[*model.Run][]level{}, moments: map[runOfKind]Moment{}}
	l.runs = slices.SortedFunc(slices.Values(c.Runs()), func(a, b *model.Run) int { return model.CompareNatural(a.Key, b.Key) })
	names := map[string]*name{}
	for _, run := range l.runs {
		l.paths[run] = pathOf(run.Entries[0], len(c.Sources) > 1, names)
	}
	l.findSeries()
	l.Version = l.findFactor(VersionRole, func(_ *model.Run, at level) string { return at.version })
	l.Host = l.findFactor(HostRole, func(_ *model.Run, at level) string { return at.host }, l.numberedHost)
	return l
}

func pathOf(e *model.Entry, withSource bool, names map[string]*name) (levels []level) {
	add := func(column, text string) {
		if text == "" || e.IsBookkeeping(column) {
			return
		}
		if names[text] == nil {
			parsed := parseName(text)
			names[text] = &parsed
		}
		levels = append(levels, level{column, text, names[text]})
	}
	// A file that was opened by itself is its own source.
	source, file := e.Value(model.SourceColumn).String(), e.Value(model.FileColumn).String()
	if withSource && source != e.Value(model.PathColumn).String() && model.BaseName(source) != file {
		add(model.SourceColumn, source)
	}
	for depth := 1; ; depth++ {
		column := model.DirColumnPrefix + strconv.Itoa(depth)
		if e.Value(column).Kind() == model.Empty {
			break
		}
		add(column, e.Value(column).String())
	}
	add(model.FileColumn, file)
	if e.IsBookkeeping(model.FileColumn) {
		add("", e.Value(model.LabelColumnPrefix+model.FileColumn).String()) // its name before it was stored
	}
	return levels
}

// numberedHost takes a name such as depot-3 for a host, unless its number turned out to count moments.
func (l *Layout) numberedHost(run *model.Run, at level) string {
	if series := l.MomentOf(run.Entries[0]).Series; series != nil && series.countedByFile && at.isFile() {
		return ""
	}
	return cmp.Or(at.host, at.numbered)
}

func (at level) isFile() bool { return at.column == model.FileColumn || at.column == "" }

// findFactor prefers a column that has the role's name. Then it tries each way to read a level
// of the path, on the outer levels first.
func (l *Layout) findFactor(role string, readings ...func(*model.Run, level) string) Factor {
	for _, column := range columnsOf[role] {
		values := map[*model.Run]string{}
		for _, run := range l.runs {
			if value := l.value(run.Entries[0], column).String(); value != "" {
				values[run] = value
			}
		}
		if l.tellsApart(values) {
			return Factor{column, values}
		}
	}
	for _, read := range readings {
		for _, column := range l.LevelColumns() {
			if factor := l.factorAt(column, read); factor.Exists() {
				return factor
			}
		}
	}
	return Factor{}
}

// LevelColumns lists the columns of the path, with the file last.
func (l *Layout) LevelColumns() []string {
	columns := []string{model.SourceColumn}
	for depth := 1; slices.Contains(l.collection.Columns, model.DirColumnPrefix+strconv.Itoa(depth)); depth++ {
		columns = append(columns, model.DirColumnPrefix+strconv.Itoa(depth))
	}
	return append(columns, model.FileColumn)
}

// factorAt wants every run that has the level to fit the reading.
func (l *Layout) factorAt(column string, read func(*model.Run, level) string) Factor {
	parts, wholes := map[*model.Run]string{}, map[*model.Run]string{}
	for _, run := range l.runs {
		for _, at := range l.paths[run] {
			if at.column != column {
				continue
			}
			parts[run], wholes[run] = read(run, at), at.text
			if parts[run] == "" || strings.Contains(at.text, "=") && !at.isFile() { // name=value has a column of its own
				return Factor{}
			}
		}
	}
	switch {
	case !l.tellsApart(parts):
		return Factor{}
	case column == model.FileColumn || distinct(wholes) != distinct(parts):
		return Factor{"", parts}
	}
	return Factor{column, wholes}
}

// tellsApart is true of values that differ, and that most runs have.
func (l *Layout) tellsApart(values map[*model.Run]string) bool {
	return 2*len(values) > len(l.runs) && distinct(values) > 1
}

func distinct(values map[*model.Run]string) int {
	seen := map[string]bool{}
	for _, value := range values {
		seen[value] = true
	}
	return len(seen)
}

func (l *Layout) value(e *model.Entry, column string) model.Value {
	for _, fact := range l.facts {
		if fact.Name == column {
			return fact.Value(e)
		}
	}
	return e.Value(column)
}

// Time returns when a run began: by its own word, or else by its path's. It is zero if neither says.
func (l *Layout) Time(run *model.Run) time.Time {
	began := run.Time
	for _, at := range slices.Backward(l.paths[run]) {
		if began.IsZero() {
			began = at.time
		}
	}
	return began
}

// Versions returns those of some entries, the earliest first. Commits have no order of their own, and take that of time.
func (l *Layout) Versions(entries []*model.Entry) []string {
	first := map[string]time.Time{}
	for _, e := range entries {
		run := l.collection.RunOf(e)
		version, began := l.Version.Of(run), l.Time(run)
		if earliest, known := first[version]; version != "" && (!known || began.Before(earliest)) {
			first[version] = began
		}
	}
	byTime := true
	for version := range first {
		byTime = byTime && !release().MatchString(version) && !shortRelease().MatchString(version)
	}
	return slices.SortedFunc(maps.Keys(first), func(a, b string) int {
		if byTime {
			return cmp.Or(first[a].Compare(first[b]), model.CompareNatural(a, b))
		}
		return compareNames(a, b)
	})
}

// compareNames is natural order, but with "before" before "after".
func compareNames(a, b string) int {
	switch x, y := IsEarlier(a), IsEarlier(b); {
	case x && !y:
		return -1
	case y && !x:
		return 1
	}
	return model.CompareNatural(a, b)
}

// Names reports whether a level of the path says what ran, and not only when or in which version.
// Only then does it make sense to pair by it beside the host.
func (l *Layout) Names(column string) bool {
	rests := map[*model.Run]string{}
	for run, levels := range l.paths {
		for _, at := range levels {
			if at.column != column {
				continue
			}
			if at.hasCounter || !at.time.IsZero() {
				return false
			}
			rests[run] = at.numbered + at.rest
		}
	}
	return distinct(rests) > 1
}

// Namesake is the same for a thread or process in each run that has it.
func Namesake(e *model.Entry) [2]string {
	return [2]string{e.Value(model.ProcessColumn).String(), e.Value(model.ThreadColumn).String()}
}
