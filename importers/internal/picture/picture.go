// Package picture reads stacks back from a drawn flamegraph. Its scripts are never run.
package picture

import (
	"bytes"
	"cmp"
	"errors"
	"slices"
	"strings"

	"flamebook/importers/internal/shared/member"
	"flamebook/importers/internal/shared/standard"
	"flamebook/model"
)

// A box is a frame with its inclusive value. Left and width are in any one unit.
type box struct {
	name        string
	level       int
	left, width float64
	value       int64

	stack model.StackID
	self  int64
}

type picture struct {
	heading, unit string
	boxes         []*box
}

func isMarkup(m *member.Member) bool {
	return bytes.HasPrefix(bytes.TrimSpace(m.TextHead()), []byte("<"))
}

// measure goes by the word that the picture has for its values.
func (p *picture) measure() model.Measure {
	switch word := cmp.Or(strings.TrimSpace(p.unit), standard.Samples.Name); word {
	case "ns", "us", "ms", "nanoseconds", "microseconds", "milliseconds", "seconds":
		return model.Measure{Name: "time", Unit: word}
	case model.Bytes:
		return standard.Bytes
	default:
		return model.Measure{Name: word, Unit: model.Count}
	}
}

// record takes the box at level 0 for the whole, which is no frame.
func (p *picture) record(b *model.Builder) error {
	slices.SortStableFunc(p.boxes, func(x, y *box) int { return cmp.Or(cmp.Compare(x.level, y.level), cmp.Compare(x.left, y.left)) })
	if len(p.boxes) < 2 || p.boxes[0].level != 0 || p.boxes[1].level == 0 {
		return errors.New("the picture has no one box under all its frames")
	}
	var below []*box
	for rest := p.boxes; len(rest) > 0; {
		end := slices.IndexFunc(rest, func(x *box) bool { return x.level != rest[0].level })
		if end < 0 {
			end = len(rest)
		}
		if err := stackOn(b, below, rest[:end]); err != nil {
			return err
		}
		below, rest = rest[:end], rest[end:]
	}
	entry := b.Entry("")
	entry.Set("title", model.TextValue(strings.TrimSpace(p.heading)))
	track := entry.Track(p.measure())
	for _, x := range p.boxes {
		if x.self > 0 {
			track.Add(x.stack, x.self)
		}
	}
	b.Warnf("read from a picture: small frames may be missing, and then count for their callers")
	return nil
}

// stackOn gives each box of a level the caller under its middle. Edges are rounded, so a box on
// the edge of a caller that is full belongs to the next.
func stackOn(b *model.Builder, callers, level []*box) error {
	const rounding = 0.11
	for _, x := range level {
		x.self = x.value
		if x.level == 0 {
			continue
		}
		for len(callers) > 1 && (callers[1].left < x.left+x.width/2 || callers[0].self < x.value && callers[1].left <= x.left+rounding) {
			callers = callers[1:]
		}
		caller := callers[0]
		if caller.level != x.level-1 || x.left < caller.left-rounding || x.left > caller.left+caller.width+rounding || x.value > caller.value {
			return errors.New("a box of the picture stands on none that could have called it")
		}
		caller.self -= x.value
		if caller.self < 0 {
			b.Warnf("some boxes are smaller than those on them, as rounding makes them, so the total is a little high")
		}
		x.stack = b.Push(caller.stack, b.Named(b.Text(x.name)))
	}
	return nil
}
