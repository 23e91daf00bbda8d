package folded

import (
	"bytes"
	"errors"
	"path"
	"regexp"
	"unicode"

	"flamebook/importers/internal/shared/member"
)

const sniffedLines = 200

var logTime = regexp.MustCompile(`^\W?(\d{4}[-/]\d\d[-/]\d\d|(\w{3} [ \d]\d )?\d\d:\d\d:\d\d)[ T]|\[\d\d/\w{3}/\d{4}:`)

// goCoverage begins a file that often lies beside Go's profiles, and whose lines end in two counts.
var goCoverage = regexp.MustCompile(`^mode: (set|count|atomic)\s*$`)

// sniff wants most lines to fit. Logs and prose can end in numbers too, so it also wants
// a sign of stacks: frames joined by ";", or names without spaces.
func sniff(m *member.Member) bool {
	lines := m.HeadLines(sniffedLines)
	if len(lines) == 0 || m.IsJSON() || goCoverage.Match(lines[0]) {
		return false
	}
	if !m.Whole && len(lines) < sniffedLines {
		if len(lines) == 1 {
			return hasSeparator(lines[0]) && bytes.Count(lines[0], []byte(";")) > bytes.Count(lines[0], []byte("="))
		}
		lines = lines[:len(lines)-1]
	}
	hinted := path.Ext(m.Path) == ".folded" || path.Ext(m.Path) == ".collapsed"
	var seen, fitting, named, joined, spaced int
	for _, text := range lines {
		if isComment(text) {
			continue
		}
		seen++
		l, err := parseLine(text)
		// Lines that are indented under the first are part of some report.
		if errors.Is(err, errNoCount) || logTime.Match(text) || isIndented(text) && !isIndented(lines[0]) && !hinted {
			continue
		}
		fitting++
		if first, err := parseLine(l.stack); err == nil {
			l = first
		}
		named += count(bytes.ContainsFunc(l.stack, isWordy))
		joined += count(hasSeparator(l.stack))
		spaced += count(bytes.ContainsAny(l.stack, " \t") || len(bytes.TrimRight(l.stack, ":;,=")) < len(l.stack))
	}
	if hinted {
		return fitting > 0 && 2*fitting >= seen
	}
	return 2*fitting > seen && (joined > 0 || named > 0 && spaced == 0)
}

func isWordy(r rune) bool { return unicode.IsLetter(r) || unicode.IsDigit(r) }

func isIndented(text []byte) bool { return text[0] == ' ' || text[0] == '\t' }

// hasSeparator looks for a ";" that is not punctuation.
func hasSeparator(stack []byte) bool {
	return bytes.Count(stack, []byte(";")) > bytes.Count(stack, []byte("; "))+count(bytes.HasSuffix(stack, []byte(";")))
}

func count(yes bool) int {
	if yes {
		return 1
	}
	return 0
}
