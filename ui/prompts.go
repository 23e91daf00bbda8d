package ui

import (
	"errors"
	"fmt"
	"strings"

	"fyne.io/fyne/v2/container"
	"fyne.io/fyne/v2/widget"

	"flamebook/model"
	"flamebook/model/flame"
	"flamebook/model/grid"
	"flamebook/model/view"
)

const patternHelp = "A pattern is text in any case, /regex/ or /regex/i."

func (w *window) promptFrameFilter() {
	w.prompt("Add frame filters",
		"Begin each with SS: (show stack), HS: (hide stack), HF: (hide frame), SFF: (show from frame) or P: (pivot). "+patternHelp,
		"", "HF: runtime SS: /^main/", w.typeFrameFilters)
}

func (w *window) typeFrameFilters(text string) error {
	state := w.state.TypeFilters(text)
	if _, err := flame.Compile(w.collection, state.Frames); err != nil {
		return err
	}
	w.act(state)
	return nil
}

func (w *window) promptPin() {
	w.prompt("Pin frames as a column", "The column holds what each row spends in the frames that match. "+patternHelp, "", "gc", func(text string) error {
		_, err := model.ParsePattern(text)
		if err == nil {
			w.act(w.state.TogglePin(view.Pin{Pattern: text}))
		}
		return err
	})
}

func (w *window) promptExtract() {
	w.prompt("Columns from paths", "Each named group of a regular expression becomes a column, filled from each entry's path.",
		w.state.Extract, `(?P<service>[a-z]+)_(?P<host>host\d+)`, func(text string) error {
			state := w.state
			if state.Extract = text; text != "" {
				if err := grid.CheckExtract(text); err != nil {
					return err
				}
			}
			w.act(state)
			return nil
		})
}

func (w *window) promptBaseline() {
	w.prompt("Baseline", "The entries that match a filter expression are compared with the rest of the working set.",
		w.state.Baseline.Where, "dir1=v1", func(text string) error {
			err := w.screen.Grid.Check(text)
			if err == nil {
				w.act(w.state.CompareWith(view.Baseline{Where: text}))
			}
			return err
		})
}

func (w *window) promptTimeWindow() {
	var submit func()
	from, until := w.field(w.state.From, "1.5s", &submit), w.field(w.state.Until, "@15s", &submit)
	form := container.NewVBox(
		prose("1.5s counts from each source's first timestamp, and @15s is on the source's own clock. An empty end stays open."),
		widget.NewForm(widget.NewFormItem("From", from), widget.NewFormItem("Until", until)))
	submit = w.confirm("Time window", "Apply", form, from, func() error {
		state := w.state
		state.From, state.Until = strings.TrimSpace(from.Text), strings.TrimSpace(until.Text)
		_, err := model.ParseWindow(state.From, state.Until)
		if err == nil {
			w.act(state)
		}
		return err
	})
}

const mappingSign = " => "

func (w *window) promptSourcePaths() {
	lines := widget.NewMultiLineEntry()
	lines.SetPlaceHolder("/build/src" + mappingSign + "/home/me/project")
	for _, mapping := range w.settings.SourcePaths {
		lines.Append(mapping.From + mappingSign + mapping.To + "\n")
	}
	help := prose("Details shows source lines for files that are on disk. On each line, say how a path in the profiles begins, and where that is on this machine.")
	w.confirm("Source paths", "Save", container.NewVBox(help, lines), lines, func() error {
		mappings, err := parseMappings(lines.Text)
		if err == nil {
			w.changeSettings(func(s *view.Settings) { s.SourcePaths = mappings })
			w.askAgain()
		}
		return err
	})
}

func parseMappings(text string) (mappings []view.PathMapping, err error) {
	for i, line := range strings.Split(text, "\n") {
		from, to, found := strings.Cut(line, strings.TrimSpace(mappingSign))
		if found {
			mappings = append(mappings, view.PathMapping{From: strings.TrimSpace(from), To: strings.TrimSpace(to)})
		} else if strings.TrimSpace(line) != "" {
			err = errors.Join(err, fmt.Errorf("line %d has no%s", i+1, strings.TrimRight(mappingSign, " ")))
		}
	}
	return mappings, err
}
