package query

import (
	"testing"

	"flamebook/model/flame"
	"flamebook/testdata/kit"
)

func TestLinesWithoutAFileSaySo(t *testing.T) {
	for file, want := range map[string][]Detail{
		"":               {heading("Lines"), remark("The profile does not name their file.")},
		"shop/Cart.java": {heading("Lines of Cart.java"), remark("Not on disk: see File > Source Paths.")},
	} {
		kit.Equal(t, file, lineDetails([]flame.Line{{File: file, Number: 3}}, make([]Cell, 1), [][]string{nil})[:2], want)
	}
}
