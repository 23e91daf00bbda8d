package nativeheap

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"

	"flamebook/importers/internal/shared/lazy"
	"flamebook/importers/internal/shared/member"
	"flamebook/importers/internal/shared/sampled"
	"flamebook/importers/internal/shared/standard"
	"flamebook/importers/internal/shared/symbols"
	"flamebook/importers/internal/shared/text"
	"flamebook/importers/internal/shared/thread"
	"flamebook/model"
)

// Jemalloc gives one entry for each thread.
var Jemalloc = member.Format{Name: "jemalloc", Sniff: beginsWith(`^heap_v2/\d+$`), Read: readJemalloc}

var (
	countsLine  = lazy.Regexp(`^t(\*|\d+): (\d+): (\d+) \[(\d+): (\d+)\] ?(.*)$`)
	mappingLine = lazy.Regexp(`^([0-9a-f]+)-([0-9a-f]+) ..x. ([0-9a-f]+) \S+ \d+ +(\S.*)$`)

	jemallocMeasures = []model.Measure{standard.InUseObjects, standard.InUseSpace, standard.AllocObjects, standard.AllocSpace}
)

// counts has a value for each of jemallocMeasures.
type counts [4]int64

type threadCounts struct {
	id, name string
	counts
}

// A site is a stack's counts, in all and by thread.
type site struct {
	addresses []uint64
	all       counts
	threads   []threadCounts
}

type mapping struct {
	start, limit, offset uint64
	path                 string
}

// heapDump is held to its end, where the mappings are.
type heapDump struct {
	period int64
	// sites begins with the totals, which have no stack.
	sites    []site
	mappings []mapping
	hasMaps  bool

	builder *model.Builder
	namer   *symbols.Namer
	places  map[uint64]place
	unnamed sampled.Unnamed
}

func readJemalloc(m *member.Member, b *model.Builder) error {
	d := heapDump{sites: []site{{}}, builder: b, namer: m.Namer(b), places: map[uint64]place{}, unnamed: sampled.Unnamed{}}
	lines := m.Lines()
	var err error
	for err == nil && lines.Next() {
		if !d.take(strings.TrimSpace(string(lines.Bytes()))) {
			err = fmt.Errorf("line %d is no line of a jemalloc profile", lines.Number())
		}
	}
	if err == nil && !d.hasMaps {
		err = errors.New("the file lacks its closing map of libraries, and may be cut short")
	}
	if err := m.Salvage(b, cmp.Or(lines.Err(), err), len(d.sites) > 1); err != nil {
		return err
	}
	return d.record()
}

func (d *heapDump) take(line string) (fits bool) {
	period, isFirst := strings.CutPrefix(line, "heap_v2/")
	switch {
	case isFirst:
		d.period = text.Int(period)
		return len(d.sites) == 1
	case d.hasMaps:
		if match := mappingLine().FindStringSubmatch(line); match != nil {
			d.mappings = append(d.mappings, mapping{text.Address("0x" + match[1]), text.Address("0x" + match[2]), text.Address("0x" + match[3]), match[4]})
		}
	case line == "MAPPED_LIBRARIES:":
		d.hasMaps = true
	case strings.HasPrefix(line, "@"):
		var s site
		for address := range strings.FieldsSeq(line[1:]) {
			s.addresses = append(s.addresses, text.Address(address))
		}
		d.sites = append(d.sites, s)
	case line != "" && !strings.HasPrefix(line, "f:"): // the age of one live object
		match := countsLine().FindStringSubmatch(line)
		if match == nil {
			return false
		}
		s, c := &d.sites[len(d.sites)-1], counts{text.Int(match[2]), text.Int(match[3]), text.Int(match[4]), text.Int(match[5])}
		if match[1] == "*" {
			s.all = c
		} else {
			s.threads = append(s.threads, threadCounts{match[1], match[6], c})
		}
	}
	return true
}

// scaled undoes the sampling for a part of a site's counts, by the mean size of the site's objects.
func (d *heapDump) scaled(part, all counts) (c counts, fits bool) {
	for i := range c {
		objects, bytes, scale := float64(all[i&^1]), float64(all[i|1]), 1.0
		if objects > 0 && bytes > 0 && d.period > 0 {
			scale = -1 / math.Expm1(-bytes/objects/float64(d.period))
		}
		value := math.Round(float64(part[i]) * scale)
		if value >= math.MaxInt64 {
			return c, false
		}
		c[i] = int64(value)
	}
	return c, true
}

func (d *heapDump) record() error {
	measures := jemallocMeasures
	if d.sites[0].all[2] == 0 { // without prof_accum
		measures = measures[:2]
	}
	tracks := map[string]*model.Recorder{}
	trackOf := func(t threadCounts) *model.Recorder {
		if tracks[t.id] == nil {
			entry := thread.Entry(d.builder, thread.ID{TID: t.id, Thread: t.name})
			entry.Default, entry.Origin = standard.InUseSpace.Name, model.Origin{PeriodType: model.Measure{Name: "space", Unit: model.Bytes}, Period: d.period}
			tracks[t.id] = entry.Track(measures...)
		}
		return tracks[t.id]
	}
	for _, t := range d.sites[0].threads {
		trackOf(t)
	}
	for _, s := range d.sites[1:] {
		stack := d.stack(s.addresses)
		// Rounding the running sum keeps the threads' parts equal to the whole.
		var sum, given counts
		for _, t := range append(s.threads, threadCounts{name: "other threads", counts: s.all}) {
			for i := range sum {
				sum[i] += min(t.counts[i], s.all[i]-sum[i])
			}
			due, fits := d.scaled(sum, s.all)
			if !fits {
				return model.ErrOverflow
			}
			if due != given {
				trackOf(t).Add(stack, []int64{due[0] - given[0], due[1] - given[1], due[2] - given[2], due[3] - given[3]}[:len(measures)]...)
			}
			given = due
		}
	}
	d.unnamed.Warn(d.builder, symbols.Advice)
	return nil
}

// stack ends where the allocator is first entered.
func (d *heapDump) stack(addresses []uint64) (stack model.StackID) {
	for _, address := range slices.Backward(addresses) {
		if _, known := d.places[address]; !known {
			d.places[address] = d.place(address - 1) // within the call
		}
		p := d.places[address]
		for _, frame := range p.frames[:p.own] {
			stack = d.builder.Push(stack, frame)
		}
		if p.own < len(p.frames) || p.own == 0 {
			break
		}
	}
	return stack
}

func (d *heapDump) place(address uint64) place {
	b := d.builder
	at := slices.IndexFunc(d.mappings, func(m mapping) bool { return m.start <= address && address < m.limit })
	if at < 0 {
		return place{[]model.FrameID{b.Frame(model.Frame{Address: address})}, 1}
	}
	m := d.mappings[at]
	if strings.HasPrefix(model.BaseName(m.path), "libjemalloc") {
		return place{}
	}
	module := symbols.Module{Path: m.path, MappedEnd: m.limit - m.start + m.offset}
	unnamed := model.Frame{Module: b.Module(m.path, ""), Address: address - m.start + m.offset}
	calls := d.namer.Lookup(module, unnamed.Address)
	if len(calls) == 0 {
		d.unnamed.Add(m.path, 1)
		return place{[]model.FrameID{b.Frame(unnamed)}, 1}
	}
	p := place{frames: d.namer.Frames(module, unnamed.Address, unnamed)}
	p.own = slices.IndexFunc(calls, func(f symbols.Frame) bool { return allocator().MatchString(f.Name) })
	if p.own < 0 {
		p.own = len(p.frames)
	}
	return p
}
