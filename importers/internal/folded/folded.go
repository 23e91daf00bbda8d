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

func isComment(text []byte) bool {
	text = bytes.TrimSpace(text)
	if len(text) == 0 || text[0] != '#' {
		return len(text) == 0
	}
	// A private method of JavaScript begins with # too.
	l, err := parseLine(text)
	return err != nil || text[1] == ' ' || text[1] == '#' || !hasSeparator(l.stack)
}

// reader sorts the lines of a file into stacks, captions and damage.
type reader struct {
	builder  *model.Builder
	counts   tally
	grouping grouping
	captions captions

	good int
	sum  model.Amount // of the good lines' last counts

	skipped, leftOut, doubtful remark
}

// remark counts the lines that one message is about, and keeps the first.
type remark struct {
	lines, first int
	text         string
}

func (r *remark) note(number int, text []byte) {
	r.lines++
	if r.lines == 1 || number < r.first {
		r.first, r.text = number, fmt.Sprintf("%.60s", bytes.TrimSpace(text))
	}
}

func (r remark) String() string {
	if r.lines > 1 {
		return fmt.Sprintf("line %d (%q) and %d more", r.first, r.text, r.lines-1)
	}
	return fmt.Sprintf("line %d (%q)", r.first, r.text)
}

func read(m *member.Member, b *model.Builder) error {
	r := reader{builder: b, counts: tally{builder: b, paired: true, pairAt: map[pairKey]int{}}, captions: captions{roots: map[string]bool{}}}
	lines := m.Lines()
	for lines.Next() && b.Err() == nil {
		if err := r.readLine(lines.Number(), lines.Bytes(), lines.Ended()); err != nil {
			return err
		}
	}
	for i, held := range r.captions.held {
		if err := r.settle(held, r.captions.isAtEdge(i), i == len(r.captions.held)-1); err != nil {
			return err
		}
	}
	if err := m.Salvage(b, lines.Err(), r.good > 0); err != nil {
		return err
	}
	if err := r.grouping.judge(b, r.counts.paired); err != nil {
		return err
	}
	if r.counts.hasThreeCounts() {
		return errors.New("every line ends in three or more counts, and nothing says what they are: keep one, or two for before and after")
	}
	r.report()
	r.counts.record()
	return nil
}

func (r *reader) readLine(number int, text []byte, ended bool) error {
	switch {
	case isComment(text):
		return nil
	case isPrompt(text):
		r.leftOut.note(number, text)
		return nil
	case !ended && r.counts.lacksSecond(text) && !r.captions.holdsOneCount():
		r.skipped.note(number, text)
		return nil
	case hasSeparator(text):
		r.captions.noteStack(text)
		return r.add(number, text)
	}
	dropped, full := r.captions.hold(number, text)
	if !full {
		return nil
	}
	return r.settle(dropped, false, false)
}

func (r *reader) add(number int, text []byte) error {
	l, err := parseLine(text)
	r.grouping.note(number, text, l)
	if errors.Is(err, errNoCount) {
		r.skipped.note(number, text)
		return nil
	}
	if err == nil {
		r.good++
		r.sum, _ = r.sum.Plus(l.count) // the tally reports an overflow
		err = r.counts.add(l)
	}
	if err != nil {
		return fmt.Errorf("line %d: %w", number, err)
	}
	return nil
}

// settle adds a held line, unless it is a caption.
func (r *reader) settle(held heldLine, atEdge, isLast bool) error {
	const fewestSummed = 3
	found := isData
	l, err := parseLine(held.text)
	switch {
	case err == nil:
		if first, err := parseLine(l.stack); err == nil && len(first.stack) > 0 {
			l.stack = first.stack
		}
		found = r.captions.judge(l, atEdge, isLast && atEdge && r.good >= fewestSummed && l.count.Compare(r.sum) == 0)
	case errors.Is(err, errNoCount) && atEdge && !r.captions.mayBeStack(held):
		found = isCaption
	}
	switch found {
	case isCaption:
		r.leftOut.note(held.number, held.text)
		return nil
	case isDoubtful:
		r.doubtful.note(held.number, held.text)
	}
	return r.add(held.number, held.text)
}

// report says what became of the lines that are not plainly stacks.
func (r *reader) report() {
	switch {
	case r.skipped.lines == 1:
		r.builder.Partialf("1 line was skipped: line %d: %v", r.skipped.first, errNoCount)
	case r.skipped.lines > 1:
		r.builder.Partialf("%d lines were skipped, the first at line %d: %v", r.skipped.lines, r.skipped.first, errNoCount)
	}
	if r.leftOut.lines > 0 {
		r.builder.Warnf("%v: left out as a title, prompt or footer", r.leftOut)
	}
	if r.doubtful.lines > 0 {
		r.builder.Warnf("%v: counted as a stack; if it is a title or footer, put \"# \" before it", r.doubtful)
	}
}
