package grid_test

import (
	"errors"
	"strings"
	"testing"
	"time"

	"flamebook/model"
	"flamebook/model/grid"
	"flamebook/model/view"
	"flamebook/testdata/kit"
)

// fleet has five entries, called a to e. The last has no cpu.
func fleet(t kit.Failer) model.Lens {
	collector := model.NewCollector()
	source := collector.AddSource(model.Source{Name: "fleet"})
	for i, row := range []struct {
		path, stack string
		millis      int64
	}{
		{"v1/host-2/cpu_1.pb", "main;gcDrain", 500}, {"v1/host-10/cpu_2.pb", "main;f(int)", 2000},
		{"v2/host-2/cpu_3.pb", "main", 1500}, {"v2/My Host/cpu_4.pb", "main;gcDrain", 4000}, {"v2/heap.pb", "main", 0},
	} {
		b := model.NewBuilder(100, 100)
		entry, measure := b.Entry(""), model.Measure{Name: "cpu", Unit: "ms"}
		entry.Label = string(rune('a' + i))
		if row.millis == 0 {
			measure, row.millis = model.Measure{Name: "inuse_space", Unit: "MiB"}, 20
		}
		entry.Track(measure).Add(kit.Push(b, row.stack), row.millis)
		entry.Set(model.TimeColumn, model.TimeValue(time.Date(2026, 1, 5+i/2, 12, 0, i, 0, time.UTC)))
		entry.SetLabel("odd name", model.TextValue(strings.Repeat("x", i)))
		kit.Must(t, b.Finish())
		collector.Commit(model.Member{Source: source, Key: row.path, Path: row.path, Format: "pprof"}, b)
	}
	return kit.Lens(t, collector.Snapshot(), "cpu")
}

func table(lens model.Lens, choices view.Rows) (*grid.Table, error) {
	sheet, err := grid.NewSheet(lens, choices)
	if err != nil {
		return nil, err
	}
	selected, err := sheet.Select(choices)
	if err != nil {
		return nil, err
	}
	return selected.Sorted(choices.Sort)
}

func cells(t *testing.T, choices view.Rows, column string) string {
	t.Helper()
	g, err := table(fleet(t), choices)
	kit.Must(t, err)
	var texts []string
	for _, row := range g.Working {
		texts = append(texts, g.Column(column).Value(row).Human())
	}
	return strings.Join(texts, "|")
}

func TestFilterExpressions(t *testing.T) {
	for expression, want := range map[string]string{
		"": "a|b|d|e|c", "dir1=v1": "a|b", "dir1!=v1": "d|e|c", "dir1=v2 cpu>1.5s": "d", "cpu>=1.5s": "b|d|c", "cpu<1s": "a",
		`cpu=""`: "e", `cpu!=""`: "a|b|d|c", "cpu!=2s": "a|d|e|c", "inuse_space>=20MiB": "e", "inuse_space>20MiB": "",
		"file=cpu*": "a|b|d|c", "file=cpu_[12].pb": "a|b", "file=cpu": "", "dir2=host-2,host-10": "a|b|c", `dir2="My Host"`: "d",
		`file~_[34]\.`: "d|c", "file!~^cpu": "e", "my": "d", "HEAP": "e", "`odd name`=xx": "c",
		"time=2026-01-05": "a|b", "time<=2026-01-05": "a|b", "time>2026-01-06": "e", "dir1 = v1": "a|b", "time>2026-01-06T12:00:02": "d|e", "dir2<host-10 dir1=v1": "a",
		"has(gcdrain)": "a|d", "not has(/^gc/)": "b|e|c", "has(f(int))": "b",
		"dir1=v1 cpu>1s or heap": "b|e", "dir1=v1 (cpu>1s or heap)": "b", "not (dir1=v1 or heap) and cpu<2s": "c",
	} {
		kit.Equal(t, expression, cells(t, view.Rows{Where: expression}, model.EntryColumn), want)
	}
}

func TestAnErrorPointsAtItsPlace(t *testing.T) {
	for _, c := range []struct {
		expression string
		at         int
		says       string
	}{
		{"dir1=v1 cup>1s", 8, `did you mean "cpu"`}, {"cpu>1MiB", 4, "that is a time"}, {"(dir1=v1", 0, "never closed"},
		{"dir1=v1)", 7, "closes nothing"}, {"é or", 4, "term is missing"}, {"dir1=", 5, "value is missing"}, {"dir1= cpu>2s", 5, "value is missing"}, {`file="a`, 5, "never closed"},
		{"file~[", 5, "missing closing ]"}, {"time>noon", 5, "not a time"}, {strings.Repeat("(", 5000), 100, "too deeply"},
	} {
		_, err := table(fleet(t), view.Rows{Where: c.expression})
		if syntax, is := errors.AsType[*grid.SyntaxError](err); !is || syntax.At != c.at || !strings.Contains(syntax.Message, c.says) {
			t.Errorf("%.20s: got %v, want %q at %d", c.expression, err, c.says, c.at)
		}
	}
}

func TestEveryCellsTermsFindTheirRow(t *testing.T) {
	lens := fleet(t)
	all, err := table(lens, view.Rows{Pins: []view.Pin{{Pattern: "f(int)"}, {Pattern: "gc", Share: true}}})
	kit.Must(t, err)
	for _, row := range all.Rows {
		for _, column := range all.Columns {
			for i, term := range all.Terms(row, column) {
				matching, _, err := all.Divide(term)
				kit.Must(t, err)
				found := false
				for _, other := range matching {
					found = found || other == row
				}
				kit.Equal(t, term+" keeps "+row.Label, found, i != 1)
			}
		}
	}
}

func TestSortPutsEmptyCellsLast(t *testing.T) {
	kit.Equal(t, "rising", cells(t, view.Rows{Sort: "cpu"}, model.EntryColumn), "a|c|b|d|e")
	kit.Equal(t, "falling", cells(t, view.Rows{Sort: "-cpu"}, model.EntryColumn), "d|b|c|a|e")
	kit.Equal(t, "ties", cells(t, view.Rows{Sort: "-dir1"}, model.EntryColumn), "d|e|c|a|b")
}

func TestGroupsSumTheirFilteredEntries(t *testing.T) {
	choices := view.Rows{GroupBy: []string{"dir1"}, Pins: []view.Pin{{Pattern: "gc"}, {Pattern: "gc", Share: true}}}
	kit.Equal(t, "keys", cells(t, choices, model.KeyColumn), "dir1=v1|dir1=v2")
	kit.Equal(t, "entries", cells(t, choices, "entries"), "2|3")
	kit.Equal(t, "cpu", cells(t, choices, "cpu"), "2.50 s|5.50 s")
	kit.Equal(t, "inuse_space", cells(t, choices, "inuse_space"), "|20.0 MiB")
	kit.Equal(t, "pin", cells(t, choices, "pin:gc"), "500 ms|4.00 s")
	kit.Equal(t, "share", cells(t, choices, "share:gc"), "20.0 %|72.7 %")
	choices.Where, choices.TickedOff = "cpu>1s", []string{"v2/host-2/cpu_3.pb"}
	kit.Equal(t, "filtered", cells(t, choices, "cpu"), "2.00 s|4.00 s")
}

func TestExtractMakesColumns(t *testing.T) {
	choices := view.Rows{Extract: `_(?P<n>\d)`, Where: "n>=2", Sort: "-n"}
	kit.Equal(t, "n", cells(t, choices, "n"), "4|3|2")
	if _, err := table(fleet(t), view.Rows{Extract: `_(\d)`}); err == nil {
		t.Error("an expression without a named group was taken")
	}
}

func namesOf(columns []*grid.Column) (names string) {
	for _, column := range columns {
		names += column.Name + ","
	}
	return names
}

func TestColumnsThatSayNothingAreHidden(t *testing.T) {
	g, err := table(fleet(t), view.Rows{})
	kit.Must(t, err)
	kit.Equal(t, "by default", namesOf(g.Shown(view.State{})), "entry,dir1,dir2,file,time,odd name,cpu,inuse_space,")
	chosen := grid.WithColumn(grid.WithColumn(view.State{}, g.Column("format"), true), g.Column("time"), false)
	kit.Equal(t, "chosen", namesOf(g.Shown(chosen)), "entry,dir1,dir2,file,format,odd name,cpu,inuse_space,")
}

func TestFiguresFollowTheMeasuresAndAreNotOfferedAsGroups(t *testing.T) {
	collector := model.NewCollector()
	source := collector.AddSource(model.Source{Name: "reports"})
	for i, process := range []string{"a", "b"} {
		b := model.NewBuilder(100, 100)
		entry := b.Entry(process)
		entry.Track(model.Measure{Name: "explicit", Unit: model.Bytes}).Add(kit.Push(b, "gfx"), 1)
		entry.Set("resident", model.NumberValue(model.Whole(int64(i)), model.Bytes))
		entry.Set("iteration", model.NumberValue(model.Whole(int64(i)), ""))
		kit.Must(t, b.Finish())
		collector.Commit(model.Member{Source: source, Key: "r", Path: "r"}, b)
	}
	g, err := table(kit.Lens(t, collector.Snapshot(), "explicit"), view.Rows{})
	kit.Must(t, err)
	kit.Equal(t, "shown", namesOf(g.Shown(view.State{})), "entry,iteration,explicit,resident,")
	kit.Equal(t, "to group by", namesOf(g.Facts()), "iteration,")
}

func FuzzFilter(f *testing.F) {
	f.Add("not (dir1=v1,v2 or `odd name`~x) has(/a\\)/i) cpu>=1.5s 'a''b' file=[!a]*")
	lens := fleet(f)
	f.Fuzz(func(t *testing.T, expression string) {
		_, err := table(lens, view.Rows{Where: expression})
		if syntax, is := errors.AsType[*grid.SyntaxError](err); err != nil && (!is || syntax.At > len(expression)) {
			t.Errorf("an error without a place: %v", err)
		}
	})
}

func TestPinsOfOneNameStayApart(t *testing.T) {
	choices := view.Rows{Where: "cpu=2s", Pins: []view.Pin{{Pattern: "f"}, {Pattern: model.ExactPattern("f")}}}
	kit.Equal(t, "cells", []string{cells(t, choices, "pin:f"), cells(t, choices, "pin:/^f$/")}, []string{"2.00 s", "0 s"})
}
