package instruments

import (
	"bytes"
	"errors"
	"fmt"
	"slices"
	"strings"

	"flamebook/importers/internal/shared/member"
	"flamebook/model"
)

// layout is where a deep copy has which column. -1 stands for none.
type layout struct {
	symbol, total, self, count, source int
	selfUnit                           string // if the heading gives it
}

func readLayout(line []byte) (l layout, ok bool) {
	l = layout{symbol: -1, total: -1, self: -1, count: -1, source: -1}
	for at, heading := range strings.Split(string(line), "\t") {
		heading = strings.TrimSpace(heading)
		switch {
		case heading == "Symbol Name", heading == "Symbol Names":
			l.symbol = at
		case heading == "Source Path":
			l.source = at
		case heading == "Count":
			l.count = at
		case strings.HasPrefix(heading, "Self"):
			if _, unit, _ := strings.Cut(heading, "("); l.self < 0 && !strings.ContainsAny(heading, "%#") && heading != "Self Count" {
				l.self, l.selfUnit = at, strings.TrimSuffix(unit, ")")
			}
		case heading != "" && l.total < 0:
			l.total = at
		}
	}
	return l, l.symbol >= 0 && l.total >= 0
}

func sniffDeepCopy(m *member.Member) bool {
	lines := m.HeadLines(1)
	if len(lines) == 0 || !bytes.Contains(lines[0], []byte("Symbol Name")) {
		return false
	}
	_, ok := readLayout(lines[0])
	return ok
}

// call is one line of the tree.
type call struct {
	name, source       string
	indent, parent     int
	total, self, count int64
	hasCallees         bool
}

// callTree is the lines in their order, in which a caller comes before its callees.
type callTree struct {
	layout
	measure model.Measure
	calls   []call
	path    []int
}

func readDeepCopy(m *member.Member, b *model.Builder) error {
	var t callTree
	var err error
	lines, headed := m.Lines(), false
	for err == nil && lines.Next() {
		if len(bytes.TrimSpace(lines.Bytes())) == 0 {
			continue
		}
		if headed {
			err = t.add(strings.Split(string(lines.Bytes()), "\t"))
		} else {
			t.layout, headed = readLayout(lines.Bytes())
			if !headed {
				err = errors.New("expected the headings of a call tree")
			}
		}
	}
	if err == nil {
		err = lines.Err()
	} else {
		err = fmt.Errorf("line %d: %w", lines.Number(), err)
	}
	if err := m.Salvage(b, err, len(t.calls) > 0); err != nil {
		return err
	}
	t.findSelfValues(b)
	t.record(b)
	return nil
}

func (t *callTree) add(cells []string) (err error) {
	if len(cells) <= max(t.symbol, t.total, t.self, t.count) {
		return errors.New("there are fewer cells than headings")
	}
	symbol := strings.ReplaceAll(cells[t.symbol], "\u00a0", " ") // as mail and web pages keep indentation
	c := call{name: strings.TrimSpace(symbol), indent: len(symbol) - len(strings.TrimLeft(symbol, " ")), parent: -1}
	if c.name == "" {
		return errors.New("the symbol's name is missing")
	}
	if t.source >= 0 && t.source < len(cells) {
		c.source = strings.TrimSpace(cells[t.source])
	}
	c.total, err = t.weight(cells[t.total], "")
	if err == nil && t.self >= 0 {
		c.self, err = t.weight(cells[t.self], t.selfUnit)
	}
	if err == nil && t.count >= 0 {
		c.count, _, err = parseQuantity(cells[t.count], "")
	}
	if err != nil {
		return err
	}
	for len(t.path) > 0 && t.calls[t.path[len(t.path)-1]].indent >= c.indent {
		t.path = t.path[:len(t.path)-1]
	}
	if len(t.path) > 0 {
		c.parent = t.path[len(t.path)-1]
		t.calls[c.parent].hasCallees = true
	}
	t.path, t.calls = append(t.path, len(t.calls)), append(t.calls, c)
	return nil
}

func (t *callTree) weight(cell, unit string) (int64, error) {
	value, measure, err := parseQuantity(cell, unit)
	switch {
	case err != nil, measure == t.measure, value == 0:
	case t.measure == model.Measure{}:
		t.measure = measure
	default:
		err = fmt.Errorf("%.40q is in another kind of unit than the lines before it", cell)
	}
	return value, err
}

// findSelfValues takes from each line what its callees have. Figures are rounded, so
// callees can have more than their caller.
func (t *callTree) findSelfValues(b *model.Builder) {
	weights, counts := make([]int64, len(t.calls)), make([]int64, len(t.calls))
	var printed, found float64
	for at, c := range slices.Backward(t.calls) {
		if c.parent >= 0 {
			weights[c.parent], counts[c.parent] = weights[c.parent]+c.total, counts[c.parent]+c.count
		} else {
			printed += float64(c.total)
		}
		if t.self < 0 {
			t.calls[at].self = max(0, c.total-weights[at])
		}
		t.calls[at].count = max(0, c.count-counts[at])
		found += float64(t.calls[at].self)
	}
	const rounding = 0.02
	if found < printed*(1-rounding) {
		b.Partialf("the lines hold only %.0f %% of the total on the top line, so the copy is incomplete", 100*found/printed)
	}
}
