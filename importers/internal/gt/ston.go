package gt

import (
	"cmp"
	"errors"
	"io"
	"slices"
	"strconv"

	"flamebook/importers/internal/shared/lazy"
	"flamebook/importers/internal/shared/limit"
)

// stonDocument holds parsed STON in flat tables. Tags are not kept, since classes get renamed.
type stonDocument struct {
	root    stonValue
	objects []stonObject // in the order of their numbers
	slots   []stonSlot
	texts   []string
	textIDs map[string]int64
}

type stonKind uint8

const (
	stonNil stonKind = iota
	stonInteger
	stonText      // a string or a symbol, by its place in texts
	stonReference // a list or a map, by its number
	stonOther     // a boolean, any other number, or an association within another
)

type stonValue struct {
	kind stonKind
	n    int64
}

// stonSlot is an element of a list or map. Only an association has a key.
type stonSlot struct{ key, value stonValue }

type stonObject struct {
	number     int64
	start, end int // in slots
}

// stonLevel is an object that is still open, or the document itself.
type stonLevel struct {
	object int
	closer byte
	start  int // in pending
	// slot is the element being read, of which so many terms have come between colons.
	slot  stonSlot
	terms int
}

type stonParser struct {
	stonScanner
	stonDocument
	skipped  []string
	levels   []stonLevel
	pending  []stonSlot
	numbered int64
	held     int64
}

// parseSTON reads one value. An object under one of the skipped keys is numbered, but not kept.
func parseSTON(r io.Reader, limits limit.Limits, skipped ...string) (*stonDocument, error) {
	p := &stonParser{skipped: skipped, levels: []stonLevel{{}}}
	p.input, p.limits, p.buffer, p.textIDs = r, limits, make([]byte, 64<<10), map[string]int64{}
	for done := false; !done && p.err == nil; {
		if value, whole := p.term(); whole {
			done = p.place(value)
		}
	}
	p.peek()
	if p.more() {
		p.failf("more text follows the object")
	}
	return &p.stonDocument, p.err
}

var otherNumber = lazy.Regexp(`^-?\d+(/\d+(s\d+)?|(\.\d+)?([eE][-+]?\d+)?)$`)

// term reads a value, or only the opening of one that has elements.
func (p *stonParser) term() (value stonValue, whole bool) {
	switch c := p.peek(); {
	case !p.needMore():
	case c == '[', c == '{':
		return p.open()
	case c == '\'', c == '"':
		return p.intern(p.quoted()), true
	case c == '#':
		p.take()
		if p.needMore() && p.unread[0] == '\'' {
			return p.intern(p.quoted()), true
		} else if name := p.run(&inWord); len(name) > 0 {
			return p.intern(name), true
		}
		p.failf("expected a symbol")
	case c == '@':
		p.take()
		number, err := strconv.ParseInt(string(p.run(&inNumber)), 10, 64)
		if err != nil || number < 1 || number > p.numbered {
			p.failf("a reference to an object that does not come before it")
		}
		return stonValue{stonReference, number}, true
	case c == '-', c >= '0' && c <= '9':
		digits := p.run(&inNumber)
		if n, err := strconv.ParseInt(string(digits), 10, 64); err == nil {
			return stonValue{stonInteger, n}, true
		} else if !otherNumber().Match(digits) {
			p.failf("expected a number")
		}
		return stonValue{kind: stonOther}, true
	case c >= 'A' && c <= 'Z':
		p.run(&inWord)
		if p.peek() == '[' || p.peek() == '{' {
			return p.open()
		}
		p.needMore()
		p.failf("expected a list or a map after a class name")
	default:
		return p.constant(), true
	}
	return stonValue{}, false
}

func (p *stonParser) constant() stonValue {
	switch string(p.run(&inWord)) {
	case "true", "false":
		return stonValue{kind: stonOther}
	case "nil", "null":
	default:
		p.failf("expected a value")
	}
	return stonValue{}
}

func (p *stonParser) open() (value stonValue, whole bool) {
	const deepest = 10_000
	value = stonValue{stonReference, p.numbered + 1}
	if level := p.levels[len(p.levels)-1]; level.terms == 1 && slices.Contains(p.skipped, p.text(level.slot.value)) {
		p.numbered += p.skipNested()
		return value, true
	}
	closer := p.take() + (']' - '[') // braces are as far apart
	p.numbered, p.objects = value.n, append(p.objects, stonObject{number: value.n})
	p.hold(0)
	if p.peek() == closer {
		p.take()
		return value, true
	}
	p.levels = append(p.levels, stonLevel{object: len(p.objects) - 1, closer: closer, start: len(p.pending)})
	if len(p.levels) > deepest {
		p.err = cmp.Or(p.err, errors.New("the STON is nested deeper than the fixed limit of 10,000 levels"))
	}
	return value, false
}

// place puts a value into the open object, and closes what ends with it. It reports
// whether that is the whole document.
func (p *stonParser) place(value stonValue) (done bool) {
	for p.err == nil {
		level := &p.levels[len(p.levels)-1]
		level.terms++
		switch level.terms {
		case 1:
			level.slot = stonSlot{value: value}
		case 2:
			level.slot = stonSlot{level.slot.value, value}
		default:
			level.slot.value = stonValue{kind: stonOther}
		}
		if p.peek() == ':' {
			p.take()
			return false
		}
		if len(p.levels) == 1 {
			p.root = level.slot.value
			return true
		}
		next := p.take()
		if level.closer == '}' && level.terms == 1 {
			p.failf("expected a colon")
		}
		p.pending, level.terms = append(p.pending, level.slot), 0
		p.hold(0)
		if next == ',' {
			return false
		} else if next != level.closer {
			p.failf("expected a comma or %c", level.closer)
		}
		object := &p.objects[level.object]
		object.start, p.slots = len(p.slots), append(p.slots, p.pending[level.start:]...)
		object.end, p.pending, p.levels = len(p.slots), p.pending[:level.start], p.levels[:len(p.levels)-1]
		value = stonValue{stonReference, object.number}
	}
	return false
}

// hold counts one more slot, object or text against the limit.
func (p *stonParser) hold(length int) {
	const overhead = 64
	p.held += overhead + int64(length)
	if p.held > p.limits.Buffer {
		p.err = cmp.Or(p.err, p.limits.TooLarge("what is kept of the STON"))
	}
}

func (p *stonParser) intern(text []byte) stonValue {
	id, known := p.textIDs[string(text)]
	if !known {
		id, p.texts = int64(len(p.texts)), append(p.texts, string(text))
		p.textIDs[p.texts[id]] = id
		p.hold(len(text))
	}
	return stonValue{stonText, id}
}

// text returns a string or symbol, and "" for anything else.
func (d *stonDocument) text(v stonValue) string {
	if v.kind != stonText {
		return ""
	}
	return d.texts[v.n]
}

// elements returns what a list or map holds, and false for anything else or one that was skipped.
func (d *stonDocument) elements(v stonValue) ([]stonSlot, bool) {
	at, found := slices.BinarySearchFunc(d.objects, v.n, func(o stonObject, number int64) int { return cmp.Compare(o.number, number) })
	if !found || v.kind != stonReference {
		return nil, false
	}
	return d.slots[d.objects[at].start:d.objects[at].end], true
}

// at follows keys from a value, and returns nil where one is missing.
func (d *stonDocument) at(v stonValue, keys ...string) stonValue {
	for _, key := range keys {
		slots, _ := d.elements(v)
		at := slices.IndexFunc(slots, func(s stonSlot) bool { return d.text(s.key) == key })
		if at < 0 {
			return stonValue{}
		}
		v = slots[at].value
	}
	return v
}

// wrapped returns the text in an object such as DateAndTime['...'], or a bare text.
func (d *stonDocument) wrapped(v stonValue) string {
	if slots, _ := d.elements(v); len(slots) == 1 {
		v = slots[0].value
	}
	return d.text(v)
}

func (v stonValue) figure() figure {
	if v.kind != stonInteger {
		return figure{}
	}
	return known(v.n)
}
