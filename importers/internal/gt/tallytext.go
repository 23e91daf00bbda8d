package gt

import (
	"errors"
	"strconv"
	"strings"

	"flamebook/importers/internal/shared/lazy"
	"flamebook/importers/internal/shared/text"
	"flamebook/model"
)

const (
	treeHeading      = "**Tree**"
	noTallies        = "- no tallies obtained"
	simulationHeader = "This simulation took"
	processRule      = "--------------------------------"
)

var (
	tallyHeader   = lazy.Regexp(`^(?:Reporting )?- ([\d,]+) tallies, ([\d,]+) msec\.`)
	heading       = lazy.Regexp(`^\*\*[A-Za-z ]+\*\*$`)
	processHeader = lazy.Regexp(`^Process: (?:\((\d+)(s?)\) )?(.*?)(?::(?: .*)?)?$`)
	collectsLine  = lazy.Regexp(`^(full|incr)\s+([\d,]+) totalling ([\d,]+) ?ms`)
	tallyNode     = lazy.Regexp(`^[\d.]+% \{([\d,]+)ms\} (.+)$`)
	andreasNode   = lazy.Regexp(`^[\d.]+%? \(([\d,]+)\) +(.+)$`)
	andreasName   = lazy.Regexp(`^(.+?)(?: \[([^\]]+)\])?  (\S+)$`)
)

// tallyReader follows the text from heading to heading.
type tallyReader struct {
	reports int // that have ended
	builder *model.Builder
	rows    rows
	report  tallyReport
	section section
	nodes   int

	line    int
	heading string
	// inHeader is set between a process's two rules, where its context can span lines.
	inHeader, named bool
}

func (t *tallyReader) read(lines *text.Lines) error {
	for lines.Next() && t.builder.Err() == nil {
		// One LF in a block's source makes a text with CR endings look like long lines.
		for line := range strings.SplitSeq(string(lines.Bytes()), "\r") {
			t.line++
			if t.nodes == 0 && strings.HasPrefix(strings.TrimSpace(line), simulationHeader) {
				return errors.New("exact counts of sends, from tallySends:, are not read: profile with spyOn: instead")
			}
			t.take(strings.Trim(line, "\f"))
		}
	}
	if lines.Err() == nil && t.heading == treeHeading && t.report.elapsed.known {
		t.builder.Partialf("the text ends inside its tree, so it may be cut short")
	}
	return lines.Err()
}

func (t *tallyReader) take(line string) {
	trimmed := strings.TrimSpace(line)
	header := tallyHeader().FindStringSubmatch(trimmed)
	switch {
	case trimmed == "":
	case trimmed == processRule && t.heading == treeHeading:
		t.inHeader, t.named = !t.inHeader, false
	case t.inHeader:
		t.takeProcess(trimmed)
	case header != nil:
		t.endReport()
		t.heading, t.report.tallies, t.report.elapsed = "", parseFigure(header[1]), parseFigure(header[2])
	case heading().MatchString(trimmed):
		t.endSection()
		t.heading = trimmed
	case t.heading == treeHeading:
		if n, ok := parseNode(line); ok {
			t.add(n)
		} else {
			t.builder.Partialf("line %d is not a line of the tree, and was left out", t.line)
		}
	case t.heading == "**GCs**":
		t.takeCollects(trimmed)
	}
}

func (t *tallyReader) takeProcess(line string) {
	if t.named {
		return
	}
	match := processHeader().FindStringSubmatch(line)
	t.named = true
	if match == nil {
		match = []string{line, "", "", line}
	}
	name := strings.TrimSpace(match[3])
	entry := t.beginSection(name)
	entry.Set(model.ProcessColumn, model.TextValue(name))
	if match[1] != "" {
		entry.Set("priority", parseFigure(match[1]).in(""))
		entry.Set("suspended", flag(match[2] != ""))
	}
}

func (t *tallyReader) takeCollects(line string) {
	if match := collectsLine().FindStringSubmatch(line); match != nil {
		figures := [2]figure{parseFigure(match[2]), parseFigure(match[3])}
		if match[1] == "full" {
			t.report.full = figures
		} else {
			t.report.scavenges = figures
		}
	}
}

func parseFigure(digits string) figure {
	const bits = 44 // so that milliseconds fit as nanoseconds, and their sums do not overflow
	value, err := strconv.ParseInt(strings.ReplaceAll(digits, ",", ""), 10, bits)
	return figure{value, err == nil}
}

// node is one line of a tree. A deep tree starts again at the margin behind one more "[",
// so its level is the count of those, then of the spaces. Bars mean nothing.
type node struct {
	level [2]int
	ms    int64
	name  string
}

func parseNode(line string) (n node, ok bool) {
	rest := strings.TrimLeft(line, "[| \t\u00a0")
	prefix := line[:len(line)-len(rest)]
	n.level = [2]int{strings.Count(prefix, "["), strings.Count(prefix, " ") + strings.Count(prefix, "\u00a0") + 2*strings.Count(prefix, "\t")}
	rest = strings.TrimSpace(rest)
	match := tallyNode().FindStringSubmatch(rest)
	if match == nil {
		match = andreasNode().FindStringSubmatch(rest)
		if match == nil {
			return n, false
		}
		if parts := andreasName().FindStringSubmatch(match[2]); parts != nil {
			match[2] = methodName(parts[1], parts[2], parts[3])
		}
	}
	ms := parseFigure(match[1])
	n.ms, n.name = ms.value, match[2]
	return n, ms.known
}
