package gt

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"math"
	"strings"
	"time"

	"flamebook/importers/internal/shared/jsonread"
	"flamebook/importers/internal/shared/member"
	"flamebook/importers/internal/shared/standard"
	"flamebook/importers/internal/shared/text"
	"flamebook/model"
	"flamebook/model/charset"
)

// Tally is the text of a MessageTally or an AndreasSystemProfiler, on its own or inside a report's JSON.
var Tally = member.Format{
	Name: "message-tally", Sniff: sniffTally, Read: readTally, UsuallyStored: true,
	Report: &member.ReportType{Alias: "gtMessageTallyReport", Class: "GtMessageTallyReport", Pattern: "message-tally", Extension: ".txt", Otherwise: ".json"},
}

const tallyType = "gtMessageTallyReport"

func sniffTally(m *member.Member) bool {
	const sniffedLines = 30
	if m.HasJSON(typeKey) {
		return typeOf(m) == tallyType
	}
	lines, inTree := m.HeadLines(sniffedLines), false
	for i, raw := range lines {
		raw = bytes.TrimSpace(raw)
		if !inTree && !bytes.Contains(raw, []byte("tallies")) && string(raw) != treeHeading {
			continue
		}
		line := string(raw)
		_, isNode := parseNode(line)
		if tallyHeader().MatchString(line) || line == noTallies && i == 0 || inTree && isNode {
			return true
		}
		inTree = inTree || line == treeHeading
	}
	return len(lines) > 0 && bytes.HasPrefix(bytes.TrimSpace(lines[0]), []byte(simulationHeader))
}

func readTally(m *member.Member, b *model.Builder) error {
	if typeOf(m) == tallyType {
		return readInline(m, b)
	}
	return recordTally(m, b, m.Lines(), readBeside(m, b))
}

// readInline reads a report's JSON, which has the text in it unless that is in a file beside it.
func readInline(m *member.Member, b *model.Builder) error {
	if file, err := m.Folder.Open(siblingName(m, ".txt")); err == nil {
		file.Close()
		return member.ErrCompanion
	}
	r := m.JSON()
	about := readAboutTally(r)
	r.End()
	if err := m.Salvage(b, r.Err(), about.text != ""); err != nil {
		return err
	}
	if about.text == "" {
		return errors.New("a message tally's call tree is in the .txt file beside this one, which is missing")
	}
	return recordTally(m, b, text.NewLines(strings.NewReader(about.text), m.Limits), about)
}

func recordTally(m *member.Member, b *model.Builder, lines *text.Lines, about aboutTally) error {
	t := &tallyReader{builder: b, rows: newRows(b)}
	err := t.read(lines)
	t.endReport()
	if err == nil && b.Entries() == 0 {
		return errors.New("the profile is empty: it has no tallies")
	}
	facts := about.change.facts("The virtual machine during the tally")
	for _, entry := range b.Drafts() {
		entry.Set(model.TimeColumn, model.TimeValue(about.started))
		entry.Origin.Facts = facts
		about.describe(entry)
	}
	return m.Salvage(b, err, t.nodes > 0)
}

// aboutTally is what the JSON of a tally holds.
type aboutTally struct {
	origin
	started time.Time
	change  vmChange
	text    string
}

// readAboutTally returns nothing for JSON of another type.
func readAboutTally(r *jsonread.Reader) (about aboutTally) {
	for key := range r.Object() {
		about.read(r, key)
		switch {
		case key == "startTime":
			about.started = readTime(r)
		case key == "vmParametersDiff":
			about.change = readChange(r)
		case key == "textualContent":
			about.text = readWrapped(r, "string")
		case key == typeKey && readText(r) != tallyType:
			return aboutTally{}
		}
	}
	return about
}

// readBeside reads the JSON that Glamorous Toolkit writes beside the text, if it is there.
func readBeside(m *member.Member, b *model.Builder) aboutTally {
	name := siblingName(m, ".json")
	file, err := m.Folder.Open(name)
	if err != nil {
		return aboutTally{}
	}
	defer file.Close()
	data, err := member.ReadAll(charset.NewDecoder().Reader(file), m.Limits)
	r := jsonread.FromBytes(data)
	about := readAboutTally(r)
	err = cmp.Or(err, r.Err())
	if err != nil {
		b.Warnf("%s: %v", name, err)
	}
	return about
}

// tallyReport is the figures of one profile. A transcript can hold several.
type tallyReport struct {
	tallies, elapsed figure
	full, scavenges  [2]figure // how many, and their milliseconds
	entries          []*model.Draft
	shown            int64 // the milliseconds of all top-level lines
}

// section is the tree of one process.
type section struct {
	entry    *model.Draft
	track    *model.Recorder
	open     []openNode // from the top level down to the last line
	topLevel int64
}

type openNode struct {
	level [2]int
	stack model.StackID
	self  int64
}

func (t *tallyReader) beginSection(name string) *model.Draft {
	t.endSection()
	entry := t.rows.begin(name)
	t.section = section{entry: entry, track: entry.Track(model.Measure{Name: "wall", Unit: "ms"})}
	t.report.entries = append(t.report.entries, entry)
	return entry
}

func (t *tallyReader) add(n node) {
	if t.section.entry == nil {
		t.beginSection("")
	}
	s := &t.section
	s.closeFrom(n.level)
	var parent model.StackID
	t.nodes++
	switch {
	case len(s.open) == 0:
		s.topLevel += n.ms
	case n.name == "primitives": // its parent's own time
		return
	default:
		above := &s.open[len(s.open)-1]
		parent, above.self = above.stack, max(0, above.self-n.ms)
	}
	s.open = append(s.open, openNode{n.level, push(t.builder, parent, n.name), n.ms})
}

// closeFrom records the open nodes that cannot be the parent of a line at the given level.
func (s *section) closeFrom(level [2]int) {
	for len(s.open) > 0 {
		last := s.open[len(s.open)-1]
		if cmp.Or(cmp.Compare(last.level[0], level[0]), cmp.Compare(last.level[1], level[1])) < 0 {
			return
		}
		s.open = s.open[:len(s.open)-1]
		if last.self > 0 {
			s.track.Add(last.stack, last.self)
		}
	}
}

func (t *tallyReader) endSection() {
	if s := &t.section; s.entry != nil {
		s.closeFrom([2]int{})
		s.entry.Set("top_level_time", milliseconds(known(s.topLevel)))
		t.report.shown += s.topLevel
	}
	t.section = section{}
}

func (t *tallyReader) endReport() {
	t.endSection()
	r := t.report
	t.reports += min(1, len(r.entries))
	for _, entry := range r.entries {
		if t.reports > 1 {
			entry.Run = fmt.Sprint("report-", t.reports)
		}
		entry.Set(model.DurationColumn, milliseconds(r.elapsed))
		if r.tallies.value > 0 {
			entry.Describe(standard.Wall.Name, model.Traits{Sampling: model.Periodic, Period: 1e6 * float64(r.elapsed.value) / float64(r.tallies.value)})
		}
		entry.Set("tallies", r.tallies.in(model.Count))
		entry.Set("full_gcs", r.full[0].in(model.Count))
		entry.Set("full_gc_time", milliseconds(r.full[1]))
		entry.Set("scavenges", r.scavenges[0].in(model.Count))
		entry.Set("scavenge_time", milliseconds(r.scavenges[1]))
	}
	// Each line is rounded by itself.
	if len(r.entries) > 0 && r.elapsed.value-r.shown > int64(len(r.entries)) {
		t.builder.Warnf("the tree holds %d of the profile's %d ms; the profiler did not print the rest, such as calls of 1 %% or less", r.shown, r.elapsed.value)
	}
	t.report = tallyReport{}
}

func milliseconds(f figure) model.Value {
	const ms = int64(time.Millisecond)
	return figure{f.value * ms, f.known && f.value >= 0 && f.value <= math.MaxInt64/ms}.in(model.Nanoseconds)
}
