// Package standard names the measures that several formats record, so that their entries merge,
// and tells from an entry's measures what sort of profile it is.
package standard

import "flamebook/model"

// The measures that mean the same in every format.
var (
	Samples    = model.Measure{Name: "samples", Unit: model.Count}
	Wall       = model.Measure{Name: "wall", Unit: model.Nanoseconds}
	CPU        = model.Measure{Name: "cpu", Unit: model.Nanoseconds}
	Cycles     = model.Measure{Name: "cycles", Unit: model.Count}
	Calls      = model.Measure{Name: "calls", Unit: model.Count}
	Span       = model.Measure{Name: "span", Unit: model.Nanoseconds}
	Bytes      = model.Measure{Name: "bytes", Unit: model.Bytes}
	AllocSpace = model.Measure{Name: "alloc_space", Unit: model.Bytes}
	InUseSpace = model.Measure{Name: "inuse_space", Unit: model.Bytes}

	AllocObjects = model.Measure{Name: "alloc_objects", Unit: model.Count}
	InUseObjects = model.Measure{Name: "inuse_objects", Unit: model.Count}
)

// SetDuration says how long an entry was recorded for. A duration that is not above 0 is unknown.
func SetDuration(entry *model.Draft, nanoseconds int64) {
	if nanoseconds > 0 {
		entry.Set(model.DurationColumn, model.NumberValue(model.Whole(nanoseconds), model.Nanoseconds))
	}
}
