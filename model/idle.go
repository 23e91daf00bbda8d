package model

// idleNames are the functions in which profilers find a thread or a processor that has nothing
// to do. Names survive a conversion to any other format, where a flag would not.
var idleNames = map[string]bool{
	"(idle)": true,

	"do_idle": true, "cpu_idle": true, "cpu_do_idle": true, "arch_cpu_idle": true, "cpu_idle_poll": true,
	"default_idle": true, "default_idle_call": true, "poll_idle": true, "mwait_idle": true, "mwait_idle_with_hints": true,
	"intel_idle": true, "intel_idle_irq": true, "intel_idle_ibrs": true, "acpi_idle_do_entry": true, "cpuidle_enter_state": true,
	"native_safe_halt": true, "pv_native_safe_halt": true, "acpi_safe_halt": true,
}

// IsIdle reports whether a stack that ends in this function is no work.
func (f Function) IsIdle() bool { return idleNames[f.Name] }

// IdleStacks returns the stacks that end in an idle function, or nil if there are none. An
// interrupt of an idle processor goes on to other functions, and so is work.
func (c *Collection) IdleStacks() StackSet {
	idle, found := make([]bool, len(c.firstFrame)), false
	for id := 1; id < len(idle); id++ {
		idle[id] = idleNames[c.Name(FunctionID(id))]
		found = found || idle[id]
	}
	if !found {
		return nil
	}
	set := make(StackSet, len(c.stacks))
	for id := 1; id < len(set); id++ {
		set[id] = idle[c.functionOf[c.stacks[id].Key]]
	}
	return set
}
