package query

import (
	"testing"

	"flamebook/model/flame"
	"flamebook/testdata/kit"
)

func TestLinesWithoutAFileSaySo(t *testing.T) {
	for file, want := range map[string][]string{
		"":               {"Lines", "The profile does not name their file."},
		"shop/Cart.java": {"Lines of Cart.java", "Look for their text in Source"},
	} {
		details := lineDetails([]flame.Line{{File: file, Number: 3}}, make([]Cell, 1), [][]string{nil})
		kit.Equal(t, file, []string{details[0].Text.Text, details[1].Text.Text}, want)
	}
}
