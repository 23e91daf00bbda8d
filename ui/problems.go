package ui

import (
	"fmt"
	"strings"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/container"
	"fyne.io/fyne/v2/dialog"
	"fyne.io/fyne/v2/widget"

	"flamebook/model"
	"flamebook/model/export"
	"flamebook/model/query"
)

// summaryOfProblems counts what could not be read. It is empty if everything was.
func summaryOfProblems(c *model.Collection) string {
	var parts []string
	if c.Cancelled {
		parts = append(parts, "Cancelled, so entries are missing")
	}
	if len(c.Skipped) > 0 {
		parts = append(parts, query.Counted(len(c.Skipped), "file", "files")+" skipped")
	}
	if len(c.Warnings) > 0 {
		parts = append(parts, query.Counted(len(c.Warnings), "warning", "warnings"))
	}
	if len(parts) == 0 {
		return ""
	}
	return strings.Join(parts, ", ") + ": details"
}

func problemsOf(c *model.Collection) (lines []string) {
	if c.Cancelled {
		lines = append(lines, "Opening was cancelled. Open the same files again to read the rest.")
	}
	for _, problem := range c.Skipped {
		lines = append(lines, "Skipped "+export.OneLine(problem.Path+": "+problem.Reason))
	}
	for _, problem := range c.Warnings {
		lines = append(lines, export.OneLine(problem.Path+": "+problem.Reason))
	}
	return lines
}

// showProblems lists what could not be read.
func (d *dialogs) showProblems(title string, c *model.Collection) {
	const mostShown, mostWithoutScrolling = 200, 6
	lines := problemsOf(c)
	if len(lines) == 0 {
		lines = []string{"There are no files in it."}
	}
	text := strings.Join(lines[:min(len(lines), mostShown)], "\n")
	if len(lines) > mostShown {
		text += "\nCopy gives the whole list."
	}
	if strings.Contains(text, "--sym") {
		text += "\nIn the window, drop the binaries or see File > Symbols."
	}
	var content fyne.CanvasObject = prose(text)
	if len(lines) > mostWithoutScrolling {
		scroll := container.NewVScroll(content)
		scroll.SetMinSize(fyne.NewSize(0, 300))
		content = scroll
	}
	box := dialog.NewCustomWithoutButtons(title, content, d.parent)
	box.SetButtons([]fyne.CanvasObject{
		widget.NewButton("Copy", func() { d.clipboard.SetContent(strings.Join(lines, "\n")) }),
		widget.NewButton("Close", box.Hide),
	})
	d.show(box, wideDialogWidth)
}

// tellFaults lists what went wrong in a task, if anything: each fault once, and no more than fit.
func (d *dialogs) tellFaults(title string, faults []string) {
	const mostShown = 8
	var lines []string
	seen := map[string]bool{}
	for _, fault := range faults {
		if !seen[fault] {
			seen[fault] = true
			lines = append(lines, export.OneLine(fault))
		}
	}
	if len(lines) > mostShown {
		lines = append(lines[:mostShown], fmt.Sprintf("And %d more.", len(lines)-mostShown))
	}
	if len(lines) > 0 {
		d.inform(title, prose(strings.Join(lines, "\n")), wideDialogWidth)
	}
}
