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

type speedscopeFile struct {
	Schema   string `json:"$schema"`
	Name     string `json:"name"`
	Exporter string `json:"exporter"`
	Shared   struct {
		Frames []speedscopeFrame `json:"frames"`
	} `json:"shared"`
	Profiles []speedscopeProfile `json:"profiles"`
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

// writeSpeedscope writes one sampled profile, or for a comparison one for each side.
func writeSpeedscope(w io.Writer, j *job) error {
	sides, err := j.sides()
	if err != nil {
		return err
	}
	file := speedscopeFile{Schema: "https://www.speedscope.app/file-format-schema.json", Name: query.Name(j.Lens.Collection), Exporter: "flamebook"}
	file.Shared.Frames = []speedscopeFrame{}
	indexes := map[model.FunctionID]int{}
	index := func(id model.FunctionID) int {
		if _, known := indexes[id]; !known {
			indexes[id] = len(file.Shared.Frames)
			file.Shared.Frames = append(file.Shared.Frames, newSpeedscopeFrame(j.Lens.Collection.Function(id)))
		}
		return indexes[id]
	}
	for _, side := range sides {
		profile, err := j.speedscopeProfile(side, index)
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
	p := speedscopeProfile{
		Type: "sampled", Name: j.State.Measure + ": " + j.Heading(), Unit: j.Lens.Unit(),
		End: side.Amount(0), Samples: [][]int{}, Weights: []model.Amount{},
	}
	if p.Unit != model.Nanoseconds && p.Unit != model.Bytes {
		p.Unit = "none"
	}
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
		return p, errors.New("speedscope cannot hold negative values; pprof and folded stacks can")
	}
	return p, nil
}
