package pprof

import (
	"errors"
	"fmt"
	"slices"

	"flamebook/importers/internal/shared/wire"
	"flamebook/model"
)

// The fields of the Sample message.
const (
	stackField = iota + 1
	valueField
	labelField
)

// baseLabel marks the samples that pprof -diff_base subtracted.
var baseLabel = model.Label{Key: "pprof::base", Text: "true"}

func (d *decoder) readSamples(entry *model.Draft) {
	var measures []model.Measure
	for _, at := range d.messages[sampleTypeField] {
		measures = append(measures, d.valueType(d.message(at)))
	}
	if len(measures) == 0 && len(d.messages[sampleField]) > 0 {
		d.fail(errors.New("it has samples but no sample types"))
	}
	track := entry.Track(measures...)
	track.Reserve(len(d.messages[sampleField]))
	d.recallStacks()
	for i := range d.messages[sampleField] {
		d.readValuesAndLabels(i)
		if d.err == nil && len(d.values) != len(measures) {
			d.err = fmt.Errorf("a sample has %d values for %d sample types", len(d.values), len(measures))
		}
		if d.err != nil || d.builder.Err() != nil {
			return
		}
		if slices.Contains(d.labels, baseLabel) {
			entry.Origin.BaseLabel = baseLabel.Key
		}
		track.Label(d.builder.Labels(d.labels...))
		track.Add(d.stack(i), d.values...)
	}
}

func (d *decoder) readValuesAndLabels(sample int) {
	d.raw, d.values, d.labels = d.raw[:0], d.values[:0], d.labels[:0]
	fields := d.message(d.messages[sampleField][sample])
	for fields.Next() {
		switch fields.Number {
		case valueField:
			d.raw = fields.Uints(d.raw)
		case labelField:
			d.readLabel(wire.Read(fields.Bytes()))
		}
	}
	d.fail(fields.Err())
	for _, value := range d.raw {
		d.values = append(d.values, int64(value))
	}
}

func (d *decoder) readLabel(fields wire.Message) {
	var key, text, number, unit int64
	for fields.Next() {
		switch fields.Number {
		case 1:
			key = fields.Int()
		case 2:
			text = fields.Int()
		case 3:
			number = fields.Int()
		case 4:
			unit = fields.Int()
		}
	}
	d.fail(fields.Err())
	switch {
	case text != 0:
		d.labels = append(d.labels, model.Label{Key: d.string(key), Text: d.string(text)})
	case number != 0 || unit != 0: // with neither, pprof sees no label
		d.labels = append(d.labels, model.Label{Key: d.string(key), Numeric: true, Number: number, Unit: d.string(unit)})
	}
}
