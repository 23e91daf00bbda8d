package otlp

import (
	"encoding/binary"
	"errors"
	"slices"

	"flamebook/importers/internal/shared/wire"
	"flamebook/model"
)

var (
	errTooOld = errors.New("it has no table of stacks: either it is cut short, or it is OTLP from before 1.8; export it with a collector from v0.136 on")
	errLayout = errors.New("its samples fit no layout of OTLP from 1.8 to 1.11")
)

type resource struct {
	attributes []model.Label
	profiles   []*profile
}

type profile struct {
	measure, periodType    model.Measure
	time, duration, period int64
	samples                [][]byte
}

type sample struct {
	stack, link               uint64
	attributes, values, times []uint64
}

// A layout is the numbers of the fields of Sample that have moved.
type layout struct{ attributes, link, values int }

// layouts are those of 1.10 and of 1.8. No field says which version wrote a message.
var layouts = []layout{{attributes: 2, link: 3, values: 4}, {values: 2, attributes: 3, link: 4}}

func (d *dictionary) readMessage(data []byte) (resources []resource) {
	d.each(data, func(f *wire.Message) {
		if f.Number == dictionaryField && f.IsBytes() {
			d.read(f.Bytes())
		}
	})
	d.each(data, func(f *wire.Message) {
		switch {
		case f.Number != resourcesField:
		case len(d.tables[stackTable]) == 0 && hasProfile(f.Bytes()):
			d.err = errTooOld
		default:
			resources = append(resources, d.readResource(f.Bytes()))
		}
	})
	return resources
}

// within visits the messages in one field of a message.
func (d *dictionary) within(data []byte, field int, visit func([]byte)) {
	d.each(data, func(f *wire.Message) {
		if f.Number == field {
			visit(f.Bytes())
		}
	})
}

func (d *dictionary) readResource(data []byte) (r resource) {
	d.within(data, 1, func(inner []byte) {
		d.within(inner, 1, func(pair []byte) { r.attributes = append(r.attributes, d.pair(pair, 0)) })
	})
	d.within(data, 2, func(scope []byte) {
		d.within(scope, 2, func(p []byte) { r.profiles = append(r.profiles, d.readProfile(p)) })
	})
	return r
}

func (d *dictionary) readProfile(data []byte) *profile {
	var p profile
	d.each(data, func(f *wire.Message) {
		switch f.Number {
		case 1:
			p.measure = d.measure(f.Bytes())
		case 2:
			p.samples = append(p.samples, f.Bytes())
		case 3:
			p.time = f.Int()
		case 4:
			p.duration = f.Int()
		case 5:
			p.periodType = d.measure(f.Bytes())
		case 6:
			p.period = f.Int()
		}
	})
	return &p
}

// layoutOf returns the first layout under which all of a message's samples make sense.
func (d *dictionary) layoutOf(resources []resource) (layout, error) {
	var s sample
	for _, l := range layouts {
		misfits := func(p *profile) bool {
			return slices.ContainsFunc(p.samples, func(data []byte) bool { return !s.read(data, l) || !d.holds(&s) })
		}
		if !slices.ContainsFunc(resources, func(r resource) bool { return slices.ContainsFunc(r.profiles, misfits) }) {
			return l, nil
		}
	}
	return layout{}, errLayout
}

func (d *dictionary) holds(s *sample) bool {
	return d.has(stackTable, s.stack) && d.has(linkTable, s.link) &&
		!slices.ContainsFunc(s.attributes, func(at uint64) bool { return !d.has(attributeTable, at) })
}

// read reports whether the sample fits the layout.
func (s *sample) read(data []byte, l layout) bool {
	const stackField, timesField, timeSize = 1, 5, 8
	*s = sample{attributes: s.attributes[:0], values: s.values[:0], times: s.times[:0]}
	f := wire.Read(data)
	for f.Next() {
		switch {
		case f.Number == stackField:
			s.stack = f.Uint()
		case f.Number == l.attributes:
			s.attributes = f.Uints(s.attributes)
		case f.Number == l.link:
			s.link = f.Uint()
		case f.Number == l.values:
			s.values = f.Uints(s.values)
		case f.Number != timesField:
		case !f.IsBytes():
			s.times = append(s.times, f.Uint())
		case len(f.Bytes())%timeSize != 0:
			return false
		default:
			for time := range slices.Chunk(f.Bytes(), timeSize) {
				s.times = append(s.times, binary.LittleEndian.Uint64(time))
			}
		}
	}
	values, times := len(s.values), len(s.times)
	return f.Err() == nil && values+times > 0 && (values == times || values <= 1 || times == 0)
}
