package export

import (
	"bytes"
	"encoding/csv"
	"encoding/json"
	"fmt"
	"io"
	"regexp"
	"strings"
	"unicode"

	"github.com/mattn/go-runewidth"

	"flamebook/model/query"
)

// Style is how a report is written.
type Style string

// The styles. A table is for people; the others give numbers in the measure's base unit.
const (
	Table Style = "table"
	CSV   Style = "csv"
	JSON  Style = "json"
)

// OneLine keeps a name from a profile from breaking a line or steering a terminal.
func OneLine(text string) string {
	return strings.Map(func(r rune) rune {
		switch {
		case r == '\t', r == '\n', r == '\r', r == '\u2028', r == '\u2029':
			return ' '
		case unicode.IsControl(r), unicode.Is(unicode.Bidi_Control, r), r == 0xfffe, r == 0xffff:
			return unicode.ReplacementChar
		}
		return r
	}, text)
}

// The most letters that people are shown of a cell and of a sentence. JSON and CSV have all.
const longestCell, longestSentence = 1000, 2000

// abridged is OneLine with the middle left out of a text that is too long to read.
func abridged(text string, letters int) string {
	if len(text) <= letters {
		return OneLine(text)
	}
	runes := []rune(text)
	if len(runes) > letters {
		tail := letters / 4
		text = string(runes[:letters-tail-1]) + "…" + string(runes[len(runes)-tail:])
	}
	return OneLine(text)
}

func sentence(text string) string { return abridged(text, longestSentence) }

// table is a report as text, with the headings as its first row.
type table struct {
	numeric []bool
	rows    [][]string
}

// newTable takes headings, of which the numeric ones begin with #.
func newTable(headings ...string) *table {
	t := &table{rows: [][]string{nil}}
	for _, heading := range headings {
		t.addColumn(strings.CutPrefix(heading, "#"))
	}
	return t
}

func (t *table) addColumn(heading string, numeric bool) {
	t.rows[0], t.numeric = append(t.rows[0], heading), append(t.numeric, numeric)
}

func (t *table) add(cells ...string) { t.rows = append(t.rows, cells) }

// addEach adds a row with one cell for each column.
func (t *table) addEach(cell func(column int) string) {
	cells := make([]string, len(t.numeric))
	for i := range cells {
		cells[i] = cell(i)
	}
	t.add(cells...)
}

func (t *table) write(w io.Writer, style Style) error {
	if style == CSV {
		return t.writeCSV(w)
	}
	widths := make([]int, len(t.numeric))
	for _, row := range t.rows {
		for i := range row {
			row[i] = abridged(row[i], longestCell)
			widths[i] = max(widths[i], runewidth.StringWidth(row[i]))
		}
	}
	var out bytes.Buffer
	for _, row := range t.rows {
		for i, cell := range row {
			if t.numeric[i] {
				row[i] = runewidth.FillLeft(cell, widths[i])
			} else if i < len(row)-1 {
				row[i] = runewidth.FillRight(cell, widths[i])
			}
		}
		out.WriteString(strings.TrimRight(strings.Join(row, "  "), " ") + "\n")
	}
	_, err := out.WriteTo(w)
	return err
}

// writeCSV puts an apostrophe before text that a spreadsheet would take for a formula.
func (t *table) writeCSV(w io.Writer) error {
	for r, row := range t.rows {
		for i := range row {
			row[i] = OneLine(row[i])
			if text := strings.TrimSpace(row[i]); (r == 0 || !t.numeric[i]) && text != "" && strings.ContainsRune("=+-@", rune(text[0])) {
				row[i] = "'" + row[i]
			}
		}
	}
	return csv.NewWriter(w).WriteAll(t.rows)
}

// unescapedControl is what JSON may hold as it is, but a terminal would obey.
var unescapedControl = regexp.MustCompile(`[\x{7f}-\x{9f}]`)

func writeJSON[R listReport | topReport | diffReport | outliersReport | sourceReport | trendsReport | query.Findings](w io.Writer, report R) error {
	var out bytes.Buffer
	encoder := json.NewEncoder(&out)
	encoder.SetIndent("", "  ")
	encoder.SetEscapeHTML(false)
	if err := encoder.Encode(report); err != nil {
		return err
	}
	_, err := w.Write(unescapedControl.ReplaceAllFunc(out.Bytes(), func(control []byte) []byte {
		return fmt.Appendf(nil, `\u%04x`, bytes.Runes(control)[0])
	}))
	return err
}
