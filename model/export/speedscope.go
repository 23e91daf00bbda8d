package export

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"regexp"
	"slices"
	"strconv"

	"flamebook/model"
	"flamebook/model/flame"
	"flamebook/model/query"
)

type speedscopeFile[Profile any] struct {
	Schema   string            `json:"$schema"`
	Name     string            `json:"name"`
	Exporter string            `json:"exporter"`
	Shared   *speedscopeFrames `json:"shared"`
	Profiles []Profile         `json:"profiles"`
}

func newSpeedscopeFile[Profile any](j *job, frames *speedscopeFrames) speedscopeFile[Profile] {
	return speedscopeFile[Profile]{"https://www.speedscope.app/file-format-schema.json", query.Name(j.Lens.Collection), "flamebook", frames, []Profile{}}
}

// speedscopeFrames numbers functions as they are first written.
type speedscopeFrames struct {
	Frames []speedscopeFrame `json:"frames"`

	collection *model.Collection
	indexes    map[model.FunctionID]int
}

func newSpeedscopeFrames(c *model.Collection) *speedscopeFrames {
	return &speedscopeFrames{[]speedscopeFrame{}, c, map[model.FunctionID]int{}}
}

func (f *speedscopeFrames) index(id model.FunctionID) int {
	if _, known := f.indexes[id]; !known {
		f.indexes[id] = len(f.Frames)
		f.Frames = append(f.Frames, newSpeedscopeFrame(f.collection.Function(id)))
	}
	return f.indexes[id]
}

type speedscopeFrame struct {
	Name string `json:"name"`
	File string `json:"file,omitempty"`
	Line int    `json:"line,omitempty"`
	Col  int    `json:"col,omitempty"`
}

var scriptPosition = regexp.MustCompile(`^(.*?):(\d+)(?::(\d+))?$`)

func newSpeedscopeFrame(function model.Function) speedscopeFrame {
	frame := speedscopeFrame{Name: function.Name, File: cmp.Or(function.Qualifier, function.File)}
	if match := scriptPosition.FindStringSubmatch(function.Qualifier); match != nil {
		frame.File = match[1]
		frame.Line, _ = strconv.Atoi(match[2])
		frame.Col, _ = strconv.Atoi(match[3]) // which may be absent
	}
	return frame
}

type speedscopeProfile struct {
	Type    string         `json:"type"`
	Name    string         `json:"name"`
	Unit    string         `json:"unit"`
	Start   int            `json:"startValue"`
	End     model.Amount   `json:"endValue"`
	Samples [][]int        `json:"samples"`
	Weights []model.Amount `json:"weights"`
}

func newSpeedscopeProfile(name, unit string, end model.Amount) speedscopeProfile {
	if unit != model.Nanoseconds && unit != model.Bytes {
		unit = "none"
	}
	return speedscopeProfile{Type: "sampled", Name: name, Unit: unit, End: end, Samples: [][]int{}, Weights: []model.Amount{}}
}

var errNegative = errors.New("speedscope cannot hold negative values; pprof and folded stacks can")

// writeSpeedscope writes one sampled profile, or for a comparison one for each side.
func writeSpeedscope(w io.Writer, j *job) error {
	chart, err := j.inTimeOrder()
	if err != nil {
		return err
	}
	if chart != nil {
		return writeSpeedscopeInOrder(w, j, chart)
	}
	sides, err := j.sides()
	if err != nil {
		return err
	}
	frames := newSpeedscopeFrames(j.Lens.Collection)
	file := newSpeedscopeFile[speedscopeProfile](j, frames)
	for _, side := range sides {
		profile, err := j.speedscopeProfile(side, frames.index)
		if err != nil {
			return err
		}
		file.Profiles = append(file.Profiles, profile)
	}
	if j.Comparing() {
		file.Profiles[0].Name, file.Profiles[1].Name = "baseline", "new"
	}
	return json.NewEncoder(w).Encode(file)
}

func (j *job) speedscopeProfile(side flame.Side, index func(model.FunctionID) int) (speedscopeProfile, error) {
	p := newSpeedscopeProfile(j.State.Measure+": "+j.Heading(), j.Lens.Unit(), side.Amount(0))
	places := map[string]int{}
	j.eachStack(side.Sum, func(functions []model.FunctionID, units int64) {
		key := fmt.Sprint(functions)
		if _, known := places[key]; !known {
			sample := make([]int, len(functions))
			for i, function := range functions {
				sample[i] = index(function)
			}
			places[key], p.Samples, p.Weights = len(p.Samples), append(p.Samples, sample), append(p.Weights, side.Amount(0))
		}
		p.Weights[places[key]].Units += units
		p.End.Units += units
	})
	if slices.ContainsFunc(p.Weights, func(weight model.Amount) bool { return weight.Units < 0 }) {
		return p, errNegative
	}
	return p, nil
}
