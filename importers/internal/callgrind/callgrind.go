// Package callgrind reads the call graphs of Valgrind's callgrind and cachegrind, Xdebug, ruby-prof and others.
package callgrind

import (
	"bytes"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"flamebook/importers/internal/shared/lazy"
	"flamebook/importers/internal/shared/member"
	"flamebook/model"
)

// Format gives one entry for each part of the file.
var Format = member.Format{Name: "callgrind", Sniff: sniff, Read: read}

var (
	headerLine = lazy.Regexp(`^(#|====|[a-z]+:)`)
	bodyLine   = lazy.Regexp(`^(fl|fn|ob)=`)
)

func sniff(m *member.Member) bool {
	const longestHeader = 100
	hasEvents := false
	for _, line := range m.HeadLines(longestHeader) {
		if !headerLine().Match(line) {
			return hasEvents && bodyLine().Match(line)
		}
		hasEvents = hasEvents || bytes.HasPrefix(line, []byte("events:"))
	}
	return hasEvents
}

// names is the short forms of one sort of name.
type names map[string]string

// resolve reads "(7) name", "(7)" or "name".
func (n names) resolve(spec []byte) (string, error) {
	spec = bytes.TrimSpace(spec)
	end := bytes.IndexByte(spec, ')')
	if end < 2 || spec[0] != '(' || len(bytes.Trim(spec[1:end], "0123456789")) > 0 {
		return string(spec), nil
	}
	if name := bytes.TrimSpace(spec[end+1:]); len(name) > 0 {
		n[string(spec[1:end])] = string(name)
	}
	name, known := n[string(spec[1:end])]
	if !known {
		return "", fmt.Errorf("%s stands for no name", spec)
	}
	return name, nil
}

type parser struct {
	parts                     []*part
	files, objects, functions names
	// here is the function that costs belong to, and callee that of the next call.
	here, callee function
	current      int
	// next says what the coming line of numbers is.
	next  lineKind
	calls int64
	costs []int64
}

type lineKind int

const (
	ownCost lineKind = iota
	callCost
)

func read(m *member.Member, b *model.Builder) error {
	p := parser{parts: []*part{newPart(header{positions: 1})}, files: names{}, objects: names{}, functions: names{}, current: none}
	lines := m.Lines()
	var err error
	for err == nil && lines.Next() {
		err = p.take(bytes.TrimSpace(lines.Bytes()))
		if err != nil {
			err = fmt.Errorf("line %d: %w", lines.Number(), err)
		}
	}
	parts := slices.DeleteFunc(p.parts, func(part *part) bool { return len(part.functions) == 0 })
	if err := m.Salvage(b, errors.Join(err, lines.Err()), len(parts) > 0); err != nil {
		return err
	}
	for i, part := range parts {
		part.record(b, i+1, len(parts) > 1)
	}
	return nil
}

func (p *parser) part() *part { return p.parts[len(p.parts)-1] }

func (p *parser) take(line []byte) error {
	if len(line) == 0 || line[0] == '#' || line[0] == '=' {
		return nil
	}
	if c := line[0]; '0' <= c && c <= '9' || c == '+' || c == '-' || c == '*' {
		return p.takeCosts(line)
	}
	at := bytes.IndexAny(line, "=:")
	switch {
	case at < 0:
		return fmt.Errorf("%.40q is no line of the format", line)
	case line[at] == ':':
		return p.takeHeader(string(line[:at]), string(bytes.TrimSpace(line[at+1:])))
	}
	return p.takeSpec(line[:at], line[at+1:])
}

func (p *parser) takeSpec(key, spec []byte) (err error) {
	switch string(key) {
	case "ob":
		p.here.object, err = p.objects.resolve(spec)
	case "fl":
		p.here.file, err = p.files.resolve(spec)
	case "fn":
		p.here.name, err = p.functions.resolve(spec)
		p.current, p.callee = p.part().number(p.here), p.here
	case "cob":
		p.callee.object, err = p.objects.resolve(spec)
	case "cfl", "cfi":
		p.callee.file, err = p.files.resolve(spec)
	case "cfn":
		p.callee.name, err = p.functions.resolve(spec)
	case "fi", "fe", "jfi": // these can define a short form, and do not change the function
		_, err = p.files.resolve(spec)
	case "jfn":
		_, err = p.functions.resolve(spec)
	case "calls":
		count, _, _ := bytes.Cut(bytes.TrimSpace(spec), []byte(" "))
		p.next = callCost
		p.calls, err = parseCost(count)
	}
	return err
}

func (p *parser) takeCosts(line []byte) error {
	part, position := p.part(), 0
	if p.current == none {
		return errors.New("costs come before any function")
	}
	p.costs = p.costs[:0]
	for field := range bytes.FieldsSeq(line) {
		position++
		if position <= part.positions {
			continue
		}
		cost, err := parseCost(field)
		if err != nil {
			return err
		}
		p.costs = append(p.costs, cost)
	}
	if len(p.costs) > len(part.events) {
		return fmt.Errorf("it has %d costs for %d events", len(p.costs), len(part.events))
	}
	if p.next == ownCost {
		return part.addOwn(p.current, p.costs)
	}
	callee := part.number(p.callee)
	p.next, p.callee.file, p.callee.object = ownCost, p.here.file, p.here.object
	return part.addCall(p.current, callee, p.calls, p.costs)
}

func parseCost(field []byte) (int64, error) {
	if string(field) == "." { // cachegrind's zero
		return 0, nil
	}
	base := 10
	if bytes.HasPrefix(field, []byte("0x")) {
		base = 0
	}
	cost, err := strconv.ParseInt(string(field), base, 64)
	if err != nil {
		return 0, fmt.Errorf("%.30q is no cost", field)
	}
	return cost, nil
}

func (p *parser) takeHeader(key, value string) error {
	part := p.part()
	if key == "totals" || key == "summary" {
		part.ended = len(part.functions) > 0
		if key == "totals" {
			part.totals = strings.Fields(value)
		}
		return nil
	}
	if len(part.functions) > 0 {
		part, p.current = newPart(part.header), none
		p.parts = append(p.parts, part)
	}
	switch key {
	case "creator":
		part.creator = strings.ToLower(value)
	case "cmd":
		part.command = value
	case "pid":
		part.pid = value
	case "thread":
		part.thread = value
	case "part":
		part.name = value
	case "positions":
		part.positions = len(strings.Fields(value))
	case "events":
		part.events = strings.Fields(value)
	}
	if len(part.events) > mostEvents {
		return fmt.Errorf("it has more than %d events", mostEvents)
	}
	return nil
}
