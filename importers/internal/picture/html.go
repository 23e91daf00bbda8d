package picture

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"html"
	"strings"

	"flamebook/importers/internal/shared/lazy"
	"flamebook/importers/internal/shared/member"
	"flamebook/importers/internal/shared/text"
	"flamebook/model"
)

// HTML is async-profiler's page. It gives one entry.
var HTML = member.Format{Name: "async-profiler-html", Sniff: sniffHTML, Read: readHTML}

func sniffHTML(m *member.Member) bool {
	head := m.TextHead()
	return isMarkup(m) && bytes.Contains(head, []byte("<canvas id=")) && bytes.Contains(head, []byte("const levels = Array("))
}

var (
	heading   = lazy.Regexp(`<h1>(.*)</h1>`)
	units     = lazy.Regexp(`^const units = '(\w+)'`)
	namedCall = lazy.Regexp(`^f\((\d+),(\d+),(\d+),\d+,'(.*)'[\d,]*\)$`)
	shortCall = lazy.Regexp(`^([fun])\((\d[\d,]*)\)$`)
	escape    = lazy.Regexp(`\\(.)`)
)

// page follows the calls with which a page's script lists its boxes.
type page struct {
	picture
	names        []string
	inPool, ends bool
	last         box
}

func readHTML(m *member.Member, b *model.Builder) error {
	var p page
	lines := m.Lines()
	for lines.Next() {
		if err := p.take(strings.TrimSpace(string(lines.Bytes()))); err != nil {
			return fmt.Errorf("line %d: %w", lines.Number(), err)
		}
	}
	switch {
	case lines.Err() != nil:
		return lines.Err()
	case !p.ends:
		return errors.New("the page is cut short")
	}
	return p.record(b)
}

func (p *page) take(line string) error {
	if p.inPool {
		return p.takeName(line)
	}
	if call := shortCall().FindStringSubmatch(line); call != nil {
		return p.takeCall(call[1], strings.Split(call[2], ","))
	}
	if call := namedCall().FindStringSubmatch(line); call != nil {
		p.add(box{name: escape().ReplaceAllString(call[4], "$1"), level: int(text.Int(call[1])), left: float64(text.Int(call[2])), value: text.Int(call[3])})
	} else if match := heading().FindStringSubmatch(line); match != nil {
		p.heading = html.UnescapeString(match[1])
	} else if match := units().FindStringSubmatch(line); match != nil {
		p.unit = match[1]
	}
	p.inPool = line == "const cpool = ["
	p.ends = p.ends || len(p.boxes) > 0 && strings.Contains(line, "</script>")
	return nil
}

// takeName reads one whose first character says how much it shares with the name before.
func (p *page) takeName(line string) error {
	if strings.HasPrefix(line, "]") {
		p.inPool = false
		return nil
	}
	name := escape().ReplaceAllString(strings.TrimSuffix(strings.TrimSuffix(strings.TrimPrefix(line, "'"), ","), "'"), "$1")
	if len(p.names) > 0 {
		before := p.names[len(p.names)-1]
		if name == "" || name[0] < ' ' || int(name[0]-' ') > len(before) {
			return errors.New("a name does not follow from the one before")
		}
		name = before[:name[0]-' '] + name[1:]
	}
	p.names = append(p.names, name)
	return nil
}

// takeCall reads f(key, level, left, width), u(key, width) for a first child, or n(key, width) for a next sibling.
func (p *page) takeCall(function string, arguments []string) error {
	const typeBits = 3
	var n [4]int64
	for i := range min(len(n), len(arguments)) {
		n[i] = text.Int(arguments[i])
	}
	if n[0]>>typeBits >= int64(len(p.names)) {
		return errors.New("a box has a name that the page lacks")
	}
	x, width := p.last, n[1]
	switch function {
	case "f":
		x.level, x.left, width = int(n[1]), x.left+float64(n[2]), n[3]
	case "u":
		x.level++
	case "n":
		x.left += x.width
	}
	x.name, x.value = p.names[n[0]>>typeBits], cmp.Or(width, x.value)
	p.add(x)
	return nil
}

func (p *page) add(x box) {
	x.width = float64(x.value)
	p.last, p.boxes = x, append(p.boxes, &x)
}
