package formattest

import (
	"strings"
	"testing"

	"flamebook/model"
	"flamebook/testdata/kit"
)

// AtPath returns what a process of a memory report has at a path such as explicit/gfx or
// resident: the total of that part of a measure, or else a column. It is 0 for neither.
func AtPath(t testing.TB, c *model.Collection, e *model.Entry, path string) (total float64) {
	t.Helper()
	tree, below, _ := strings.Cut(path, "/")
	if !e.Has(c.MeasureNamed(tree)) {
		return e.Value(path).Amount().Float()
	}
	for names, value := range kit.Stacks(t, kit.Lens(t, c, tree), e) {
		if below == "" || strings.HasPrefix(names+";", strings.ReplaceAll(below, "/", ";")+";") {
			total += value
		}
	}
	return total
}
