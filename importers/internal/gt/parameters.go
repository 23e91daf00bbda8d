package gt

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"flamebook/importers/internal/shared/jsonread"
	"flamebook/model"
)

// The indexes of the virtual machine's parameters that figures are made from.
const (
	oldSpaceParameter = 1
	fullGCsParameter  = 7
	freeParameter     = 54
)

// The indexes of those that are known to be in bytes, and in milliseconds.
var (
	byteParameters = []int64{oldSpaceParameter, 2, 3, 34, freeParameter}
	timeParameters = []int64{8, 10}
)

// vmState is the virtual machine at one moment.
type vmState struct {
	at         time.Time
	parameters []parameter
}

// A parameter has an index, or if it is an extra one, a key.
type parameter struct {
	index            int64
	key, description string
	value            model.Value
	whole            figure
}

func (s vmState) figure(index int64) figure {
	if at := slices.IndexFunc(s.parameters, func(p parameter) bool { return p.index == index }); at >= 0 {
		return s.parameters[at].whole
	}
	return figure{}
}

// vmChange is the virtual machine before and after something.
type vmChange struct{ before, after vmState }

func readChange(r *jsonread.Reader) (c vmChange) {
	for key := range r.Object() {
		switch key {
		case "sourceReport":
			c.before = readState(r)
		case "targetReport":
			c.after = readState(r)
		}
	}
	return c
}

func readState(r *jsonread.Reader) (s vmState) {
	for key := range r.Object() {
		switch {
		case key == "timestamp":
			s.at = readTime(r)
		case key == "vmParameters":
			readItems(r, func() { s.parameters = append(s.parameters, readParameter(r, "")) })
		case key == "extraParameters" && r.Peek() == jsonread.Object:
			for name := range r.Object() {
				if r.Peek() == jsonread.Object {
					s.parameters = append(s.parameters, readParameter(r, strings.Clone(name)))
				}
			}
		}
	}
	return s
}

func readParameter(r *jsonread.Reader, extra string) parameter {
	p, text := parameter{key: extra}, ""
	for key := range r.Object() {
		switch {
		case key == "index":
			p.index = readFigure(r).value
		case key == "description":
			p.description = readText(r)
		case key == "parameterValue" && r.Peek() == jsonread.Bool:
			text = fmt.Sprint(r.Bool())
		case key == "parameterValue":
			text = readText(r)
		}
	}
	amount, _, err := model.ParseAmount(text)
	p.whole.value, p.whole.known = amount.Int()
	p.whole.known = p.whole.known && err == nil
	switch {
	case err != nil:
		p.value = model.TextValue(text)
	case p.whole.known && slices.Contains(timeParameters, p.index):
		p.value = milliseconds(p.whole)
	case slices.Contains(byteParameters, p.index):
		p.value = model.NumberValue(amount, model.Bytes)
	default:
		p.value = model.NumberValue(amount, model.Count)
	}
	return p
}

// facts lists the parameters that have a value, in the order of their indexes, and then the extra ones.
func (c vmChange) facts(title string) []model.FactList {
	type identity struct {
		key   string
		index int64
	}
	var order []identity
	facts := map[identity]*model.Fact{}
	for side, state := range []vmState{c.before, c.after} {
		for _, p := range state.parameters {
			id := identity{p.key, p.index}
			if p.value.Kind() == model.Empty {
				continue
			}
			if facts[id] == nil {
				order, facts[id] = append(order, id), &model.Fact{Name: cmp.Or(p.description, p.key, fmt.Sprint("parameter ", p.index))}
			}
			if side == 0 {
				facts[id].Before = p.value
			} else {
				facts[id].Value = p.value
			}
		}
	}
	if len(order) == 0 {
		return nil
	}
	slices.SortFunc(order, func(a, b identity) int { return cmp.Or(strings.Compare(a.key, b.key), cmp.Compare(a.index, b.index)) })
	list := model.FactList{Title: title}
	for _, id := range order {
		list.Facts = append(list.Facts, *facts[id])
	}
	return []model.FactList{list}
}
