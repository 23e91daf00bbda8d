package stackcount

import (
	"bytes"
	"cmp"
	"errors"
	"strconv"
	"strings"

	"flamebook/importers/internal/shared/lazy"
	"flamebook/importers/internal/shared/member"
	"flamebook/model"
)

// DTrace gives one entry for each value of an aggregation's other keys. bcc's tools print alike.
var DTrace = member.Format{Name: "dtrace", Sniff: sniffDTrace, Read: readDTrace}

const bccOwnerLine = `- {8,}(.* \(\d+\))`

var (
	countedStack = lazy.Regexp("(?:\\A|[\r\n]) {4,}(?:[^\\s`]+`[^\r\n]+(?:[\r\n]+ +0x[0-9a-f]+ *)*|" + bccOwnerLine + " *)[\r\n]+ {4,}\\d+ *(?:[\r\n]|\\z)")
	bccOwner     = lazy.Regexp(`^` + bccOwnerLine + `$`)
	// firing is what DTrace prints for a probe: its CPU, id and name.
	firing = lazy.Regexp(`^\d+ +\d+ +\S*:\S*`)
)

func sniffDTrace(m *member.Member) bool {
	head := m.TextHead()
	return (bytes.Contains(head, []byte("`")) || bytes.Contains(head, []byte("-        "))) && countedStack().Match(head)
}

func readDTrace(m *member.Member, b *model.Builder) error {
	const frameIndent = "    "
	r, lines := newRows(b), m.Lines()
	var frames []string
	var key string
	for lines.Next() {
		indented := string(lines.Bytes())
		line := strings.TrimSpace(indented)
		count, notCount := strconv.ParseInt(line, 10, 64)
		owner := bccOwner().FindStringSubmatch(line)
		switch {
		case line == "" || line == "--":
		case !isIndented(indented) || firing().MatchString(line):
			if len(frames) > 0 {
				b.Partialf("left out a stack without a count, before line %d", lines.Number())
			}
			frames, key = nil, ""
		case notCount == nil:
			r.add(row{key: key}, frames, count)
			frames, key = nil, ""
		case owner != nil:
			key = owner[1]
		case strings.HasPrefix(indented, frameIndent) || indented[0] == '\t':
			frames = append(frames, line)
		default:
			key = strings.Join(strings.Fields(line), " ")
		}
	}
	var err error
	if len(frames) > 0 {
		err = errors.New("the last stack is cut short")
	}
	return m.Salvage(b, cmp.Or(lines.Err(), err), b.Entries() > 0)
}
