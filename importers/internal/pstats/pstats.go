// Package pstats reads the call graphs of Python's cProfile and profile.
package pstats

import (
	"errors"
	"fmt"
	"math"
	"slices"

	"flamebook/importers/internal/shared/binread"
	"flamebook/importers/internal/shared/callgraph"
	"flamebook/importers/internal/shared/calltree"
	"flamebook/importers/internal/shared/member"
	"flamebook/importers/internal/shared/standard"
	"flamebook/model"
)

// Format gives one entry.
var Format = member.Format{Name: "pstats", Sniff: sniff, Read: read}

var errShape = errors.New("an entry is not that of a function in a profile")

// sniff decodes the first key, since the file has no magic number.
func sniff(m *member.Member) bool {
	if len(m.Head) < 2 || m.Head[0]&^keptFlag != dictionaryKind {
		return false
	}
	u := unmarshaler{Cursor: binread.New(m.Head, 1)}
	if m.Head[0]&keptFlag != 0 {
		u.kept = []*value{{}}
	}
	return isFunction(u.read(1)) && u.Err() == nil
}

func isFunction(key *value) bool { return key.is(textKind, numberKind, textKind) }

type profile struct {
	places      []calltree.Place
	numbers     map[calltree.Place]int
	calls       []callgraph.Call
	wall, count callgraph.Costs
	err         error
}

func read(m *member.Member, b *model.Builder) error {
	data, err := m.Bytes()
	if err != nil {
		return err
	}
	u := unmarshaler{Cursor: binread.New(data, 0)}
	functions := u.read(0)
	if u.Err() != nil {
		return u.FileErr()
	}
	if functions.kind != dictionaryKind {
		return errors.New("it is no dictionary of functions")
	}
	if len(u.Rest()) > 0 {
		b.Partialf("more data follows the profile")
	}
	p := profile{
		numbers: map[calltree.Place]int{},
		wall:    callgraph.Costs{Measure: standard.Wall, Inclusive: true}, count: callgraph.Costs{Measure: standard.Calls},
	}
	for pair := range slices.Chunk(functions.items, 2) {
		p.add(pair[0], pair[1])
	}
	if p.err != nil || len(p.places) == 0 {
		return p.err
	}
	entry := b.Entry("")
	entry.Default = standard.Wall.Name
	entry.Describe(standard.Wall.Name, standard.Exact)
	entry.Describe(standard.Calls.Name, standard.Exact)
	callgraph.Graph{Frames: calltree.Frames(b, p.places), Calls: p.calls}.Record(b, entry, p.wall, p.count)
	return nil
}

func (p *profile) add(key, figures *value) {
	const calls, self, cumulative, callers = 1, 2, 3, 4
	if !figures.is(numberKind, numberKind, numberKind, numberKind, dictionaryKind) {
		p.err = errShape
		return
	}
	f := p.function(key)
	p.wall.Self[f], p.count.Self[f] = p.whole(figures.items[self].number*1e9), p.whole(figures.items[calls].number)
	for pair := range slices.Chunk(figures.items[callers].items, 2) {
		count, wall := pair[1].number, pair[1].number
		if edge := pair[1]; edge.is(numberKind, numberKind, numberKind, numberKind) {
			count, wall = edge.items[0].number, edge.items[cumulative].number*1e9
		} else {
			p.wall.Inclusive = false // the module profile has only a count for each caller
		}
		p.calls = append(p.calls, callgraph.Call{Caller: p.function(pair[0]), Callee: f})
		p.wall.Calls, p.count.Calls = append(p.wall.Calls, p.whole(wall)), append(p.count.Calls, p.whole(count))
	}
}

func (p *profile) whole(number float64) int64 {
	if math.IsNaN(number) || math.Abs(number) >= math.MaxInt64 {
		p.err = fmt.Errorf("%g is no time or count", number)
		return 0
	}
	return int64(math.Round(number))
}

func (p *profile) function(key *value) int {
	var place calltree.Place
	if isFunction(key) {
		place = calltree.Place{File: key.items[0].text, StartLine: int64(key.items[1].number), Name: key.items[2].text}
	} else {
		p.err = errShape
	}
	if place.File == "~" { // a built-in function
		place.File = ""
	}
	if _, known := p.numbers[place]; !known {
		p.numbers[place], p.places = len(p.places), append(p.places, place)
		p.wall.Self, p.count.Self = append(p.wall.Self, 0), append(p.count.Self, 0)
	}
	return p.numbers[place]
}
