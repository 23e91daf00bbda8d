package jfr

import (
	"cmp"

	"flamebook/importers/internal/shared/javaname"
	"flamebook/model"
)

// pauseEvent is a stretch in which the collector stopped all threads. Its phases are other events.
const pauseEvent = "jdk.GCPhasePause"

func (r *chunkReader) addPause(event value) {
	from := r.timeOf(event)
	length := max(1, r.chunk.nanoseconds(event.field("duration").number()))
	r.pauses = append(r.pauses, model.Mark{Name: "collector pause", From: from, Until: max(from, from+length)})
}

// labelsOf names what was allocated or waited for, and the thread that held a contended lock last.
func (r *resolver) labelsOf(class, owner value) model.LabelsID {
	key := [2]value{class, owner}
	id, known := r.labels[key]
	if known {
		return id
	}
	var labels []model.Label
	if name := class.field("name").text(); name != "" {
		labels = append(labels, model.Label{Key: "class", Text: javaname.Class(name)})
	}
	if name := cmp.Or(owner.field("javaName").text(), owner.field("osName").text()); name != "" {
		labels = append(labels, model.Label{Key: "previous_owner", Text: name})
	}
	r.labels[key] = r.builder.Labels(labels...)
	return r.labels[key]
}
