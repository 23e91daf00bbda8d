// Package v8 reads the files that V8's profilers write: CPU profiles and sampling heap profiles.
package v8

import (
	"path"
	"regexp"
	"strings"
	"time"

	"flamebook/importers/internal/shared/member"
	"flamebook/importers/internal/shared/thread"
	"flamebook/model"
)

// The two formats.
var (
	CPUProfile  = member.Format{Name: "cpuprofile", Sniff: sniffCPUProfile, Read: readCPUProfile}
	HeapProfile = member.Format{Name: "heapprofile", Sniff: sniffHeapProfile, Read: readHeapProfile}
)

var nodeFileName = regexp.MustCompile(`^(?:CPU|Heap)\.(\d{8}\.\d{6})\.(\d+)\.(\d+)\.\d+\.`)

// fileEntry begins the one entry of a profile. Node says whose it is only in the file's name.
func fileEntry(m *member.Member, b *model.Builder) *model.Draft {
	entry := b.Entry("")
	match := nodeFileName.FindStringSubmatch(path.Base(m.Path))
	if match == nil {
		return entry
	}
	id := thread.ID{PID: match[2], TID: match[3], Thread: "worker " + match[3]}
	if id.TID == "0" {
		id.Thread = "main"
	}
	thread.Describe(entry, id)
	entry.Clock = id.PID
	entry.Label = path.Join(path.Dir(m.Path), id.Thread+" of "+id.PID) // the folder and the process tell runs apart
	entry.Bookkeeping = func(_ *model.Entry, column string) bool { return column == model.FileColumn }
	if began, err := time.Parse("20060102150405", strings.Replace(match[1], ".", "", 1)); err == nil {
		entry.Set(model.TimeColumn, model.TimeValue(began))
	}
	return entry
}
