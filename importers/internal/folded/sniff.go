package folded

import (
	"bytes"
	"errors"
	"slices"
	"unicode"

	"flamebook/importers/internal/shared/lazy"
	"flamebook/importers/internal/shared/member"
)

const sniffedLines = 200

var logTime = lazy.Regexp(`^\W?(\d{4}[-/]\d\d[-/]\d\d|(\w{3} [ \d]\d )?\d\d:\d\d:\d\d)[ T]|\[\d\d/\w{3}/\d{4}:`)

// goCoverage begins a file that often lies beside Go's profiles, and whose lines end in two counts.
var goCoverage = lazy.Regexp(`^mode: (set|count|atomic)\s*$`)

// austinMark begins lines that look folded, but have threads for frames and times for counts.
var austinMark = []byte("# austin: ")

// metricType is in Prometheus's metrics, which lie there too, and whose labels can look like frames.
var metricType = lazy.Regexp(`^# TYPE \S+ (counter|gauge|histogram|summary|untyped|unknown)\s*$`)

// nameHint matches the name of a file that says what it holds, as in cpu.folded.gz or out.stacks-collapsed.
var nameHint = lazy.Regexp(`(?i)[._-](folded|collapsed)(\.(txt|gz|zst|xz|bz2))*$`)

// sniff wants most lines to fit. Logs, metrics and prose can end in numbers too, so it also
// wants a sign of stacks.
func sniff(m *member.Member) bool {
	lines := m.HeadLines(sniffedLines)
	if len(lines) == 0 || m.IsJSON() || goCoverage().Match(lines[0]) || bytes.HasPrefix(lines[0], austinMark) || slices.ContainsFunc(lines, metricType().Match) {
		return false
	}
	if !m.Whole && len(lines) < sniffedLines {
		if len(lines) == 1 {
			return hasSeparator(lines[0]) && bytes.Count(lines[0], []byte(";")) > bytes.Count(lines[0], []byte("="))
		}
		lines = lines[:len(lines)-1]
	}
	hinted := nameHint().MatchString(m.Path)
	s := survey(slices.DeleteFunc(lines, isComment), hinted)
	switch {
	case s.fitting == s.notices:
		return false
	case hinted && 2*s.fitting >= s.lines:
		return true
	case s.joined > 0:
		// A few lines around the stacks are a title or a footer, and do not count against them.
		const mostCaptions, fewestJoined, rarestJoined = 8, 2, 10
		if s.joined >= fewestJoined && s.atEdges <= mostCaptions {
			s.lines -= s.atEdges
		}
		return 2*s.fitting > s.lines && (s.spaced == 0 || rarestJoined*s.joined >= s.fitting)
	}
	// Stacks of one frame look like any list of words and numbers.
	return 2*s.fitting > s.lines && s.spaced == 0 && s.named > 0 && (s.code > 0 || m.Path == "stdin")
}

// signs counts kinds of lines. All that follow fitting count only lines that fit.
type signs struct {
	lines   int
	atEdges int // do not fit, and come before or after all that do
	fitting int // end in a count

	joined  int // have several frames
	named   int
	spaced  int // have a space or punctuation, as prose does
	code    int // have a name that only a program would have
	notices int // say no more than "Error 403"
}

var (
	codeName = lazy.Regexp("^(main|_start)$|^(main|runtime)\\.|\\w(::|`|\\(\\)|\\+0x)|_\\[[kjiw]\\]$")
	notice   = lazy.Regexp(`^\s*((\p{Lu}[\pL\d/. ]*|(?i:.*(error|status|code))):?\s+)?[45]\d\d\s*$|^[^;]*: +\d+\s*$`)
)

func survey(lines [][]byte, hinted bool) (s signs) {
	s.lines = len(lines)
	first, last := len(lines), 0
	for i, text := range lines {
		l, err := parseLine(text)
		joined := hasSeparator(l.stack)
		// Lines that are indented under the first are part of some report.
		isNested := isIndented(text) && !isIndented(lines[0]) && !hinted && !bytes.Contains(text, []byte(";  "))
		hasCount := !errors.Is(err, errNoCount) || joined && pointedCount().Match(l.written)
		if !hasCount || logTime().Match(text) || isNested {
			continue
		}
		s.fitting++
		first, last = min(first, i), i
		if before, err := parseLine(l.stack); err == nil {
			l = before
		}
		s.joined += count(joined)
		s.named += count(bytes.ContainsFunc(l.stack, isWordy))
		s.spaced += count(bytes.ContainsAny(l.stack, " \t") || len(bytes.TrimRight(l.stack, ":;,=")) < len(l.stack))
		s.code += count(!joined && codeName().Match(l.stack))
		s.notices += count(!joined && notice().Match(text))
	}
	s.atEdges = first + len(lines) - 1 - last
	return s
}

func isWordy(r rune) bool { return unicode.IsLetter(r) || unicode.IsDigit(r) }

func isIndented(text []byte) bool { return text[0] == ' ' || text[0] == '\t' }

func count(yes bool) int {
	if yes {
		return 1
	}
	return 0
}
