package perfetto

import (
	"cmp"
	"strconv"
	"strings"

	"flamebook/importers/internal/shared/sampled"
	"flamebook/importers/internal/shared/thread"
	"flamebook/importers/internal/shared/wire"
	"flamebook/model"
)

// task is a thread, or a process if its tid is sampled.Unknown.
type task struct {
	machine  uint64
	pid, tid int64
}

func processTask(machine uint64, pid int64) task { return task{machine, pid, sampled.Unknown} }

// names holds the last name of each task, and for Chrome's unnamed ones, their type.
type names struct{ given, types map[task]string }

func newNames() names { return names{map[task]string{}, map[task]string{}} }

func (n names) give(whose task, name string) { n.given[whose] = cmp.Or(name, n.given[whose]) }

func (n names) of(whose task) string { return cmp.Or(n.given[whose], n.types[whose]) }

func (n names) id(whose task) thread.ID {
	id := thread.ID{PID: sampled.IDText(whose.pid), TID: sampled.IDText(whose.tid), Process: n.of(processTask(whose.machine, whose.pid))}
	if whose.tid != sampled.Unknown {
		id.Thread = n.of(whose)
	}
	return id
}

// describe labels a task's entry. Kind tells it from the task's entries of other kinds.
func (n names) describe(entry *model.Draft, whose task, kind string) {
	thread.Describe(entry, n.id(whose))
	if whose.machine != 0 {
		entry.Set("machine", model.TextValue(strconv.FormatUint(whose.machine, 10)))
	}
	if kind != "" {
		entry.Label += " · " + kind
	}
}

// part returns the end of the key of a task's entry.
func (n names) part(whose task, kind string) string {
	part := thread.ID{PID: sampled.IDText(whose.pid), TID: sampled.IDText(whose.tid)}.Part()
	if whose.machine != 0 {
		part = "machine-" + strconv.FormatUint(whose.machine, 10) + "/" + part
	}
	if kind != "" {
		part += "/" + kind
	}
	return part
}

// target names a process in a way that holds from trace to trace.
func (n names) target(process task) string {
	return strings.TrimSpace(n.of(process) + " " + n.part(process, ""))
}

func (n names) processTree(machine uint64, data []byte) error {
	return eachIn(data, func(m *wire.Message) {
		if m.Number > 2 {
			return
		}
		isProcess, whose := m.Number == 1, processTask(machine, 0)
		var words []string
		each(m, func(m *wire.Message) {
			switch {
			case isProcess && m.Number == 1, !isProcess && m.Number == 3:
				whose.pid = id(m)
			case m.Number == 1:
				whose.tid = id(m)
			case isProcess && m.Number == 3, !isProcess && m.Number == 2:
				words = append(words, text(m))
			}
		})
		if isProcess {
			n.give(whose, program(words))
		} else if len(words) > 0 && whose.tid != sampled.Unknown {
			n.give(whose, words[0])
		}
	})
}

// program returns the first word of a command line, which some processes join into one.
func program(words []string) string {
	switch len(words) {
	case 0:
		return ""
	case 1:
		first, _, _ := strings.Cut(words[0], " ")
		return first
	}
	return words[0]
}

var (
	chromeProcesses = map[uint64]string{1: "Browser", 2: "Renderer", 3: "Utility", 6: "GPU"}
	chromeThreads   = map[uint64]string{1: "Main", 2: "IO", 8: "Compositor"}
)

func (n names) track(s *sequence, data []byte) error {
	var whose *task
	var kind string
	err := eachIn(data, func(m *wire.Message) {
		var described task
		var err error
		switch m.Number {
		case 3:
			described, err = n.process(s.key.machine, m.Bytes())
			whose = &described
		case 4:
			described, err = n.thread(s, m.Bytes())
			whose = &described
		case 6:
			kind = chromeProcesses[chromeType(m)]
		case 7:
			kind = chromeThreads[chromeType(m)]
		}
		m.Fail(err)
	})
	if whose != nil && kind != "" {
		n.types[*whose] = kind
	}
	return err
}

func chromeType(parent *wire.Message) (kind uint64) {
	each(parent, func(m *wire.Message) {
		if m.Number == 1 {
			kind = m.Uint()
		}
	})
	return kind
}

func (n names) process(machine uint64, data []byte) (task, error) {
	whose := processTask(machine, 0)
	var name string
	var words []string
	err := eachIn(data, func(m *wire.Message) {
		switch m.Number {
		case 1:
			whose.pid = id(m)
		case 2:
			words = append(words, text(m))
		case 6:
			name = text(m)
		}
	})
	n.give(whose, cmp.Or(name, program(words)))
	return whose, err
}

// thread also makes it the thread of the sequence's samples.
func (n names) thread(s *sequence, data []byte) (task, error) {
	whose := task{machine: s.key.machine}
	var name string
	var micros int64
	err := eachIn(data, func(m *wire.Message) {
		switch m.Number {
		case 1:
			whose.pid = id(m)
		case 2:
			whose.tid = id(m)
		case 5:
			name = text(m)
		case 6:
			micros = m.Int()
		}
	})
	n.give(whose, name)
	if s.valid {
		s.thread, s.threadTime = &whose, micros*1000
	}
	return whose, err
}
