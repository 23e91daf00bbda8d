package grid

import (
	"sync"

	"flamebook/model"
)

// codedCells is a column of facts as its distinct values. A filter then tests each value once,
// and need not visit the entries, which lie far apart in memory.
type codedCells struct {
	distinct []model.Value
	codes    []uint32 // by row of the sheet
}

func codeCells(rows []*Row, value func(*Row) model.Value) *codedCells {
	c, known := &codedCells{codes: make([]uint32, len(rows))}, map[model.Value]uint32{}
	for i, row := range rows {
		cell := value(row)
		code, isKnown := known[cell]
		if !isKnown {
			code = uint32(len(c.distinct))
			known[cell], c.distinct = code, append(c.distinct, cell)
		}
		c.codes[i] = code
	}
	return c
}

// where returns the test of a sheet's row by its cell. No cell is read before the first test.
func (c *Column) where(holds func(model.Value) bool) test {
	if c.coded == nil {
		return func(r *Row) bool { return holds(c.value(r)) }
	}
	verdicts := sync.OnceValue(func() []bool {
		verdicts := make([]bool, len(c.coded().distinct))
		for code, cell := range c.coded().distinct {
			verdicts[code] = holds(cell)
		}
		return verdicts
	})
	return func(r *Row) bool { return verdicts()[c.coded().codes[r.index]] }
}
