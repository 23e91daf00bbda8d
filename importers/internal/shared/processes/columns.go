package processes

import (
	"cmp"
	"maps"
	"math"
	"slices"
	"strconv"

	"flamebook/model"
	"flamebook/model/memreport"
)

func (p *Process) setUnclassified(draft *model.Draft) error {
	if len(p.unclassified) == 0 {
		return nil
	}
	var part, whole sum
	for _, at := range p.unclassified {
		part.add(p.leaves[at].Amount)
	}
	for _, l := range p.leaves {
		if l.Path == memreport.Explicit && l.Units == memreport.Bytes {
			whole.add(l.Amount)
		}
	}
	draft.Set(memreport.Unclassified, model.NumberValue(part.Amount, model.Bytes))
	if whole.Units > 0 && math.Abs(part.Float()) <= whole.Float() {
		share := model.Amount{Units: int64(math.Round(10_000 * part.Float() / whole.Float())), Per: 100}
		draft.Set(memreport.Unclassified+"-share", model.NumberValue(share, model.Percent))
	}
	return cmp.Or(part.err, whole.err)
}

// mostColumns keeps a flood of numbers from flooding the grid. Firefox has about 30.
const mostColumns = 100

var leadingColumns = []string{"resident", "resident-unique", memreport.HeapAllocated, "vsize"}

func (p *Process) setStandaloneColumns(b *model.Builder, draft *model.Draft) error {
	totals, units := map[string]sum{}, map[string]memreport.Units{}
	for _, number := range p.standalone {
		if first, known := units[number.Path]; known && first != number.Units {
			b.Partialf("%s is given in several units; its column has only the first", number.Path)
			continue
		}
		total := totals[number.Path]
		total.add(number.Amount)
		if total.err != nil {
			return total.err
		}
		totals[number.Path], units[number.Path] = total, number.Units
	}
	paths := slices.SortedFunc(maps.Keys(totals), func(a, b string) int { return compareRanked(leadingColumns, a, b) })
	if len(paths) > mostColumns {
		paths = paths[:mostColumns]
		b.Warnf("only the first %d numbers that are in no tree have a column", mostColumns)
	}
	for _, path := range paths {
		amount, unit := totals[path].Amount, model.Count
		switch units[path] {
		case memreport.Bytes:
			unit = model.Bytes
		case memreport.Percent:
			amount.Per, unit = 100, model.Percent
		}
		draft.SetLabel(path, model.NumberValue(amount, unit))
	}
	return nil
}

// checkpoints are those of AreWeSlimYet, in order of time.
var checkpoints = []string{
	"Start", "StartSettled", "TabsOpen", "TabsOpenSettled", "TabsOpenForceGC",
	"TabsClosedExtraProcesses", "TabsClosed", "TabsClosedSettled", "TabsClosedForceGC",
}

// CheckpointRank returns a checkpoint's place in an iteration, from 1. Unknown ones come last.
func CheckpointRank(checkpoint string) int {
	return cmp.Or(slices.Index(checkpoints, checkpoint)+1, len(checkpoints)+1)
}

// SetMoment says when in a run of AreWeSlimYet an entry was taken. The column moment has
// both parts, so that one sort puts the run in order.
func SetMoment(draft *model.Draft, iteration int, checkpoint string) {
	rank := CheckpointRank(checkpoint)
	draft.Sequence = int64(iteration*(len(checkpoints)+2) + rank)
	draft.Set("iteration", model.NumberValue(model.Whole(int64(iteration)), ""))
	draft.Set("checkpoint", model.RankedText(checkpoint, rank))
	draft.Set("moment", model.RankedText(strconv.Itoa(iteration)+" "+checkpoint, int(draft.Sequence)))
}
