package pyroscope

import (
	"cmp"
	"errors"
	"fmt"
	"strings"
	"time"

	"flamebook/importers/internal/shared/lazy"
	"flamebook/importers/internal/shared/text"
)

// Times and lengths are in milliseconds, as the server has them.
const (
	second = 1000
	minute = 60 * second
	hour   = 60 * minute
	day    = 24 * hour
)

// A span leaves out its start and includes its end, as one of the server's points does.
type span struct{ from, until int64 }

func (s span) length() int64 { return s.until - s.from }

func (s span) within(other span) span {
	return span{max(s.from, other.from), min(s.until, other.until)}
}

// last returns the end of a span, at most so long.
func (s span) last(length int64) span { return span{max(s.from, s.until-length), s.until} }

func moment(milliseconds int64) time.Time { return time.UnixMilli(milliseconds).UTC() }

func timeText(milliseconds int64) string { return moment(milliseconds).Format(time.RFC3339Nano) }

// resolve returns the query's range, and its step. Without one, that is the whole range.
func (q Query) resolve(now time.Time) (whole span, step int64, err error) {
	const longest = 400 * day
	now = now.Truncate(time.Second)
	whole.from, err = parseTime("from", cmp.Or(q.From, "now-1h"), now)
	if err != nil {
		return whole, 0, err
	}
	whole.until, err = parseTime("until", cmp.Or(q.Until, "now"), now)
	switch {
	case err != nil:
		return whole, 0, err
	case whole.length() <= 0:
		return whole, 0, errors.New("from must be before until")
	case whole.length() > longest:
		return whole, 0, fmt.Errorf("the range is longer than %d days", longest/day)
	case q.Step == "":
		return whole, whole.length(), nil
	}
	step, isLength := parseLength(q.Step)
	if !isLength || step < second {
		return whole, 0, errors.New("step must be at least a second and have a unit, such as 30s, 10m or 1d")
	}
	return whole, min(step, whole.length()), nil
}

func parseTime(name, text string, now time.Time) (int64, error) {
	if text == "now" {
		return now.UnixMilli(), nil
	}
	if rest, isRelative := strings.CutPrefix(text, "now-"); isRelative {
		if ago, isLength := parseLength(rest); isLength {
			return now.UnixMilli() - ago, nil
		}
	}
	// A form's encoding makes a space of the plus before a zone.
	at, err := time.Parse(time.RFC3339, strings.Replace(text, " ", "+", 1))
	if err != nil || at.Unix() <= 0 {
		return 0, fmt.Errorf("%s must be a time such as now, now-6h or 2026-03-02T09:00:00Z", name)
	}
	return at.UnixMilli(), nil
}

var daysOrWeeks = lazy.Regexp(`^(\d{1,4})([dw])(.*)$`)

// parseLength reads what Go takes for a duration, after any days or weeks.
func parseLength(written string) (milliseconds int64, ok bool) {
	if match := daysOrWeeks().FindStringSubmatch(written); match != nil {
		milliseconds, written = text.Int(match[1])*map[string]int64{"d": day, "w": 7 * day}[match[2]], cmp.Or(match[3], "0")
	}
	rest, err := time.ParseDuration(written)
	return milliseconds + rest.Milliseconds(), err == nil && rest >= 0
}
