// Package fleet writes the benchmark collection: a tar of gzipped CPU profiles from an
// imaginary fleet. Stacks are drawn from real profiles of the Go compiler, so depth,
// inlining and recursion are realistic. One sample in ten is a random walk over the real
// call graph, which gives the fleet the long tail of rare stacks that real ones have.
// Each host loads the binary at its own address.
package fleet

import (
	"archive/tar"
	"bufio"
	"bytes"
	_ "embed"
	"fmt"
	"math/rand/v2"
	"os"
	"time"

	"github.com/google/pprof/profile"
)

//go:embed compiler.pb.gz
var compilerProfile []byte

const (
	period   = int64(10 * time.Millisecond)
	maxDepth = 128
	hosts    = 50
	samples  = 310 // in a profile, on average
	seed     = 1
)

var start = time.Date(2026, 1, 5, 0, 0, 0, 0, time.UTC)

// Write writes count profiles, in two versions that are drawn from one distribution.
func Write(path string, count int) error {
	recorded, err := profile.ParseData(compilerProfile)
	if err != nil {
		return err
	}
	src := newSource(recorded)
	return writeArchive(path, count, func(i int) (string, *profile.Profile) {
		host, taken := i%hosts, start.Add(time.Duration(i/hosts)*time.Minute)
		p := src.profile(samples/2+src.rand.IntN(samples), taken)
		relocate(p, uint64(host)<<28)
		return fmt.Sprintf("v%d/host-%02d/cpu-%05d.pb.gz", 1+2*i/count, host, i), p
	})
}

func writeArchive(path string, count int, next func(i int) (name string, p *profile.Profile)) error {
	f, err := os.Create(path)
	if err != nil {
		return err
	}
	defer f.Close()
	buffered := bufio.NewWriter(f)
	archive := tar.NewWriter(buffered)
	for i := range count {
		name, p := next(i)
		var member bytes.Buffer
		if err := p.Write(&member); err != nil {
			return err
		}
		header := &tar.Header{Name: name, Mode: 0o644, Size: int64(member.Len()), ModTime: time.Unix(0, p.TimeNanos)}
		if err := archive.WriteHeader(header); err != nil {
			return err
		}
		if _, err := archive.Write(member.Bytes()); err != nil {
			return err
		}
	}
	if err := archive.Close(); err != nil {
		return err
	}
	if err := buffered.Flush(); err != nil {
		return err
	}
	return f.Close()
}

// relocate moves every address up by shift, as address-space randomization does.
func relocate(p *profile.Profile, shift uint64) {
	for _, m := range p.Mapping {
		m.Start += shift
		m.Limit += shift
	}
	for _, loc := range p.Location {
		loc.Address += shift
	}
}

// source draws stacks, leaf first, with the frequencies of a real profile.
type source struct {
	recorded *profile.Profile
	rand     *rand.Rand
	stacks   [][]*profile.Location
	callees  map[*profile.Location][]*profile.Location // a nil callee ends the stack
}

func newSource(recorded *profile.Profile) *source {
	s := &source{
		recorded: recorded,
		rand:     rand.New(rand.NewPCG(seed, 0)),
		callees:  map[*profile.Location][]*profile.Location{},
	}
	for _, sample := range recorded.Sample {
		for range sample.Value[0] {
			s.stacks = append(s.stacks, sample.Location)
			var callee *profile.Location
			for _, loc := range sample.Location {
				s.callees[loc] = append(s.callees[loc], callee)
				callee = loc
			}
		}
	}
	return s
}

func (s *source) stack() []*profile.Location {
	stack := s.stacks[s.rand.IntN(len(s.stacks))]
	if s.rand.IntN(10) != 0 {
		return stack
	}
	walk := stack[s.rand.IntN(len(stack)):]
	for len(walk) < maxDepth {
		callees := s.callees[walk[0]]
		next := callees[s.rand.IntN(len(callees))]
		if next == nil {
			break
		}
		walk = append([]*profile.Location{next}, walk...)
	}
	return walk
}

func (s *source) profile(samples int, taken time.Time) *profile.Profile {
	p := &profile.Profile{
		SampleType:    s.recorded.SampleType,
		PeriodType:    s.recorded.PeriodType,
		Period:        period,
		TimeNanos:     taken.UnixNano(),
		DurationNanos: int64(30 * time.Second),
		Mapping:       s.recorded.Mapping,
		Location:      s.recorded.Location,
		Function:      s.recorded.Function,
	}
	for range samples {
		p.Sample = append(p.Sample, &profile.Sample{Location: s.stack(), Value: []int64{1, period}})
	}
	return p.Compact()
}
