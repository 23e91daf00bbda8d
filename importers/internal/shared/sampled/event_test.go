package sampled

import (
	"testing"

	"flamebook/model"
	"flamebook/testdata/kit"
)

func TestCounter(t *testing.T) {
	for spelling, want := range map[string]model.Measure{
		"cycles:uppp":                   {Name: "cycles", Unit: model.Count},
		"cpu-clock/freq=499/u":          {Name: "cpu-clock", Unit: model.Nanoseconds},
		"task-clock:u":                  {Name: "task-clock", Unit: model.Nanoseconds},
		"cpu_core/cycles/P":             {Name: "cpu_core/cycles/", Unit: model.Count},
		"cpu/event=0x3c,period=1000/pp": {Name: "cpu/event=0x3c/", Unit: model.Count},
		"sched:sched_switch":            {Name: "sched:sched_switch", Unit: model.Count},
		"sched:sched_switch:k":          {Name: "sched:sched_switch", Unit: model.Count},
	} {
		kit.Equal(t, spelling, Counter(spelling), want)
	}
}

func TestEventsAreNeverAdded(t *testing.T) {
	r := NewRecording()
	r.Event("dummy:u", true)
	var names []string
	spellings := []string{"cycles:u", "cycles", "instructions:u"}
	for _, spelling := range spellings {
		r.Add(r.Thread(ThreadKey{}), r.Event(spelling, true), 0, 0, 1)
	}
	r.nameMeasures()
	for _, spelling := range spellings {
		names = append(names, r.Event(spelling, true).count.Name, r.Event(spelling, true).total.Name)
	}
	kit.Equal(t, "measures", names, []string{"samples", "cycles:u", "cycles:samples", "cycles", "instructions:samples", "instructions"})
}
