package export

import (
	"bytes"
	"context"
	"fmt"
	"io"
	"regexp"
	"slices"
	"strings"

	"flamebook/model"
	"flamebook/model/query"
	"flamebook/model/view"
)

// Markdown is the style to paste into a pull request, an issue or a chat.
const Markdown Style = "markdown"

// MarkdownRows is how many rows of a table fit one screen beside its causes and its caption.
const MarkdownRows = 10

// FunctionsAsMarkdown returns the first functions of a view, or of a comparison its causes and changes.
func FunctionsAsMarkdown(ctx context.Context, c *model.Collection, state view.State) (string, error) {
	return asText(ctx, c, state, writeFunctionsMarkdown)
}

// GridAsMarkdown returns the working set, with the columns that the window shows.
func GridAsMarkdown(ctx context.Context, c *model.Collection, state view.State) (string, error) {
	return asText(ctx, c, state, func(w io.Writer, a *query.Answer) error { return List(w, a, Markdown) })
}

// FindingAsMarkdown returns one finding, and says what the view that shows it is of.
func FindingAsMarkdown(ctx context.Context, c *model.Collection, finding query.Finding) (string, error) {
	return asText(ctx, c, finding.View, func(w io.Writer, a *query.Answer) error {
		var m markdown
		m.finding("", finding)
		return m.end(w, newCaption(a))
	})
}

func asText(ctx context.Context, c *model.Collection, state view.State, write func(io.Writer, *query.Answer) error) (string, error) {
	answer, err := new(query.Engine).Ask(ctx, c, state)
	if err != nil {
		return "", err
	}
	var text strings.Builder
	err = write(&text, answer)
	return text.String(), err
}

func writeMarkdown(w io.Writer, j *job) error { return writeFunctionsMarkdown(w, j.Answer) }

func writeFunctionsMarkdown(w io.Writer, a *query.Answer) error {
	if a.Comparing() {
		return Diff(w, a, Markdown, MarkdownRows)
	}
	return Top(w, a, Markdown, MarkdownRows)
}

// markup is what Markdown or HTML could take for more than text, or for a mention or a link.
var markup = regexp.MustCompile("[\\\\`*_\\[\\]<>&|~#!@$]|://|^[-+]")

func plainMarkdown(text string) string { return markup.ReplaceAllString(sentence(text), `\$0`) }

// codeMarkdown writes a name as code, in which no site looks for links or mentions. One that
// would end the code or a table's cell is escaped instead.
func codeMarkdown(name string) string {
	if strings.TrimSpace(name) == "" || strings.ContainsAny(name, "`|") {
		return plainMarkdown(name)
	}
	return "`" + sentence(name) + "`"
}

// markdown is a document in the making.
type markdown struct{ bytes.Buffer }

func (m *markdown) title(text string) { fmt.Fprintf(m, "**%s**\n\n", plainMarkdown(text)) }

func (m *markdown) finding(indent string, f query.Finding) {
	fmt.Fprintf(m, "%s- *%s*: %s", indent, f.Type, plainMarkdown(f.Text))
	if len(f.Chain) > 1 {
		fmt.Fprint(m, " "+codeMarkdown(chainEnd(f)))
	}
	fmt.Fprintln(m)
}

// table writes the columns of names as code.
func (m *markdown) table(t *table) {
	for r, row := range t.rows {
		for i, cell := range row {
			cell = abridged(cell, longestCell)
			switch {
			case r > 0 && t.numeric[i]:
				cell = strings.Replace(cell, "<", `\<`, 1)
			case r > 0 && slices.Contains([]string{"function", "class", "reporter", "entry"}, t.rows[0][i]):
				cell = codeMarkdown(cell)
			default:
				cell = plainMarkdown(cell)
			}
			fmt.Fprintf(m, "| %s ", cell)
		}
		fmt.Fprintln(m, "|")
		if r == 0 {
			for _, numeric := range t.numeric {
				if numeric {
					m.WriteString("|--:")
				} else {
					m.WriteString("|:--")
				}
			}
			fmt.Fprintln(m, "|")
		}
	}
}

// leftOut says how many of all the rows a table lacks.
func (m *markdown) leftOut(written, all int, one, many string) {
	if written < all {
		fmt.Fprintf(m, "\nAnd %s.\n", query.Counted(all-written, "more "+one, "more "+many))
	}
}

// end closes the document with its caption, and writes it.
func (m *markdown) end(w io.Writer, c caption) error {
	var facts []string
	for _, f := range c.facts() {
		facts = append(facts, fmt.Sprintf("**%s:** %s", f.Name, plainMarkdown(f.Text)))
	}
	fmt.Fprintf(m, "\n> %s\n", strings.Join(facts, " · "))
	_, err := m.WriteTo(w)
	return err
}
