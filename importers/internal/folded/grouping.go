package folded

import (
	"bytes"
	"fmt"

	"flamebook/importers/internal/shared/lazy"
	"flamebook/model"
)

// grouping gathers the evidence on counts that can be read in two ways. "worker 1 200" may
// count 200 or 1200, and so may "1.200" count 1.2 or 1200.
type grouping struct {
	// certain are counts that can only be grouped ones, and that are not read.
	certain               remark
	spaces, points, comma remark
	// A count of five digits, or a name that ends in a number and cannot be part of a count,
	// shows that spaces do not group. Any other fraction shows that points do not.
	spacesRuledOut, pointsRuledOut bool
	// shortFirstGroup is set if some count with spaces begins with one or two digits.
	shortFirstGroup bool
	hasWhole        bool
}

var (
	spacedCount  = lazy.Regexp(`[ \t]-?([1-9]\d{0,2})((?: \d{3})+)$`)
	pointedCount = lazy.Regexp(`^-?[1-9]\d{0,2}(\.\d{3})+$`)
)

// note takes a line and what parseLine made of it, whether that found a count or not.
func (g *grouping) note(number int, text []byte, l line) {
	const groupSize, longerThanAGroup = 3, 5
	points := bytes.Count(l.written, []byte("."))
	switch {
	case points == 1 && g.pointsRuledOut:
	case points > 0 && !pointedCount().Match(l.written):
		g.pointsRuledOut = true
	case points == 1:
		g.points.note(number, l.written)
	case points > 1:
		g.certain.note(number, l.written)
	case bytes.Count(l.written, []byte(",")) == 1 && groupedCount().Match(l.written):
		g.comma.note(number, l.written)
	case len(l.written) >= longerThanAGroup:
		g.spacesRuledOut, g.pointsRuledOut = true, true
	case !endsInNumber(l.stack):
		g.hasWhole = true
	case len(l.written) == groupSize && (!g.spacesRuledOut || l.written[0] == '0'):
		g.noteSpaced(number, bytes.TrimSpace(text))
	default:
		g.spacesRuledOut = true
	}
}

func endsInNumber(stack []byte) bool {
	start := len(stack)
	for start > 0 && ('0' <= stack[start-1] && stack[start-1] <= '9' || stack[start-1] == '-') {
		start--
	}
	return 0 < start && start < len(stack) && (stack[start-1] == ' ' || stack[start-1] == '\t')
}

func (g *grouping) noteSpaced(number int, text []byte) {
	const longestCount = 32
	match := spacedCount().FindSubmatch(text[max(0, len(text)-longestCount):])
	switch {
	case match == nil:
		g.spacesRuledOut = true
	case bytes.Contains(match[2], []byte(" 0")):
		g.certain.note(number, match[0])
	default:
		g.spaces.note(number, match[0])
		g.shortFirstGroup = g.shortFirstGroup || len(match[1]) < 3
	}
}

// judge refuses a file whose counts were cut, and warns where they may have been.
func (g *grouping) judge(b *model.Builder, paired bool) error {
	const advice = "write counts without separators"
	if g.certain.lines > 0 {
		return fmt.Errorf("%v: the count has spaces or points between thousands; %s", g.certain, advice)
	}
	if g.spaces.lines > 0 && !g.spacesRuledOut && (!paired || g.shortFirstGroup) {
		b.Warnf("%v: read as separate numbers; if the space parts thousands, %s", g.spaces, advice)
	}
	if g.points.lines > 0 && !g.pointsRuledOut && g.hasWhole {
		b.Warnf("%v: read as a fraction; if the point parts thousands, %s", g.points, advice)
	}
	if g.comma.lines > 0 {
		b.Warnf("%v: read as thousands; if it is a fraction, write it with a point", g.comma)
	}
	return nil
}
