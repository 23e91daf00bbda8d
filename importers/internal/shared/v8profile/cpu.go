// Package v8profile reads the call trees of V8's profilers, and weighs the samples of CPU
// profiles. Those come as files of their own, and in chunks inside traces.
package v8profile

import (
	"cmp"

	"flamebook/importers/internal/shared/jsonread"
)

// microseconds is the decimal places by which V8's times move to become nanoseconds.
const microseconds = 3

// CPU is one run of the profiler on one thread, or a chunk of it. Times are nanoseconds.
type CPU struct {
	Tree
	start, end int64
	samples    numbers // the id of each sample's node
	times      numbers
	// timesAreGaps is false of the old form, which has no timeDeltas.
	timesAreGaps        bool
	cutShort, isOldForm bool
}

// NewCPU returns an empty profile that begins at a time, unless what it reads says otherwise.
func NewCPU(frames *Frames, start int64) *CPU { return &CPU{Tree: NewTree(frames), start: start} }

// Start returns when the profiler was started.
func (p *CPU) Start() int64 { return p.start }

// Duration returns how long the profile says it ran, or 0.
func (p *CPU) Duration() int64 { return max(0, p.end-p.start) }

// IsEmpty reports whether the profile has neither nodes nor samples.
func (p *CPU) IsEmpty() bool { return len(p.nodes)+p.samples.count == 0 }

// Read reads a profile in either form.
func (p *CPU) Read(r *jsonread.Reader) {
	var start, end float64
	unit := 1e3
	for key := range r.Object() {
		switch key {
		case "nodes":
			p.readList(r)
		case "head":
			p.ReadNested(r)
			p.isOldForm, unit = true, 1e9 // the old form gives its start and end in seconds
		case "startTime":
			start = r.Float()
		case "endTime":
			end = r.Float()
		case "samples":
			p.samples = readNumbers(r, 1, func() int64 { return int64(p.frames.readID(r)) })
		case "timeDeltas":
			p.ReadDeltas(r)
		case "timestamps":
			if times := readTimes(r); !p.timesAreGaps {
				p.times = times
			}
		}
	}
	p.start, p.end = nanoseconds(start, unit), nanoseconds(cmp.Or(end, start), unit)
	p.cutShort = r.Err() != nil
}

// ReadDeltas reads the list timeDeltas, which a trace has beside the profile.
func (p *CPU) ReadDeltas(r *jsonread.Reader) {
	if gaps := readTimes(r); gaps.count > 0 {
		p.times, p.timesAreGaps = gaps, true
	}
}

// nanoseconds scales the whole part alone, which a float of that size could not hold exactly.
func nanoseconds(time, unit float64) int64 {
	whole := int64(time)
	return whole*int64(unit) + int64((time-float64(whole))*unit+0.5)
}

// Join adds a later chunk.
func (p *CPU) Join(chunk *CPU) {
	p.nodes, p.calls = append(p.nodes, chunk.nodes...), append(p.calls, chunk.calls...)
	p.samples.join(chunk.samples)
	if chunk.timesAreGaps {
		p.times.join(chunk.times)
		p.timesAreGaps = true
	}
}
