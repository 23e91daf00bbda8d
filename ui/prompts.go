package ui

import (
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

func promptFrameFilter(ws *workspace) {
	const help = "Begin each with SS: (show stack), HS: (hide stack), HF: (hide frame), SFF: (show from frame) or P: (pivot). " + patternHelp
	promptState(ws, "Add frame filters", help, "", "HF: runtime SS: /^main/", func(s view.State, text string) (view.State, error) {
		return withFrameFilters(ws.doc.Collection(), s, text)
	})
}

func withFrameFilters(c *model.Collection, s view.State, text string) (view.State, error) {
	s = s.TypeFilters(text)
	_, err := flame.Compile(c, s.Frames)
	return s, err
}

func promptPin(ws *workspace) {
	const help = "The column holds what each row spends in the frames that match. " + patternHelp
	promptState(ws, "Pin frames as a column", help, "", "gc", func(s view.State, text string) (view.State, error) {
		_, err := model.ParsePattern(text)
		return s.TogglePin(view.Pin{Pattern: text}), err
	})
}

func promptExtract(ws *workspace) {
	const help = "Each named group of a regular expression becomes a column, filled from each entry's path."
	const example = `(?P<service>[a-z]+)_(?P<host>host\d+)`
	promptState(ws, "Columns from paths", help, ws.state().Extract, example, func(s view.State, text string) (view.State, error) {
		s.Extract = text
		if text == "" {
			return s, nil
		}
		return s, grid.CheckExtract(text)
	})
}

func promptRename(column *grid.Column) command {
	return func(ws *workspace) {
		help := fmt.Sprintf("The filter takes the new heading, and %s as well. An empty one brings back the usual heading.", column.Name)
		promptState(ws, "Rename the column", help, column.Title(), column.Name, func(s view.State, text string) (view.State, error) {
			return s.Rename(column.Name, text), ws.screen().Grid.CheckTitle(column, text)
		})
	}
}

func promptBaseline(ws *workspace) {
	const help = "The entries that match a filter expression are compared with the rest of the working set."
	promptState(ws, "Baseline", help, ws.state().Baseline.Where, "dir1=v1", func(s view.State, text string) (view.State, error) {
		return s.CompareWith(view.Baseline{Where: text}), ws.screen().Grid.Check(text)
	})
}

// promptState asks for a line of text, and commits the state that parse makes of it.
func promptState(ws *workspace, title, help, text, example string, parse func(view.State, string) (view.State, error)) {
	ws.dialogs.prompt(title, help, text, example, func(text string) error {
		state, err := parse(ws.state(), text)
		if err == nil {
			ws.commitAndUnfocus(state)
		}
		return err
	})
}

func promptTimeWindow(ws *workspace) {
	f := ws.dialogs.newForm("Time window", "Apply")
	from, until := f.newField(ws.state().From, "1.5s"), f.newField(ws.state().Until, "@15s")
	content := container.NewVBox(
		prose("1.5s counts from each run's first timestamp, and @15s is on the recording's own clock. An empty end stays open."),
		widget.NewForm(widget.NewFormItem("From", from), widget.NewFormItem("Until", until)))
	f.show(content, from, func() error {
		state := ws.state()
		state.From, state.Until = strings.TrimSpace(from.Text), strings.TrimSpace(until.Text)
		_, err := model.ParseWindow(state.From, state.Until)
		if err == nil {
			ws.commitAndUnfocus(state)
		}
		return err
	})
}
