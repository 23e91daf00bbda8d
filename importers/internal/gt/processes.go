package gt

import (
	"cmp"
	"strings"

	"flamebook/importers/internal/shared/jsonread"
	"flamebook/importers/internal/shared/member"
	"flamebook/model"
)

// Processes is a snapshot of where every process stands.
var Processes = member.Format{
	Name: "gt-processes", Sniff: sniffProcesses, Read: readProcesses, UsuallyStored: true,
	Report: &member.ReportType{Alias: "gtProcessesReport", Class: "GtProcessesReport", Pattern: "processes", Extension: ".json"},
}

func sniffProcesses(m *member.Member) bool {
	return m.HasJSON(typeKey, "processReports") || typeOf(m) == "gtProcessesReport"
}

// mostContexts is how many frames of a process a report keeps.
const mostContexts = 100

type process struct {
	id, name string
	priority figure
	runnable bool
	frames   []string
}

func readProcesses(m *member.Member, b *model.Builder) error {
	var from origin
	r, rows := m.JSON(), newRows(b)
	for key := range r.Object() {
		from.read(r, key)
		if key == "processReports" {
			readItems(r, func() {
				if p := readProcess(r); r.Err() == nil {
					p.record(b, rows)
				}
			})
		}
	}
	for _, entry := range b.Drafts() {
		from.describe(entry)
	}
	r.End()
	return m.Salvage(b, r.Err(), b.Entries() > 0)
}

func readProcess(r *jsonread.Reader) (p process) {
	for key := range r.Object() {
		switch key {
		case "id":
			p.id = strings.TrimSpace(readText(r))
		case "name":
			p.name = strings.TrimSpace(readText(r))
		case "priority":
			p.priority = readFigure(r)
		case "isQuiescent": // despite its name, true means ready to run
			p.runnable = readFlag(r)
		case "contextReports":
			readItems(r, func() { p.frames = append(p.frames, readWrapped(r, "contextDescription")) })
		}
	}
	return p
}

func (p process) record(b *model.Builder, rows rows) {
	name, truncated := cmp.Or(p.name, p.id, "(unnamed)"), len(p.frames) >= mostContexts
	entry := rows.begin(name)
	entry.Origin.Frames = model.SourceFrames
	entry.Set(model.ProcessColumn, model.TextValue(name))
	entry.Set("id", model.TextValue(p.id))
	entry.Set("priority", p.priority.in(""))
	entry.Set("runnable", flag(p.runnable))
	entry.Set("depth", known(int64(len(p.frames))).in(model.Count))
	entry.Set("truncated", flag(truncated))
	entry.Track(model.Measure{Name: "processes"}).Add(stackOf(b, p.frames, truncated), 1)
}
