// Package thread gives the threads and processes of every recording the same keys, labels and columns.
package thread

import (
	"strconv"

	"flamebook/model"
)

// ID says whose samples an entry holds. What the recording does not say stays empty.
type ID struct {
	Process, Thread string
	// PID and TID are text because some recordings have ids like "1234.1".
	PID, TID string
}

// Number writes a numeric id.
func Number(id int64) string { return strconv.FormatInt(id, 10) }

// Entry begins an entry for a thread or process, and describes it.
func Entry(b *model.Builder, id ID) *model.Draft {
	entry := b.Entry(id.Part())
	Describe(entry, id)
	return entry
}

// Part returns the end of the entry's key: its ids, or without any, its names.
func (id ID) Part() string {
	if id.PID != "" && id.TID == "" {
		return join("/", id.PID, id.Thread)
	}
	if ids := join("/", id.PID, id.TID); ids != "" {
		return ids
	}
	return join("/", id.Process, id.Thread)
}

// Describe sets an entry's label and columns. It can be called again once names are known.
func Describe(entry *model.Draft, id ID) {
	entry.Set(model.ProcessColumn, model.TextValue(id.Process))
	entry.Set(model.PIDColumn, idValue(id.PID))
	entry.Set(model.ThreadColumn, model.TextValue(id.Thread))
	entry.Set(model.TIDColumn, idValue(id.TID))
	switch {
	case id.Thread == "" && id.Process == "" && id.TID != "":
		entry.Label = "thread " + id.TID
	case id.Thread == "" && id.Process == "" && id.PID != "":
		entry.Label = "process " + id.PID
	case id.Thread == "" && id.TID == "":
		entry.Label = join(" ", id.Process, id.PID)
	case id.Thread == id.Process:
		entry.Label = join(" ", id.Thread, id.TID)
	default:
		entry.Label = join(" · ", id.Process, join(" ", id.Thread, id.TID))
	}
}

func idValue(id string) model.Value {
	if number, err := strconv.ParseInt(id, 10, 64); err == nil {
		return model.NumberValue(model.Whole(number), "")
	}
	return model.TextValue(id)
}

func join(separator, a, b string) string {
	if a == "" || b == "" {
		return a + b
	}
	return a + separator + b
}
