package model

import (
	"cmp"
	"fmt"
	"strconv"
	"strings"
	"unicode/utf8"
)

// Collector builds a collection from finished builders. One goroutine at a time uses
// it; its snapshots can be read by all.
type Collector struct {
	tables      tables
	known       knownStacks
	growing     Collection
	repeats     map[string]int // how often each key was asked for
	copies      map[string]bool
	measures    map[Measure]MeasureID
	columns     map[string]bool
	runPlaces   int
	sampleBytes int64
}

// NewCollector returns a collector with nothing in it.
func NewCollector() *Collector {
	return &Collector{
		tables:   newTables(),
		repeats:  map[string]int{},
		copies:   map[string]bool{},
		measures: map[Measure]MeasureID{},
		columns:  map[string]bool{},
	}
}

// Member says where a builder's entries came from.
type Member struct {
	Source SourceID
	// Key begins the key of each of its entries.
	Key string
	// Path is the slash-separated path inside the source.
	Path   string
	Format string
}

// AddSource notes something that is being opened.
func (c *Collector) AddSource(source Source) SourceID {
	c.growing.Sources = append(c.growing.Sources, source)
	return SourceID(len(c.growing.Sources) - 1)
}

// Skip notes a member that gave no entry.
func (c *Collector) Skip(path, reason string) {
	c.growing.Skipped = append(c.growing.Skipped, Problem{validPath(path), validText(reason)})
}

// Warn notes something about a file as a whole, such as an archive.
func (c *Collector) Warn(path, reason string) {
	c.growing.Warnings = append(c.growing.Warnings, Problem{validPath(path), validText(reason)})
}

// validPath writes each byte that is not UTF-8 as %XX, so that different names stay different.
func validPath(path string) string {
	if utf8.ValidString(path) {
		return path
	}
	var valid []byte
	for path != "" {
		r, size := utf8.DecodeRuneInString(path)
		if r == utf8.RuneError && size == 1 {
			valid = fmt.Appendf(valid, "%%%02X", path[0])
		} else {
			valid = append(valid, path[:size]...)
		}
		path = path[size:]
	}
	return string(valid)
}

// SetCancelled notes whether members are missing because loading was stopped.
func (c *Collector) SetCancelled(cancelled bool) { c.growing.Cancelled = cancelled }

// Commit takes in the entries of a builder whose Finish succeeded. The builder can be Reset afterwards.
func (c *Collector) Commit(member Member, b *Builder) {
	member.Key, member.Path = validPath(member.Key), validPath(member.Path)
	ids, places := c.tables.absorb(b), map[string]*runPlace{}
	c.known.add(b.remembered, ids)
	c.sampleBytes += b.sampleBytes
	first := len(c.growing.Entries)
	for _, draft := range b.drafts {
		identity := draft.Identity
		if identity != "" && draft.part != "" {
			identity += "#" + draft.part
		}
		if c.copies[identity] {
			continue
		}
		c.copies[identity] = identity != ""
		entry := c.entry(member, draft)
		entry.Identity = identity
		entry.Partial = draft.Partial || b.partial
		ids.translate(entry)
		entry.run = c.placeInRun(member, draft, places)
		c.growing.Entries = append(c.growing.Entries, entry)
	}
	c.replaceEmptyDefaults(c.growing.Entries[first:])
	for _, warning := range b.warnings {
		c.growing.Warnings = append(c.growing.Warnings, Problem{member.Key, warning})
	}
}

func (c *Collector) entry(member Member, draft *Draft) *Entry {
	key, label := member.Key, member.Path
	if draft.part != "" {
		key, label = key+"#"+draft.part, label+" · "+draft.part
	}
	entry := &Entry{
		Key: c.uniqueKey(key), Label: cmp.Or(validText(draft.Label), label),
		Default: NoMeasure, Origin: draft.Origin, Heap: draft.Heap,
		kind: cmp.Or(validText(draft.Kind), otherKind), bookkeeping: draft.Bookkeeping, findSource: draft.FindSource,
		source: member.Source, cells: c.cells(member, draft), tracks: draft.tracks, marks: draft.Marks,
	}
	foundDefault := false
	for _, t := range entry.tracks {
		for i := range t.series {
			s := &t.series[i]
			s.measure = c.measure(s.named)
			if !foundDefault {
				entry.Default, foundDefault = s.measure, s.named.Name == draft.Default
			}
		}
	}
	return entry
}

func (c *Collector) uniqueKey(key string) string {
	unique := key
	for c.repeats[unique] > 0 {
		c.repeats[key]++
		unique = key + "~" + strconv.Itoa(c.repeats[key])
	}
	c.repeats[unique] = 1
	return unique
}

func (c *Collector) measure(measure Measure) MeasureID {
	id, known := c.measures[measure]
	if !known {
		id = MeasureID(len(c.growing.Measures))
		c.measures[measure] = id
		for c.growing.MeasureNamed(measure.Name) != NoMeasure {
			measure.Name = fmt.Sprintf("%s:%s", measure.Name, measure.Unit)
		}
		c.growing.Measures = append(c.growing.Measures, measure)
	}
	return id
}

// cells returns the facts that follow from a member's place, then the draft's own.
func (c *Collector) cells(member Member, draft *Draft) cells {
	folders := strings.Split(member.Path, "/")
	file, folders := folders[len(folders)-1], folders[:len(folders)-1]
	all := make(cells, 0, 4+len(folders)+len(draft.cells))
	all.set(SourceColumn, TextValue(c.growing.Sources[member.Source].Name))
	all.set(PathColumn, TextValue(member.Path))
	all.set(FileColumn, TextValue(file))
	all.set(FormatColumn, TextValue(member.Format))
	for i, folder := range folders {
		all = append(all, Cell{DirColumnPrefix + strconv.Itoa(i+1), TextValue(folder)})
	}
	for _, cell := range draft.cells {
		all.set(cell.Column, cell.Value)
	}
	for _, folder := range folders {
		if name, value, ok := strings.Cut(folder, "="); ok && name != "" {
			all.setLabel(name, TextValue(value))
		}
	}
	for _, cell := range all {
		if !c.columns[cell.Column] {
			c.columns[cell.Column] = true
			c.growing.Columns = append(c.growing.Columns, cell.Column)
		}
	}
	return all
}

// Snapshot returns the collection as it is now. Its cost does not grow with the entries.
func (c *Collector) Snapshot() *Collection {
	snapshot := c.growing
	snapshot.runs = &runIndex{places: c.runPlaces}
	c.tables.publish(&snapshot)
	return &snapshot
}
