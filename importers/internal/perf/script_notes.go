package perf

import (
	"bytes"
	"strconv"
)

var sidebandPrefix = []byte("PERF_RECORD_")

func isSideband(event []byte) bool { return bytes.HasPrefix(event, sidebandPrefix) }

// sideband takes the names of threads that have no samples, counts lost samples and notes switches.
func (s *script) sideband(h *header) {
	switch string(bytes.TrimPrefix(h.event, sidebandPrefix)) {
	case "COMM":
		if h.time != 0 { // what perf makes up at the start has no ids of its own
			s.thread(h)
		}
	case "SWITCH", "SWITCH_CPU_WIDE":
		s.recordedSwitch(h)
	case "LOST":
		count, _ := strconv.ParseUint(string(bytes.TrimSpace(bytes.TrimPrefix(h.trailer, []byte(" lost ")))), 10, 32)
		s.lost += count
	}
}

// factColumns gives the column for each line of perf script --header that makes one.
var factColumns = map[string]string{"hostname": hostColumn, "cmdline": commandColumn, "perf version": versionColumn}

func (s *script) comment(line []byte) {
	key, value, _ := bytes.Cut(line[1:], []byte(" : "))
	if column, known := factColumns[string(bytes.TrimSpace(key))]; known {
		s.recording.Fact(column, string(bytes.TrimSpace(value)))
	} else if name, named := bytes.CutPrefix(value, []byte("name = ")); named && string(key) == " event" {
		name, _, _ = bytes.Cut(name, []byte(", "))
		s.recording.Event(string(name), true) // so that events rank as the user gave them
	}
}
