package gt

import (
	"cmp"
	"fmt"
	"strings"

	"flamebook/importers/internal/shared/jsonread"
	"flamebook/importers/internal/shared/member"
	"flamebook/model"
)

// Collections is the garbage collections that Smalltalk code asked for, with who asked.
var Collections = member.Format{
	Name: "gt-garbage-collections", Sniff: sniffCollections, Read: readCollections, UsuallyStored: true,
	Report: &member.ReportType{Alias: "gtGarbageCollectsReport", Class: "GtGarbageCollectsReport", Pattern: "garbage-collect*", Extension: ".json"},
}

func sniffCollections(m *member.Member) bool {
	return m.HasJSON(typeKey, "overallParametersDiffReport") || typeOf(m) == "gtGarbageCollectsReport"
}

// mostCallers is how many frames of a collection a report keeps.
const mostCallers = 30

var collectionMeasures = []model.Measure{
	{Name: "collections"}, {Name: "gc_time", Unit: model.Nanoseconds}, {Name: "freed_space", Unit: model.Bytes},
}

type collection struct {
	vmChange
	largestFree, requested figure
	frames                 []string
	recorded               int // frames, the recorder's included
}

func readCollections(m *member.Member, b *model.Builder) error {
	var from origin
	var overall vmChange
	r, rows := m.JSON(), newRows(b)
	for key := range r.Object() {
		from.read(r, key)
		switch key {
		case "events":
			readItems(r, func() {
				if c := readCollection(r); r.Err() == nil {
					c.record(b, rows.begin(fmt.Sprintf("GC %d", b.Entries()+1)))
				}
			})
		case "overallParametersDiffReport":
			overall = readChange(r)
		}
	}
	isWhole := r.Err() == nil
	r.End()
	unrecorded := overall.after.figure(fullGCsParameter).minus(overall.before.figure(fullGCsParameter)).minus(figure{int64(b.Entries()), isWhole})
	if b.Entries() == 0 && isWhole {
		entry := rows.begin("(no recorded collections)")
		entry.Default = "gc_time"
		entry.Track(collectionMeasures...)
	}
	facts := overall.facts("The virtual machine over the whole report")
	for _, entry := range b.Drafts() {
		entry.Origin.Facts = append(entry.Origin.Facts, facts...)
		entry.Set("unrecorded_gcs", unrecorded.in(model.Count))
		from.describe(entry)
	}
	return m.Salvage(b, r.Err(), b.Entries() > 0)
}

func readCollection(r *jsonread.Reader) (c collection) {
	for key := range r.Object() {
		switch {
		case key == "parametersDiffReport":
			c.vmChange = readChange(r)
		case key == "largestFreeChunkSize":
			c.largestFree = readFigure(r)
		case key == "eventSource" && r.Peek() == jsonread.Object:
			for key := range r.Object() {
				if key == "requestedSize" {
					c.requested = readFigure(r)
				}
			}
		case key == "callerStackTraceRecords":
			readItems(r, func() { c.readCaller(r) })
		}
	}
	return c
}

// readCaller leaves out the innermost frames, which are the recorder's own.
func (c *collection) readCaller(r *jsonread.Reader) {
	var receiver, definer, selector string
	for key := range r.Object() {
		switch key {
		case "selector":
			selector = readText(r)
		case "receiverClassRecord":
			receiver = readClass(r)
		case "methodClassRecord":
			definer = readClass(r)
		}
	}
	c.recorded++
	if len(c.frames) > 0 || !strings.HasPrefix(definer, "GtGarbageCollect") {
		c.frames = append(c.frames, methodName(cmp.Or(receiver, definer), definer, selector))
	}
}

func methodName(receiver, definer, selector string) string {
	if definer == "" || definer == receiver {
		return receiver + ">>" + selector
	}
	return receiver + "(" + definer + ")>>" + selector
}

func readClass(r *jsonread.Reader) (name string) {
	side := ""
	for key := range r.Object() {
		if key == "targetClassName" {
			name = readText(r)
		} else if key == "isMeta" && readFlag(r) {
			side = " class"
		}
	}
	return name + side
}

// record gives the entry only the measures that the report has the figures for.
func (c collection) record(b *model.Builder, entry *model.Draft) {
	truncated := c.recorded >= mostCallers
	stack := stackOf(b, c.frames, truncated)
	took := figure{int64(c.after.at.Sub(c.before.at)), !c.before.at.IsZero() && !c.after.at.IsZero() && !c.after.at.Before(c.before.at)}
	used := func(s vmState) figure { return s.figure(oldSpaceParameter).minus(s.figure(freeParameter)) }
	freed := used(c.before).minus(used(c.after))
	for i, f := range []figure{known(1), took, {max(0, freed.value), freed.known}} {
		if f.known {
			entry.Track(collectionMeasures[i]).Add(stack, f.value)
		} else {
			b.Warnf("a collection lacks the figures for %s", collectionMeasures[i].Name)
		}
	}
	entry.Default, entry.Origin.Facts = "gc_time", c.facts("The virtual machine at this collection")
	entry.Set(model.TimeColumn, model.TimeValue(c.before.at))
	entry.Set("net_freed", freed.in(model.Bytes))
	entry.Set("largest_free_chunk", c.largestFree.in(model.Bytes))
	entry.Set("requested_size", c.requested.in(model.Bytes))
	entry.Set("truncated", flag(truncated))
}
