package threaddump

import (
	"bytes"
	"cmp"
	"strings"
	"time"

	"flamebook/importers/internal/shared/jsonread"
	"flamebook/importers/internal/shared/lazy"
)

// A log may put something before each line of a dump, such as a time or a container's name.
// It is learned from what stands before a thread's first line.
type log struct {
	prefix string
	// time is when the last opening line was logged, if the log says.
	time time.Time
}

var colour = lazy.Regexp("\x1b\\[[0-9;]*[mK]")

// unwrap returns a line as the program wrote it, and whether it opens a thread or a dump.
func (l *log) unwrap(d *dialect, logged []byte) (line string, opens bool) {
	line, stamp := fromDocker(logged)
	if strings.Contains(line, "\x1b") {
		line = colour().ReplaceAllString(line, "")
	}
	line = strings.TrimRight(line, " \t\r\n")
	if d.hasClue(logged) {
		if at := d.opening().FindStringIndex(line); at != nil {
			l.prefix = strings.TrimSpace(line[:at[0]])
			l.time = parseTime(anyTime().FindStringSubmatch(cmp.Or(stamp, l.prefix)))
			return line[at[0]:], true
		}
	}
	// Syslog writes a tab as #011.
	rest := withoutPrefix(line, l.prefix)
	if l.prefix != "" && strings.HasPrefix(rest, " #011") {
		return rest[len(" #011"):], false
	}
	return rest, false
}

// fromDocker undoes the JSON in which Docker stores each line.
func fromDocker(logged []byte) (line, stamp string) {
	if !bytes.HasPrefix(logged, []byte(`{"log":`)) {
		return string(logged), ""
	}
	r := jsonread.FromBytes(logged)
	for key := range r.Object() {
		switch key {
		case "log":
			line = r.String()
		case "time":
			stamp = r.String()
		}
	}
	return line, stamp
}

// withoutPrefix lets numbers and the width of gaps differ. A line that begins otherwise stays whole.
func withoutPrefix(line, prefix string) string {
	const digits = "0123456789"
	rest := line
	for prefix != "" {
		switch {
		case rest == "":
			return line
		case isDigit(prefix[0]) && isDigit(rest[0]):
			prefix, rest = strings.TrimLeft(prefix, digits), strings.TrimLeft(rest, digits)
		case prefix[0] != rest[0]:
			return line
		case prefix[0] == ' ':
			prefix, rest = strings.TrimLeft(prefix, " "), strings.TrimLeft(rest, " ")
		default:
			prefix, rest = prefix[1:], rest[1:]
		}
	}
	return rest
}

func isDigit(c byte) bool { return '0' <= c && c <= '9' }

const timePattern = `(\d{4})[-/](\d\d)[-/](\d\d)[T ](\d\d:\d\d:\d\d(?:[.,]\d+)?)(?:(Z)|([-+]\d\d):?(\d\d))?`

var (
	anyTime  = lazy.Regexp(timePattern)
	loneTime = lazy.Regexp(`^` + timePattern + `$`)
)

// timeIn reads a line that is only a time, as the JVM or a loop around date writes before a dump.
func timeIn(line string) (at time.Time, found bool) {
	if line == "" {
		return at, false
	}
	if isDigit(line[0]) {
		at = parseTime(loneTime().FindStringSubmatch(line))
	} else if strings.Contains(line, " UTC ") {
		at, _ = time.Parse(time.UnixDate, line) // the zero time if it is something else
	}
	return at, !at.IsZero()
}

// parseTime takes a time without a zone as UTC. It returns the zero time for no match.
func parseTime(match []string) time.Time {
	if match == nil {
		return time.Time{}
	}
	zone := "Z"
	if match[6] != "" {
		zone = match[6] + ":" + match[7]
	}
	at, _ := time.Parse(time.RFC3339, strings.Join(match[1:4], "-")+"T"+match[4]+zone)
	return at
}
