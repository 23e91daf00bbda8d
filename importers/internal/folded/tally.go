package folded

import (
	"slices"

	"flamebook/importers/internal/shared/standard"
	"flamebook/importers/internal/shared/symbols"
	"flamebook/model"
)

// tally adds up equal stacks as they come, so memory follows the distinct ones.
type tally struct {
	builder *model.Builder
	single  sums
	mangled map[string]model.FrameID

	// While every line ends in two counts, lines wait here in case a later one does not.
	paired bool
	pairs  []pair
	pairAt map[pairKey]int
}

type pairKey struct {
	callers model.StackID
	leaf    string // with the first count, which may turn out to be part of the name
}

type pair struct {
	pairKey
	before, after model.Amount
}

func (t *tally) add(l line) error {
	t.noteRounding(l)
	var callers model.StackID
	leaf, rest, more := cutFrame(l.stack)
	isAlone := !more
	for more {
		callers = t.push(callers, leaf)
		leaf, rest, more = cutFrame(rest)
	}
	if t.paired {
		if first, err := parseLine(leaf); err == nil && (isAlone || len(first.stack) > 0) {
			t.noteRounding(first)
			return t.addPair(pairKey{callers, string(leaf)}, first.count, l.count)
		}
		if err := t.unpair(); err != nil {
			return err
		}
	}
	return t.single.add(t.push(callers, leaf), l.count)
}

// lacksSecond reports whether a line has one count where all before it had two.
func (t *tally) lacksSecond(text []byte) bool {
	const convincing = 2
	return len(t.pairs) >= convincing && hasOneCount(text)
}

// hasThreeCounts reports whether every line has a third count before its two.
func (t *tally) hasThreeCounts() bool {
	return len(t.pairs) > 0 && !slices.ContainsFunc(t.pairs, func(p pair) bool {
		first, _ := parseLine([]byte(p.leaf))
		return !endsInNumber(first.stack)
	})
}

func (t *tally) noteRounding(l line) {
	if l.rounded {
		t.builder.Warnf("counts were rounded to %d decimal places", model.MaxDecimals)
	}
}

func (t *tally) push(stack model.StackID, name []byte) model.StackID {
	if len(name) == 0 {
		return stack
	}
	if name[0] == '_' && symbols.IsMangled(string(name)) {
		return t.builder.Push(stack, t.demangled(name))
	}
	return t.builder.Push(stack, t.builder.Named(t.builder.Bytes(name)))
}

func (t *tally) demangled(name []byte) model.FrameID {
	frame, known := t.mangled[string(name)]
	if !known {
		if t.mangled == nil {
			t.mangled = map[string]model.FrameID{}
		}
		frame = symbols.Function(t.builder, string(name), model.Symbol{}, model.Frame{})
		t.mangled[string(name)] = frame
	}
	return frame
}

func (t *tally) addPair(key pairKey, before, after model.Amount) (err error) {
	at, known := t.pairAt[key]
	if !known {
		at, t.pairAt[key] = len(t.pairs), len(t.pairs)
		t.pairs = append(t.pairs, pair{pairKey: key})
	}
	p := &t.pairs[at]
	p.before, err = p.before.Plus(before)
	if err == nil {
		p.after, err = p.after.Plus(after)
	}
	return err
}

func (t *tally) unpair() error {
	pairs := t.pairs
	t.paired, t.pairs, t.pairAt = false, nil, nil
	for _, p := range pairs {
		if err := t.single.add(t.push(p.callers, []byte(p.leaf)), p.after); err != nil {
			return err
		}
	}
	return nil
}

func (t *tally) record() {
	if len(t.pairs) == 0 {
		track := t.builder.Entry("").Track(standard.Samples)
		for stack, sum := range t.single {
			if sum.Per != 0 {
				track.Add(model.StackID(stack), track.Units(0, sum))
			}
		}
		return
	}
	before, after := t.side("before", 0), t.side("after", 1)
	for _, p := range t.pairs {
		first, _ := parseLine([]byte(p.leaf))
		stack := t.push(p.callers, first.stack)
		before.Add(stack, before.Units(0, p.before))
		after.Add(stack, after.Units(0, p.after))
	}
}

func (t *tally) side(name string, rank int) *model.Recorder {
	entry := t.builder.Entry(name)
	entry.Run = name
	entry.Set("side", model.RankedText(name, rank))
	return entry.Track(standard.Samples)
}

// sums is indexed by stack. Per is 0 for a stack that no line ended in.
type sums []model.Amount

func (s *sums) add(stack model.StackID, count model.Amount) (err error) {
	for int(stack) >= len(*s) {
		*s = append(*s, model.Amount{})
	}
	(*s)[stack], err = (*s)[stack].Plus(count)
	return err
}
