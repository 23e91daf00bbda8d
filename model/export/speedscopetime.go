package export

import (
	"encoding/json"
	"io"
	"slices"

	"flamebook/model"
	"flamebook/model/paint"
)

// A timedSample has its frames as speedscope numbers them.
type timedSample struct {
	start  int64
	frames []int
	value  model.Amount
}

type speedscopeEvents struct {
	Type   string            `json:"type"`
	Name   string            `json:"name"`
	Unit   string            `json:"unit"`
	Start  int64             `json:"startValue"`
	End    int64             `json:"endValue"`
	Events []speedscopeEvent `json:"events"`
}

type speedscopeEvent struct {
	Type  string `json:"type"`
	Frame int    `json:"frame"`
	At    int64  `json:"at"`
}

// writeSpeedscopeInOrder writes a profile for each lane. speedscope takes a call's length for its
// value, so calls stand at their true times only where the two are the same. Other samples keep
// their order and their values, and lose the pauses between them.
func writeSpeedscopeInOrder(w io.Writer, j *job, chart *paint.ChartSubject) error {
	frames, lanes, placed := newSpeedscopeFrames(chart.Collection), make([][]timedSample, len(chart.Lanes)), chart.Unit == model.Nanoseconds
	for i, lane := range chart.Lanes {
		if err := j.ctx.Err(); err != nil {
			return err
		}
		lanes[i] = timedSamples(lane, chart.Window, frames)
		if slices.ContainsFunc(lanes[i], func(s timedSample) bool { return s.value.Units < 0 }) {
			return errNegative
		}
		placed = placed && followEachOther(lanes[i])
	}
	if placed {
		file := newSpeedscopeFile[speedscopeEvents](j, frames)
		for i, lane := range chart.Lanes {
			file.Profiles = append(file.Profiles, eventsOf(lane, lanes[i]))
		}
		return json.NewEncoder(w).Encode(file)
	}
	file := newSpeedscopeFile[speedscopeProfile](j, frames)
	for i, lane := range chart.Lanes {
		profile := newSpeedscopeProfile(lane.Heading, chart.Unit, lane.Sequence.Total(chart.Window))
		for _, sample := range lanes[i] {
			profile.Samples, profile.Weights = append(profile.Samples, sample.frames), append(profile.Weights, sample.value)
		}
		file.Profiles = append(file.Profiles, profile)
	}
	return json.NewEncoder(w).Encode(file)
}

func timedSamples(lane paint.ChartLane, window model.Window, frames *speedscopeFrames) (samples []timedSample) {
	var indexes []int
	lane.Sequence.Each(window, func(start int64, stack []model.FrameID, value model.Amount) {
		indexes = indexes[:0]
		for _, frame := range stack {
			indexes = append(indexes, frames.index(frames.collection.FunctionOf(frame)))
		}
		sample := timedSample{start: max(start, lane.Window.From), value: value}
		if last := len(samples) - 1; last >= 0 && slices.Equal(samples[last].frames, indexes) {
			sample.frames = samples[last].frames
		} else {
			sample.frames = slices.Clone(indexes)
		}
		samples = append(samples, sample)
	})
	return samples
}

// followEachOther reports whether the values are whole durations, none of which overlaps the next.
func followEachOther(samples []timedSample) bool {
	for i, sample := range samples {
		if sample.value.Per != 1 || sample.start+sample.value.Units < 0 || i > 0 && sample.start-samples[i-1].start < samples[i-1].value.Units {
			return false
		}
	}
	return true
}

func eventsOf(lane paint.ChartLane, samples []timedSample) speedscopeEvents {
	p := speedscopeEvents{Type: "evented", Name: lane.Heading, Unit: model.Nanoseconds, Start: lane.Window.From, End: lane.Window.From, Events: []speedscopeEvent{}}
	var open []int
	closeBeyond := func(depth int) {
		for ; len(open) > depth; open = open[:len(open)-1] {
			p.Events = append(p.Events, speedscopeEvent{"C", open[len(open)-1], p.End})
		}
	}
	for _, sample := range samples {
		shared := 0
		for sample.start == p.End && shared < min(len(open), len(sample.frames)) && open[shared] == sample.frames[shared] {
			shared++
		}
		closeBeyond(shared)
		for _, frame := range sample.frames[shared:] {
			p.Events = append(p.Events, speedscopeEvent{"O", frame, sample.start})
		}
		open, p.End = sample.frames, sample.start+sample.value.Units
	}
	closeBeyond(0)
	return p
}
