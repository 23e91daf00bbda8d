package instruments

import (
	"encoding/xml"
	"errors"
	"fmt"
	"io"
	"strings"

	"flamebook/importers/internal/shared/lazy"
	"flamebook/importers/internal/shared/limit"
	"flamebook/importers/internal/shared/member"
	"flamebook/importers/internal/shared/symbols"
	"flamebook/model"
)

var xmlRoot = lazy.Regexp(`^(?s:\s|<\?.*?\?>|<!--.*?-->)*<trace-(query-result|toc)[\s>/]`)

func sniffXML(m *member.Member) bool {
	head := m.TextHead()
	return xmlRoot().Match(head[:min(len(head), 4096)])
}

const exportAdvice = `export its samples with: xcrun xctrace export --input X.trace --output X.xml ` +
	`--xpath '/trace-toc/run[@number="1"]/data/table[@schema="time-profile"]'`

// document turns each element into a value as it closes, so no tree is kept.
type document struct {
	builder *model.Builder
	namer   *symbols.Namer
	limits  limit.Limits
	open    []element
	values  map[string]*value // by id, for the elements that refer to them later
	rows    recording

	hasAddressesOnly bool
}

type element struct {
	xml.StartElement
	text     []byte
	children []*value
}

func (e *element) attribute(name string) string {
	for _, a := range e.Attr {
		if a.Name.Local == name {
			return a.Value
		}
	}
	return ""
}

// child returns the first child of a kind, or an empty value.
func (e *element) child(kind string) *value {
	for _, child := range e.children {
		if child.kind == kind {
			return child
		}
	}
	return &value{}
}

func readXML(m *member.Member, b *model.Builder) error {
	d := document{builder: b, namer: m.Namer(b), limits: m.Limits, values: map[string]*value{}, rows: newRecording(b)}
	decoder := xml.NewDecoder(m.Text())
	// The text is UTF-8 by now, whatever it says of itself.
	decoder.CharsetReader = func(_ string, r io.Reader) (io.Reader, error) { return r, nil }
	if err := m.Salvage(b, d.read(decoder), len(d.rows.threads) > 0); err != nil {
		return err
	}
	if len(d.rows.threads) == 0 {
		return errors.New("the export has no table with samples and stacks; " + exportAdvice)
	}
	if d.hasAddressesOnly {
		b.Warnf("this version of xctrace names only the innermost frame of a stack; export again with a newer Xcode")
	}
	d.rows.record()
	return nil
}

func (d *document) read(decoder *xml.Decoder) error {
	for d.builder.Err() == nil {
		token, err := decoder.Token()
		var syntax *xml.SyntaxError
		switch {
		case errors.Is(err, io.EOF):
			return nil
		case errors.As(err, &syntax) && strings.HasPrefix(syntax.Msg, "unexpected EOF"):
			return fmt.Errorf("the XML is cut short after %d bytes", decoder.InputOffset())
		case err != nil:
			return err
		}
		if err := d.take(token); err != nil {
			line, _ := decoder.InputPos()
			return fmt.Errorf("line %d: %w", line, err)
		}
	}
	return nil
}

// deepest is far more levels than an export has.
const deepest = 100

func (d *document) take(token xml.Token) error {
	switch token := token.(type) {
	case xml.StartElement:
		if len(d.open) == deepest {
			return fmt.Errorf("elements are nested deeper than %d levels", deepest)
		}
		d.open = append(d.open, element{StartElement: token})
		switch token.Name.Local {
		case "trace-toc":
			return errors.New("this is only a recording's table of contents; " + exportAdvice)
		case "node":
			d.rows.beginTable(d.open[len(d.open)-1].attribute("xpath"))
		}
	case xml.CharData:
		// The root and its nodes hold only the white space between rows.
		if len(d.open) > 2 {
			top := &d.open[len(d.open)-1]
			top.text = append(top.text, token...)
		}
	case xml.EndElement:
		last := len(d.open) - 1
		closed := &d.open[last]
		d.open = d.open[:last]
		return d.close(closed)
	}
	return nil
}

func (d *document) close(e *element) error {
	switch e.Name.Local {
	case "schema":
		d.rows.setColumns(e.children)
		return nil
	case "row":
		return d.rows.add(e.children)
	}
	v, err := d.valueOf(e)
	if err != nil || len(d.open) < 2 {
		return err
	}
	parent := &d.open[len(d.open)-1]
	// No other list is as long as a stack can be.
	parent.children = append(parent.children, v)
	if int64(len(parent.children)) > d.limits.Depth {
		return d.limits.TooDeep()
	}
	return nil
}
