package standin

import (
	"errors"
	"fmt"
	"maps"
	"path"
	"strings"
	"time"

	"github.com/google/pprof/profile"

	"flamebook/testdata/kit"
)

// Labels are those of a series.
type Labels = map[string]string

// stored is one measure of one profile, for one set of sample labels.
type stored struct {
	labels Labels
	at     time.Time
	total  int64
	// stacks makes the profile only when a merge needs it, so that a fleet can be large.
	stacks func() *profile.Profile
}

const typeLabel = "__profile_type__"

// Add stores a profile at its own time, under a name such as process_cpu or memory. As in
// the real server, its samples' labels become labels of series of their own.
func (s *Server) Add(name string, labels Labels, p *profile.Profile) {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	groups := map[string][]*profile.Sample{}
	for _, sample := range p.Sample {
		groups[fmt.Sprint(sample.Label)] = append(groups[fmt.Sprint(sample.Label)], sample)
	}
	for column, measure := range p.SampleType {
		for _, samples := range groups {
			one := stored{labels: maps.Clone(labels), at: time.Unix(0, p.TimeNanos)}
			one.labels["__name__"] = name
			one.labels[typeLabel] = strings.Join([]string{name, measure.Type, measure.Unit, p.PeriodType.Type, p.PeriodType.Unit}, ":")
			for key, values := range samples[0].Label {
				one.labels[key] = values[0]
			}
			for _, sample := range samples {
				one.total += sample.Value[column]
			}
			one.stacks = func() *profile.Profile { return project(p, samples, column) }
			s.profiles = append(s.profiles, one)
		}
	}
}

func project(p *profile.Profile, samples []*profile.Sample, column int) *profile.Profile {
	one := &profile.Profile{SampleType: p.SampleType[column : column+1], PeriodType: p.PeriodType, Mapping: p.Mapping, Location: p.Location, Function: p.Function}
	for _, sample := range samples {
		one.Sample = append(one.Sample, &profile.Sample{Location: sample.Location, Value: []int64{sample.Value[column]}})
	}
	return one
}

// AddArchive stores the Go profiles of an archive that has a folder for each host. They are as old
// as they are, so the server then has no lookback.
func (s *Server) AddArchive(t kit.Failer, service, archive string) {
	s.Lookback = 0
	for _, file := range kit.Members(t, archive) {
		p, err := profile.ParseData(file.Data)
		kit.Must(t, err)
		name := map[string]string{"cpu": "process_cpu", "space": "memory", "goroutine": "goroutines"}[p.PeriodType.Type]
		s.Add(name, Labels{"service_name": service, "host": path.Dir(file.Name)}, p)
	}
}

// Profile makes one of a measure such as cpu:nanoseconds, from stacks such as main;work.
func Profile(measure string, at time.Time, stacks map[string]int64) *profile.Profile {
	name, unit, _ := strings.Cut(measure, ":")
	p := &profile.Profile{SampleType: []*profile.ValueType{{Type: name, Unit: unit}}, PeriodType: &profile.ValueType{Type: name, Unit: unit}, TimeNanos: at.UnixNano()}
	if unit == "bytes" {
		p.PeriodType.Type = "space"
	}
	for stack, value := range stacks {
		sample := &profile.Sample{Value: []int64{value}}
		for frame := range strings.SplitSeq(stack, ";") {
			function := &profile.Function{ID: uint64(len(p.Function) + 1), Name: frame}
			location := &profile.Location{ID: function.ID, Line: []profile.Line{{Function: function}}}
			p.Function, p.Location = append(p.Function, function), append(p.Location, location)
			sample.Location = append([]*profile.Location{location}, sample.Location...)
		}
		p.Sample = append(p.Sample, sample)
	}
	return p
}

type pushed struct {
	Labels  []pair
	Samples []struct{ RawProfile []byte }
}

func (s *Server) push(all []pushed) error {
	for _, series := range all {
		labels := Labels{}
		for _, label := range series.Labels {
			labels[label.Name] = label.Value
		}
		for _, sample := range series.Samples {
			p, err := profile.ParseData(sample.RawProfile)
			if err != nil {
				return err
			}
			if age := time.Since(time.Unix(0, p.TimeNanos)); age > time.Hour || age < -10*time.Minute {
				return errors.New("the profile is outside of the ingestion window")
			}
			s.Add(labels["__name__"], labels, p)
		}
	}
	return nil
}
