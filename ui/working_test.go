package ui

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/test"

	"flamebook/model/query"
	"flamebook/model/view"
	"flamebook/testdata/kit"
)

func TestAnyActionEntryOrFunctionIsFoundByName(t *testing.T) {
	tr := newShopTrial(t)
	find := func(text string) view.State {
		promptAnything(tr.ws)
		return tr.enter(text).state()
	}
	kit.Equal(t, "an action", find("bottom up").View, view.BottomUp)
	kit.Equal(t, "one of a submenu", find("sort by cpu").Sort, "-cpu")
	kit.Equal(t, "the panel's order", find("sort functions total").FunctionSort, "-total")
	kit.Equal(t, "a function", selectedName(find("verifypass")), "main.verifyPassword")
	find("v2 host-3")
	if !strings.HasPrefix(tr.Title(), "cpu/v2/host-3") {
		t.Errorf("the entry is %s", tr.Title())
	}
	find("no such thing")
	kit.Equal(t, "open dialogs after no match", len(tr.dialogs.shown), 1)
}

func TestTheFilterCompletesColumnsAndValues(t *testing.T) {
	tr := newShopTrial(t)
	field, tab := tr.grid.filter.Field, &fyne.KeyEvent{Name: fyne.KeyTab}
	test.Type(field, "cpu>1s vers")
	field.TypedKey(tab)
	test.Type(field, "=")
	field.TypedKey(tab)
	kit.Equal(t, "the first value", field.Text, "cpu>1s version=v1")
	field.TypedKey(tab)
	field.TypedKey(&fyne.KeyEvent{Name: fyne.KeyReturn})
	kit.Equal(t, "the second", tr.settle().state().Where, "cpu>1s version=v2")
	kit.Equal(t, "Tab moves the focus again", field.AcceptsTab(), false)
	hasVersion := slices.ContainsFunc(tr.screen().Grid.Headings, func(h query.Heading) bool { return h.Name == "version" })
	kit.Equal(t, "a column with one value is shown", hasVersion, false)
}

func TestATimeIsTypedAsTheGridShowsIt(t *testing.T) {
	tr := newShopTrial(t)
	g := tr.screen().Grid
	moment, earlier := g.Column("time").Value(g.Rows[9]).Human(), 0
	for _, row := range g.Rows {
		if g.Column("time").Value(row).Human() <= moment {
			earlier++
		}
	}
	tr.focusFilter()
	kit.Equal(t, "rows up to "+moment, len(tr.enter("(time<="+moment+") cpu>0").screen().Grid.Rows), earlier)
}

func TestASampleLabelInTheFilterSplitsTheRows(t *testing.T) {
	tr := newShopTrial(t)
	tr.focusFilter()
	state := tr.enter("route=/search").state()
	kit.Equal(t, "the view", []string{state.Split, state.Where}, []string{"route", "route=/search"})
	kit.Equal(t, "the rows", len(tr.screen().Grid.Rows), 16)
}

func TestOneProfileHasNoGridUntilASecondArrives(t *testing.T) {
	tr := newFoldedTrial(t, "main 1\n")
	shown := func() []bool { return []bool{tr.grid.content.Visible(), tr.flame.toolbar.modes.Visible()} }
	kit.Equal(t, "one", shown(), []bool{false, false})
	tr.doc.Say("Exported", query.Plain)
	tr.open(kit.WriteFile(t, t.TempDir(), "q.folded", []byte("main 2\n")))
	tr.settle()
	kit.Equal(t, "two", shown(), []bool{true, true})
	kit.Equal(t, "the old message", tr.doc.Status().Message.Text, "")
}

func TestAChipLeavesTheFlamegraphWhereItIs(t *testing.T) {
	tr := newShopTrial(t)
	size := tr.flame.graph.Size()
	tr.letters("f").enter("HF: runtime")
	kit.Equal(t, "the size", tr.flame.graph.Size(), size)
	tr.choose(removeActions, "Hide frame: runtime")
	kit.Equal(t, "filters", tr.state().Filters, nil)
}

func TestTablesAndFindingsAreCopiedAsMarkdown(t *testing.T) {
	tr := newTrial(t, Launch{Demo: true}).letters(".")
	for title, want := range map[string]string{
		"Functions": tr.screen().Collection.Name(tr.screen().Scene.Heaviest()),
		"Grid":      tr.screen().Grid.Working[0].Label,
		"Finding":   tr.screen().Findings.Findings[0].Function,
	} {
		tr.copy("")
		tr.choose(fixedList(markdownActions()), title)
		if text := tr.app.Clipboard().Content(); !strings.Contains(text, want) {
			t.Errorf("%s lacks %s:\n%s", title, want, text)
		}
	}
}

func TestAViewSavedWithItsDataOpensWithoutItsSource(t *testing.T) {
	source := kit.WriteFile(t, t.TempDir(), "p.folded", []byte("main;work 7\n"))
	tr := newTrial(t, Launch{Paths: []string{source}}).letters("2")
	tr.answer = filepath.Join(t.TempDir(), "look")
	tr.choose(fixedList(fileActions(thisPlatform)), "Save View with Its Data…")
	kit.Must(t, os.Remove(source))
	opened := newTrial(t, Launch{Paths: []string{tr.answer + view.Extension}})
	kit.Equal(t, "the view", opened.state().View, view.BottomUp)
	kit.Equal(t, "the total", opened.screen().Scene.Boxes[0].Total, 7)
}

func TestAnExportHasTheNameThatWasTyped(t *testing.T) {
	tr := newFoldedTrial(t, "main 1\n")
	for typed, want := range map[string]string{"cmp.md": "cmp.md", "cmp.docx": "", "v1.2": "v1.2.pb.gz"} {
		folder := t.TempDir()
		tr.answer = filepath.Join(folder, typed)
		exportShown(nil, false)(tr.ws)
		kit.Equal(t, "a notice while the dialog is open", strings.Contains(tr.dialogText(), "behind this window"), true)
		kit.Equal(t, "a refusal of "+typed, strings.Contains(tr.settle().dialogText(), ".svg"), want == "")
		tr.key(fyne.KeyEscape)
		written, err := filepath.Glob(filepath.Join(folder, "*"))
		kit.Must(t, err)
		kit.Equal(t, typed, strings.TrimPrefix(strings.Join(written, " "), folder+string(filepath.Separator)), want)
	}
}
