package simpleperf

import (
	"cmp"
	"errors"
	"slices"

	"flamebook/importers/internal/shared/limit"
	"flamebook/importers/internal/shared/sampled"
	"flamebook/importers/internal/shared/wire"
)

// report holds the records until the end: files and threads follow the samples that refer to them.
type report struct {
	stacks     *sampled.Stacks[place]
	samples    []sample
	files      map[uint32]*file
	threads    map[int32]threadInfo
	switchedOn map[int32][]int64 // times, by thread

	events       []string
	app, sdk     string
	offCPU       bool
	stated, lost uint64 // the samples that the report says it has, and lacks
	unfinished   int    // stacks that could not be unwound to their root
	chain        []place
}

type sample struct {
	time, weight int64
	stack        sampled.Stack
	tid          int32
	event        uint32
}

type place struct {
	address uint64
	file    uint32
	symbol  int32 // -1 without a name
}

type file struct {
	path           string
	names, mangled []string
}

type threadInfo struct {
	pid  int64
	name string
}

func newReport(limits limit.Limits) *report {
	return &report{
		stacks: sampled.NewStacks[place](limits),
		files:  map[uint32]*file{}, threads: map[int32]threadInfo{}, switchedOn: map[int32][]int64{},
	}
}

// The fields of the Record message, of which each record has one.
const (
	sampleField = iota + 1
	lostField
	fileField
	threadField
	metaField
	switchField
)

func (r *report) record(data []byte) error {
	fields := wire.Read(data)
	for fields.Next() {
		if fields.Number > switchField {
			continue
		}
		m := wire.Read(fields.Bytes())
		switch fields.Number {
		case sampleField:
			r.sample(&m)
		case lostField:
			r.tally(&m)
		case fileField:
			r.file(&m)
		case threadField:
			r.thread(&m)
		case metaField:
			r.meta(&m)
		case switchField:
			r.contextSwitch(&m)
		}
		fields.Fail(m.Err())
	}
	return cmp.Or(r.stacks.Err(), fields.Err())
}

func uintField(m *wire.Message, number int) (value uint64) {
	for m.Next() {
		if m.Number == number {
			value = m.Uint()
		}
	}
	return value
}

func (r *report) tally(m *wire.Message) {
	for m.Next() {
		switch m.Number {
		case 1:
			r.stated += m.Uint()
		case 2:
			r.lost += m.Uint()
		}
	}
}

func (r *report) sample(m *wire.Message) {
	var s sample
	r.chain = r.chain[:0]
	for m.Next() {
		switch m.Number {
		case 1:
			s.time = m.Int()
		case 2:
			s.tid = int32(m.Int())
		case 3:
			r.chain = append(r.chain, readPlace(m))
		case 4:
			s.weight = m.Int()
		case 5:
			s.event = uint32(m.Uint())
		case 6:
			const errorCode = 3
			if result := wire.Read(m.Bytes()); uintField(&result, errorCode) != 0 {
				r.unfinished++
			}
		}
	}
	if s.time < 0 || s.weight < 0 {
		m.Fail(errors.New("a sample's time or event count is too large"))
	}
	if m.Err() == nil {
		for _, at := range slices.Backward(r.chain) {
			s.stack = r.stacks.Push(s.stack, at)
		}
		r.samples = append(r.samples, s)
	}
}

func readPlace(parent *wire.Message) (at place) {
	m := wire.Read(parent.Bytes())
	for m.Next() {
		switch m.Number {
		case 1:
			at.address = m.Uint()
		case 2:
			at.file = uint32(m.Uint())
		case 3:
			at.symbol = int32(m.Int())
		}
	}
	parent.Fail(m.Err())
	return at
}

func (r *report) file(m *wire.Message) {
	var id uint32
	f := &file{}
	for m.Next() {
		switch m.Number {
		case 1:
			id = uint32(m.Uint())
		case 2:
			f.path = string(m.Bytes())
		case 3:
			f.names = append(f.names, string(m.Bytes()))
		case 4:
			f.mangled = append(f.mangled, string(m.Bytes()))
		}
	}
	r.files[id] = f
}

func (r *report) thread(m *wire.Message) {
	var tid int32
	var info threadInfo
	for m.Next() {
		switch m.Number {
		case 1:
			tid = int32(m.Int())
		case 2:
			info.pid = int64(int32(m.Int()))
		case 3:
			info.name = string(m.Bytes())
		}
	}
	r.threads[tid] = info
}

func (r *report) meta(m *wire.Message) {
	for m.Next() {
		switch m.Number {
		case 1:
			r.events = append(r.events, string(m.Bytes()))
		case 2:
			r.app = string(m.Bytes())
		case 4:
			r.sdk = string(m.Bytes())
		case 6:
			r.offCPU = m.Bool()
		}
	}
}

func (r *report) contextSwitch(m *wire.Message) {
	var on bool
	var time int64
	var tid int32
	for m.Next() {
		switch m.Number {
		case 1:
			on = m.Bool()
		case 2:
			time = m.Int()
		case 3:
			tid = int32(m.Int())
		}
	}
	if on && m.Err() == nil {
		r.switchedOn[tid] = append(r.switchedOn[tid], time)
	}
}
