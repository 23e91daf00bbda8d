package model

import (
	"fmt"
	"slices"

	"flamebook/model/internal/packed"
)

// Recorder takes the samples of one track. They are all timed or all untimed, and may
// arrive in any order.
type Recorder struct {
	builder *Builder
	timing  timing
	stacks  []StackID
	times   *timestamps // nil until a sample has one
	labels  []LabelsID  // nil until a sample has some
	current LabelsID
	columns []recorded
	// addedUp is how many of the first samples may each stand for several.
	addedUp int
}

type recorded struct {
	measure Measure
	factor  int64
	per     int64
	balance int
	// values is nil while every sample has had the value first.
	values []int64
	first  int64
	// timed stands in for values in a timed track.
	timed *packed.Builder
	// squares is the sum of the squared values as they came. It is kept only once samples are added up.
	squares float64
}

func (c *recorded) at(sample int) int64 {
	if c.values == nil {
		return c.first
	}
	return c.values[sample]
}

// spellOut gives each of the samples so far a value of its own.
func (c *recorded) spellOut(samples int) {
	if c.values == nil {
		c.values = slices.Repeat([]int64{c.first}, samples)
	}
}

// Reserve makes room for n more samples. Call it with a count of what was read, never
// with a length that the input only claims. More than the memory limit allows fail the builder.
func (r *Recorder) Reserve(n int) {
	r.builder.checkFootprint(int64(n) * r.bytesPerSample())
	if r.builder.err != nil {
		return
	}
	if r.stacks == nil {
		r.stacks = make([]StackID, 0, n) // unlike Grow, this need not touch the memory yet
	}
	r.stacks = slices.Grow(r.stacks, n)
}

// Label sets the labels of the samples that follow.
func (r *Recorder) Label(labels LabelsID) { r.current = labels }

// Add records an untimed sample with one value for each measure.
func (r *Recorder) Add(stack StackID, values ...int64) {
	if r.builder.err != nil {
		return
	}
	count := len(r.stacks)
	r.addStack(stack)
	r.countSample()
	for i := range r.columns {
		column, value := &r.columns[i], values[i]
		switch {
		case column.values != nil:
			column.values = append(column.values, value)
		case count == 0:
			column.first = value
		case value != column.first:
			column.spellOut(count)
			column.values = append(slices.Grow(column.values, cap(r.stacks)-count), value)
		}
	}
	r.addUpIfDue()
}

func (r *Recorder) addStack(stack StackID) {
	if stack == 0 {
		stack = r.builder.Push(0, r.builder.Named(r.builder.Text(NoStack)))
	}
	if r.current != 0 && r.labels == nil {
		r.labels = make([]LabelsID, len(r.stacks), cap(r.stacks))
	}
	r.stacks = append(r.stacks, stack)
	if r.labels != nil {
		r.labels = append(r.labels, r.current)
	}
}

// countSample adds the latest sample to the builder's footprint.
func (r *Recorder) countSample() {
	r.builder.sampleBytes += r.bytesPerSample()
	if len(r.stacks)%checkEvery == 0 {
		r.builder.checkFootprint(0)
	}
}

// Units turns a possibly fractional amount into the value to pass to the next Add for
// the measure at the given position. Earlier values are rescaled if need be.
func (r *Recorder) Units(position int, amount Amount) int64 {
	column := &r.columns[position]
	if finer := amount.per() / column.per; finer > 1 {
		r.scale(column, finer)
		column.per = amount.per()
	}
	units, ok := multiply(amount.Units, column.per/amount.per())
	if !ok {
		r.overflow(column)
	}
	return units
}

// Lasting declares that each sample's value is a duration that starts at its time and
// ends before the next sample. A time window then cuts the samples at its edges.
func (r *Recorder) Lasting() { r.timing = lasting }

// Dumps declares that the samples are reports on the stretch before their time. A time
// window then extends to the next report.
func (r *Recorder) Dumps() { r.timing = dumps }

// Unreleased declares that the measure at position counts, for each stack, only while
// the sum of the measure at position balance is above 0, and never below 0.
func (r *Recorder) Unreleased(position, balance int) { r.columns[position].balance = balance }

func (r *Recorder) overflow(column *recorded) {
	r.builder.fail(fmt.Errorf("%s: %w", column.measure.Name, ErrOverflow))
}

func (r *Recorder) scale(column *recorded, factor int64) {
	first, fits := multiply(column.first, factor)
	column.first = first
	column.squares *= float64(factor) * float64(factor)
	for i, value := range column.values {
		var ok bool
		column.values[i], ok = multiply(value, factor)
		fits = fits && ok
	}
	if !fits || !scaleTimed(column.timed, factor) {
		r.overflow(column)
	}
}

func (r *Recorder) finish() track {
	if r.times != nil {
		return r.finishTimed()
	}
	if r.addedUp > 0 {
		r.addSquares()
	}
	t := track{timing: r.timing, stacks: trimmed(r.stacks), labels: trimmed(r.labels)}
	t.series = make([]series, len(r.columns))
	for i := range r.columns {
		column := &r.columns[i]
		if column.factor != 1 {
			r.scale(column, column.factor)
		}
		s := series{named: column.measure, per: column.per, balance: column.balance, constant: column.first, squares: column.squares}
		if !s.pack(column.values, len(r.stacks), false) {
			r.overflow(column)
		}
		t.series[i] = s
	}
	return t
}

type sampleField interface {
	~int32 | ~int64 | ~uint32 | ~float32
}

// pick returns the items at the given positions. A nil column stays nil.
func pick[T sampleField](items []T, positions []uint32) []T {
	if items == nil {
		return nil
	}
	picked := make([]T, len(positions))
	for i, position := range positions {
		picked[i] = items[position]
	}
	return picked
}

// trimmed drops the spare capacity that appending left.
func trimmed[T sampleField](items []T) []T {
	if cap(items)-len(items) <= len(items)/8 {
		return items
	}
	return append(make([]T, 0, len(items)), items...)
}
