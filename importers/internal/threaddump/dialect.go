package threaddump

import (
	"bytes"
	"regexp"
	"slices"
	"strings"

	"flamebook/importers/internal/shared/member"
	"flamebook/importers/internal/shared/text"
	"flamebook/model"
)

// The dumps that are text. Each gives a row for every thread of every dump.
var (
	Go           = goDialect.format()
	Java         = javaDialect.format()
	PySpy        = pySpyDialect.format()
	Faulthandler = faulthandlerDialect.format()
	GDB          = gdbDialect.format()
	EUStack      = euStackDialect.format()
)

var (
	dialects    = []*dialect{&goDialect, &javaDialect, &pySpyDialect, &faulthandlerDialect, &gdbDialect, &euStackDialect}
	textFormats = []*member.Format{&Go, &Java, &PySpy, &Faulthandler, &GDB, &EUStack}
)

// A dialect is one tool's way of writing a dump.
type dialect struct {
	name    string
	measure model.Measure
	// clues are words of which each opening line has one. They spare most lines of a log the pattern.
	clues []string
	// opening matches the lines that begin a thread or a dump, from where a log's own prefix ends.
	opening func() *regexp.Regexp
	// frame matches a line of a stack.
	frame     func() *regexp.Regexp
	newParser func(*file) parser
}

// A parser takes a dialect's lines, without a log's prefix and the space around them.
type parser interface {
	take(line string)
	// finish ends the thread that is being read.
	finish()
	// end returns errCutShort if the text has stopped where no dump does.
	end() error
}

func (d *dialect) format() member.Format {
	return member.Format{Name: d.name, Read: d.read, Sniff: func(m *member.Member) bool {
		head := m.TextHead()
		return d.hasClue(head) && dialectOf(text.NewSizedLines(bytes.NewReader(head), len(head), m.Limits), mentionedIn(head)) == d
	}}
}

func mentionedIn(head []byte) []*dialect {
	return slices.DeleteFunc(slices.Clone(dialects), func(d *dialect) bool { return !d.hasClue(head) })
}

func (d *dialect) hasClue(line []byte) bool {
	return slices.ContainsFunc(d.clues, func(clue string) bool { return bytes.Contains(line, []byte(clue)) })
}

// Search looks through all of a long text, and returns the format of its first dump, or nil.
func Search(m *member.Member) *member.Format {
	if m.Whole || len(m.HeadLines(2)) < 2 {
		return nil
	}
	again, err := m.Reopen()
	if err != nil {
		return nil
	}
	defer again.Close()
	whole := member.Member{Options: m.Options, Head: m.Head, Reader: member.Cancellable(m.Context, again)}
	if at := slices.Index(dialects, dialectOf(whole.Lines(), dialects)); at >= 0 {
		return textFormats[at]
	}
	return nil
}

// dialectOf returns the first of the candidates that has an opening line with a frame soon after it.
func dialectOf(lines *text.Lines, candidates []*dialect) *dialect {
	const soon, longest = 8, 16 << 10
	logs, openedAt := make([]log, len(candidates)), make([]int, len(candidates))
	for len(candidates) > 0 && lines.Next() {
		for i, d := range candidates {
			isOpen := openedAt[i] > 0 && lines.Number() <= openedAt[i]+soon
			if len(lines.Bytes()) > longest || !isOpen && !d.hasClue(lines.Bytes()) {
				continue
			}
			line, opens := logs[i].unwrap(d, lines.Bytes())
			switch {
			case opens:
				openedAt[i] = lines.Number()
			case isOpen && d.frame().MatchString(strings.TrimSpace(line)):
				return d
			}
		}
	}
	return nil
}

func (d *dialect) read(m *member.Member, b *model.Builder) error {
	f, lines := newFile(m), m.Lines()
	p := d.newParser(f)
	var from log
	for lines.Next() {
		line, opens := from.unwrap(d, lines.Bytes())
		line = strings.TrimSpace(line)
		if at, found := timeIn(line); found {
			p.finish()
			f.now = at
		}
		p.take(line)
		if opens && f.now.IsZero() {
			f.now = from.time
		}
	}
	fault := p.end()
	if lines.Err() != nil {
		fault = lines.Err()
	}
	return f.record(m, b, d.measure, fault)
}
