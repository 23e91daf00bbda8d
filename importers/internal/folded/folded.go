// Package folded reads folded stacks: on each line, frames joined by ";" and a count.
package folded

import (
	"bytes"
	"errors"
	"fmt"

	"flamebook/importers/internal/shared/member"
	"flamebook/model"
)

// Format has no header to be told by, so it must be tried last.
var Format = member.Format{Name: "folded", Sniff: sniff, Read: read}

// line is a stack and its count. If the stack itself ends in a number, the line may
// instead be a shorter stack with two counts; only the whole file can tell.
type line struct {
	stack   []byte
	count   model.Amount
	rounded bool
}

var errNoCount = errors.New("count is not a number")

func parseLine(text []byte) (line, error) {
	text = bytes.TrimSpace(text)
	at := bytes.LastIndexAny(text, " \t")
	count, rounded, err := model.ParseAmount(string(text[at+1:]))
	if errors.Is(err, model.ErrNotANumber) {
		err = errNoCount
	}
	return line{bytes.TrimSpace(text[:at+1]), count, rounded}, err
}

func isComment(text []byte) bool {
	text = bytes.TrimSpace(text)
	if len(text) == 0 || text[0] != '#' {
		return len(text) == 0
	}
	// A private method of JavaScript begins with # too.
	l, err := parseLine(text)
	return err != nil || text[1] == ' ' || text[1] == '#' || !hasSeparator(l.stack)
}

func read(m *member.Member, b *model.Builder) error {
	counts := tally{builder: b, paired: true, pairAt: map[pairKey]int{}}
	lines := m.Lines()
	var firstBad error
	bad, good := 0, 0
	for lines.Next() && b.Err() == nil {
		if isComment(lines.Bytes()) {
			continue
		}
		l, err := parseLine(lines.Bytes())
		if err == nil && !lines.Ended() && counts.lacksSecond(l) {
			err = errNoCount
		}
		if err == nil {
			good, err = good+1, counts.add(l)
		}
		if errors.Is(err, errNoCount) {
			bad++
			if bad == 1 {
				firstBad = fmt.Errorf("line %d: %w", lines.Number(), err)
			}
		} else if err != nil {
			return fmt.Errorf("line %d: %w", lines.Number(), err)
		}
	}
	if err := m.Salvage(b, lines.Err(), good > 0); err != nil {
		return err
	}
	switch {
	case bad == 1:
		b.Partialf("1 line was skipped: %v", firstBad)
	case bad > 1:
		b.Partialf("%d lines were skipped, the first at %v", bad, firstBad)
	}
	counts.record()
	return nil
}
