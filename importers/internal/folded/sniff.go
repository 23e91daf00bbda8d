package folded

import (
	"bytes"
	"errors"
	"path"
	"regexp"

	"flamebook/importers/internal/shared/member"
)

const sniffedLines = 200

var logTime = regexp.MustCompile(`^\W?(\d{4}[-/]\d\d[-/]\d\d|\d\d:\d\d:\d\d)[ T]`)

// sniff wants most lines to fit. Logs and prose can end in numbers too, so it also wants
// a sign of stacks: frames joined by ";", or names without spaces.
func sniff(m *member.Member) bool {
	lines := m.HeadLines(sniffedLines)
	if len(lines) == 0 || m.IsJSON() {
		return false
	}
	if !m.Whole && len(lines) < sniffedLines {
		if len(lines) == 1 {
			return hasSeparator(lines[0]) && bytes.Count(lines[0], []byte(";")) > bytes.Count(lines[0], []byte("="))
		}
		lines = lines[:len(lines)-1]
	}
	var seen, fitting, named, joined, spaced int
	for _, text := range lines {
		if isComment(text) {
			continue
		}
		seen++
		l, err := parseLine(text)
		if errors.Is(err, errNoCount) || logTime.Match(text) {
			continue
		}
		fitting++
		if first, err := parseLine(l.stack); err == nil {
			l = first
		}
		named += count(len(l.stack) > 0)
		joined += count(hasSeparator(l.stack))
		spaced += count(bytes.ContainsAny(l.stack, " \t") || bytes.HasSuffix(l.stack, []byte(":")))
	}
	hinted := path.Ext(m.Path) == ".folded" || path.Ext(m.Path) == ".collapsed"
	if hinted {
		return fitting > 0 && 2*fitting >= seen
	}
	return 2*fitting > seen && (joined > 0 || named > 0 && spaced == 0)
}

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
