package jfr

import "strings"

// cpuState is the state that async-profiler gives its CPU samples from version 3 on.
const cpuState = "STATE_DEFAULT"

// sampleStates tells async-profiler's CPU samples from its wall-clock ones, which up to
// version 3.0 are the same type of event. It is nil for a chunk of the JDK's.
type sampleStates struct {
	names map[value]string
	// The states that the chunk's samples have.
	hasCPU, hasSleeping, hasOther bool
}

func newSampleStates(c *chunk) *sampleStates {
	for _, class := range c.classes {
		if strings.HasPrefix(class.name, "profiler.") || class.name == "jdk.types.ThreadState" && hasConstant(c, class, cpuState) {
			return &sampleStates{names: map[value]string{}}
		}
	}
	return nil
}

func hasConstant(c *chunk, pool *class, text string) bool {
	for key := range pool.constants {
		if c.constant(pool, key).text() == text {
			return true
		}
	}
	return false
}

func (s *sampleStates) of(sample value) string {
	state := sample.field("state")
	name, known := s.names[state]
	if !known {
		name = state.text()
		s.names[state] = name
	}
	return name
}

// see must be given all of a chunk's samples before any is judged.
func (s *sampleStates) see(sample value) {
	if s == nil {
		return
	}
	switch s.of(sample) {
	case cpuState:
		s.hasCPU = true
	case "STATE_SLEEPING":
		s.hasSleeping = true
	default:
		s.hasOther = true
	}
}

// someAreWall is false if all samples are of runnable threads, as the CPU samples of version 2 are.
func (s *sampleStates) someAreWall() bool {
	return s != nil && (s.hasSleeping || s.hasCPU && s.hasOther)
}

func (s *sampleStates) allAreWall() bool { return s.someAreWall() && !s.hasCPU }

func (s *sampleStates) isWall(sample value) bool { return s.someAreWall() && s.of(sample) != cpuState }
