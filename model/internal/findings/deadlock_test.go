package findings_test

import (
	"slices"
	"strings"
	"testing"

	"flamebook/model/view"
	"flamebook/testdata/kit"
	"flamebook/testdata/load"
)

func TestADeadlockComesFirst(t *testing.T) {
	c := load.Paths(t, kit.Fixture("threaddump/mill.jstack.txt"))
	f := find(t, c)[0]
	kit.Equal(t, "text", f.Text, "The JVM reports a deadlock in 2 dumps: miller-1 waits in Mill.turn for miller-2; miller-2 waits in Mill.turn for miller-1.")
	kit.Equal(t, "rows in its view", len(load.Ask(t, c, f.View).Table.Working), 4)
	checkView(t, c, f)

	others, err := load.Ask(t, c, view.State{Rows: view.Rows{Where: "pool!=miller"}}).Findings("")
	kit.Must(t, err)
	kit.Equal(t, "among the other threads", brief(others.Findings), "")
}

func TestEstimatedStacksAreOwnedUpTo(t *testing.T) {
	for name, want := range map[string]bool{"pstats/mill.prof": true, "pyinstrument/mill.json": false} {
		report, err := load.Ask(t, load.Paths(t, kit.Fixture(name)), view.State{}).Findings("")
		kit.Must(t, err)
		kit.Equal(t, name, slices.ContainsFunc(report.Checked, func(text string) bool { return strings.Contains(text, "estimated") }), want)
	}
}
