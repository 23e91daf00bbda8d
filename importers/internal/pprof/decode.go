package pprof

import (
	"errors"
	"fmt"
	"sync"
	"time"

	"flamebook/importers/internal/shared/member"
	"flamebook/importers/internal/shared/sampled"
	"flamebook/importers/internal/shared/symbols"
	"flamebook/importers/internal/shared/wire"
	"flamebook/model"
)

var (
	errNeedsPruning = errors.New("the profile has drop_frames")
	errCutShort     = errors.New("cut short")
)

// decoder's slices are reused from one profile to the next.
type decoder struct {
	member  *member.Member
	builder *model.Builder
	data    []byte
	err     error

	// Fields come in any order, so a first pass only notes where they are.
	messages [stringField + 1][]extent
	numbers  [docURLField + 1]int64
	period   []byte
	comments []uint64

	// These are by position in the profile.
	texts        []text
	mappings     []mapping
	functions    []function
	locations    []location
	fingerprints []model.Fingerprint // of the samples' stacks
	recalled     []model.StackID

	mappingIDs, functionIDs, locationIDs idTable

	frames     []model.FrameID
	mostFrames int // of one location

	// symbolized has the locations that a binary named before the profile was pruned.
	symbolized map[uint64]bool
	unnamed    sampled.Unnamed

	parsed parsedLocation
	ids    []uint64
	raw    []uint64
	values []int64
	labels []model.Label
}

// text has what was worked out of one string so far.
type text struct {
	fingerprint fingerprint
	id          model.TextID
}

type extent struct{ start, end int }

func (e extent) len() int { return e.end - e.start }

var decoders = sync.Pool{New: func() any { return new(decoder) }}

func decode(m *member.Member, data []byte, b *model.Builder, symbolized map[uint64]bool) error {
	d := decoders.Get().(*decoder)
	d.member, d.builder, d.data, d.err = m, b, data, nil
	d.symbolized, d.unnamed = symbolized, sampled.Unnamed{}
	defer func() {
		d.member, d.builder, d.data, d.period, d.symbolized = nil, nil, nil, nil, nil
		decoders.Put(d)
	}()
	if err := d.index(); errors.Is(err, wire.ErrCutShort) {
		return errCutShort
	} else if err != nil {
		return fmt.Errorf("damaged profile: %w", err)
	}
	if len(d.bytes(d.numbers[dropFramesField])) > 0 {
		return errNeedsPruning
	}
	b.Distinct()
	entry := b.Entry("")
	d.readMappings(entry)
	d.readFunctions()
	d.readLocations()
	if d.err == nil {
		d.readSamples(entry)
	}
	d.describe(entry)
	// A profiler that names its own frames leaves a few in system libraries, which is no news.
	if len(d.messages[functionField]) == 0 || len(symbolized) > 0 {
		d.unnamed.Warn(b, symbols.Advice)
	}
	if d.err != nil {
		return fmt.Errorf("damaged profile: %w", d.err)
	}
	return nil
}

func (d *decoder) fail(err error) {
	if err != nil && d.err == nil {
		d.err = err
	}
}

func (d *decoder) index() error {
	for i := range d.messages {
		d.messages[i] = d.messages[i][:0]
	}
	clear(d.numbers[:])
	d.comments = d.comments[:0]
	fields := wire.Read(d.data)
	for fields.Next() {
		switch number := fields.Number; {
		case number >= sampleTypeField && number <= stringField:
			length := len(fields.Bytes())
			d.messages[number] = append(d.messages[number], extent{fields.Offset() - length, fields.Offset()})
		case number == periodTypeField:
			d.period = fields.Bytes()
		case number == commentField:
			d.comments = fields.Uints(d.comments)
		case number == timeField && d.numbers[timeField] != 0:
			return errJoined
		case number > stringField && number <= docURLField:
			d.numbers[number] = fields.Int()
		}
	}
	texts := d.messages[stringField]
	switch {
	case fields.Err() != nil:
		return fields.Err()
	case len(texts) == 0:
		return wire.ErrCutShort // Go writes the string table last
	case texts[0].end > texts[0].start:
		return errors.New("its string table does not begin with the empty string")
	}
	d.texts = resized(d.texts, len(texts))
	return nil
}

func (d *decoder) message(at extent) wire.Message { return wire.Read(d.data[at.start:at.end]) }

func (d *decoder) bytes(index int64) []byte {
	texts := d.messages[stringField]
	if index < 0 || index >= int64(len(texts)) {
		d.fail(fmt.Errorf("string %d is missing, as if the file were cut short", index))
		return nil
	}
	return d.data[texts[index].start:texts[index].end]
}

func (d *decoder) string(index int64) string { return string(d.bytes(index)) }

func (d *decoder) text(index int64) model.TextID {
	raw := d.bytes(index)
	if len(raw) == 0 {
		return 0
	}
	if d.texts[index].id == 0 {
		d.texts[index].id = d.builder.Bytes(raw)
	}
	return d.texts[index].id
}

func (d *decoder) textFingerprint(index int64) (none fingerprint) {
	raw := d.bytes(index)
	if len(raw) == 0 {
		return none
	}
	if d.texts[index].fingerprint == none {
		d.texts[index].fingerprint = fingerprintOf(raw)
	}
	return d.texts[index].fingerprint
}

func (d *decoder) valueType(fields wire.Message) (measure model.Measure) {
	for fields.Next() {
		switch fields.Number {
		case 1:
			measure.Name = d.string(fields.Int())
		case 2:
			measure.Unit = d.string(fields.Int())
		}
	}
	d.fail(fields.Err())
	return measure
}

func (d *decoder) describe(entry *model.Draft) {
	entry.Default = d.string(d.numbers[defaultTypeField])
	entry.Origin.PeriodType, entry.Origin.Period = d.valueType(wire.Read(d.period)), d.numbers[periodField]
	entry.Origin.DocURL = d.string(d.numbers[docURLField])
	var comments []byte
	for i, index := range d.comments {
		entry.Origin.Comments = append(entry.Origin.Comments, d.string(int64(index)))
		const longestCell = 1000
		if i > 0 && len(comments) < longestCell {
			comments = append(comments, "; "...)
		}
		if len(comments) < longestCell {
			comments = append(comments, d.bytes(int64(index))...)
		}
	}
	entry.Set("comment", model.TextValue(string(comments)))
	if nanos := d.numbers[timeField]; nanos != 0 {
		entry.Set(model.TimeColumn, model.TimeValue(time.Unix(0, nanos)))
	}
	if nanos := d.numbers[durationField]; nanos != 0 {
		entry.Set(model.DurationColumn, model.NumberValue(model.Whole(nanos), model.Nanoseconds))
	}
	if mappings := entry.Origin.Mappings; len(mappings) > 0 {
		entry.Set(model.ProcessColumn, model.TextValue(model.BaseName(mappings[0].File)))
	}
}
