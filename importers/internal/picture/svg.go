package picture

import (
	"bytes"
	"cmp"
	"encoding/xml"
	"errors"
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"

	"flamebook/importers/internal/shared/lazy"
	"flamebook/importers/internal/shared/member"
	"flamebook/importers/internal/shared/text"
	"flamebook/model"
)

// SVG is the picture of flamegraph.pl or inferno. It gives one entry.
var SVG = member.Format{Name: "flamegraph-svg", Sniff: sniffSVG, Read: readSVG}

const figuresPattern = ` \((\d[\d,]*) ([^,()<]*), [\d.]+%(; [^()<]*)?\)`

var (
	boxTitle = lazy.Regexp(`(?s)^(.*)` + figuresPattern + `$`)
	anyTitle = lazy.Regexp(figuresPattern + `\s*</title>`)
)

func sniffSVG(m *member.Member) bool {
	head := m.TextHead()
	return isMarkup(m) && bytes.Contains(head, []byte("<svg")) && (bytes.Contains(head, []byte("Flame graph stack visualization")) || anyTitle().Match(head))
}

// A drawn box has its height on the page, before its level is known.
type drawn struct {
	*box
	y float64
}

func readSVG(m *member.Member, b *model.Builder) error {
	decoder := xml.NewDecoder(m.Text())
	decoder.Strict = false
	decoder.CharsetReader = func(_ string, decoded io.Reader) (io.Reader, error) { return decoded, nil }
	var p picture
	var boxes []drawn
	var title string
	var into *string
	for {
		token, err := decoder.Token()
		if errors.Is(err, io.EOF) {
			break
		}
		if fault := new(xml.SyntaxError); errors.As(err, &fault) {
			return fmt.Errorf("the picture is cut short or damaged at line %d", fault.Line)
		}
		if err != nil {
			return err
		}
		switch token := token.(type) {
		case xml.CharData:
			if into != nil {
				*into += string(token)
			}
		case xml.EndElement:
			into = nil
		case xml.StartElement:
			if token.Name.Local == "title" {
				title, into = "", &title
			} else if token.Name.Local == "text" && attribute(token, "id", false) == "title" {
				into = &p.heading
			} else if match := boxTitle().FindStringSubmatch(strings.TrimSpace(title)); token.Name.Local == "rect" && match != nil {
				boxes, title, p.unit = append(boxes, newDrawn(token, match[1], match[2])), "", match[3]
				if match[4] != "" {
					b.Warnf("a differential picture: its widths were read, and not its changes")
				}
			}
		}
	}
	p.setLevels(boxes)
	return p.record(b)
}

// attribute returns one of SVG's, or one in another namespace, as inferno's exact positions are.
func attribute(element xml.StartElement, name string, isForeign bool) string {
	for _, a := range element.Attr {
		if a.Name.Local == name && (a.Name.Space != "") == isForeign {
			return a.Value
		}
	}
	return ""
}

func newDrawn(rect xml.StartElement, name, value string) drawn {
	number := func(exact, plain string) float64 {
		n, _ := strconv.ParseFloat(strings.TrimSuffix(cmp.Or(attribute(rect, exact, true), attribute(rect, plain, false)), "%"), 64) // SVG's default is 0
		return n
	}
	return drawn{&box{name: name, left: number("x", "x"), width: number("w", "width"), value: text.Int(strings.ReplaceAll(value, ",", ""))}, number("y", "y")}
}

// setLevels counts from the bottom, unless the whole is at the top.
func (p *picture) setLevels(boxes []drawn) {
	if len(boxes) == 0 {
		return
	}
	slices.SortStableFunc(boxes, func(a, b drawn) int { return cmp.Compare(b.y, a.y) })
	if bottom, top := boxes[0], boxes[len(boxes)-1]; top.value > bottom.value || top.value == bottom.value && top.name == "all" && bottom.name != "all" {
		slices.Reverse(boxes)
	}
	for i, d := range boxes {
		if i > 0 {
			d.level = boxes[i-1].level
			if d.y != boxes[i-1].y {
				d.level++
			}
		}
		p.boxes = append(p.boxes, d.box)
	}
}
