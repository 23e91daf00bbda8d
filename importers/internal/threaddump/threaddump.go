// Package threaddump reads where each thread of a Go, Java, Python or native program stood.
// A text may hold several dumps, and may be a log with other things in it.
package threaddump

import (
	"cmp"
	"errors"
	"slices"
	"strconv"
	"time"

	"flamebook/importers/internal/shared/calltree"
	"flamebook/importers/internal/shared/member"
	"flamebook/importers/internal/shared/standard"
	"flamebook/importers/internal/shared/thread"
	"flamebook/model"
)

const stateColumn = "state"

var (
	threads    = model.Measure{Name: "threads", Unit: model.Count}
	goroutines = model.Measure{Name: "goroutine", Unit: model.Count}

	// elided stands for the frames that a runtime left out of a deep stack.
	elided = calltree.Place{Name: "[frames elided]"}

	errCutShort = errors.New("the last dump is cut short")
)

// A dump is the threads of one process at one moment.
type dump struct {
	time         time.Time
	process, pid string
	// instance tells processes apart better than pid, which only some tools write.
	instance string
	partial  bool
	threads  []*dumpedThread
	byID     map[string]*dumpedThread
}

// A dumpedThread is a thread as a dump caught it.
type dumpedThread struct {
	id, name      string
	cells, labels []model.Cell
	// logged is the time that the text gave just before the thread, if any.
	logged time.Time
	// frames begin with the innermost, and are kept only until they have become stack.
	frames []calltree.Place
	stack  calltree.Node
}

func (t *dumpedThread) set(column string, value model.Value) {
	t.cells = append(t.cells, model.Cell{Column: column, Value: value})
}

func (t *dumpedThread) setText(column, text string) { t.set(column, model.TextValue(text)) }

func (t *dumpedThread) setFlag(column string, yes bool) { t.setText(column, strconv.FormatBool(yes)) }

func (d *dump) add(t *dumpedThread) {
	d.threads, d.byID[t.id] = append(d.threads, t), t
}

// file is all the dumps of a member.
type file struct {
	tree  *calltree.Tree
	dumps []*dump
	// now is the last time that the text has given since the dump before.
	now time.Time
}

func newFile(m *member.Member) *file { return &file{tree: calltree.New(m.Limits)} }

// begin starts another dump, unless the last has no thread yet.
func (f *file) begin() *dump {
	if len(f.dumps) == 0 || len(f.last().threads) > 0 {
		f.dumps = append(f.dumps, &dump{byID: map[string]*dumpedThread{}})
	}
	return f.last()
}

func (f *file) last() *dump {
	if len(f.dumps) == 0 {
		return f.begin()
	}
	return f.dumps[len(f.dumps)-1]
}

// add puts a thread in the last dump, or in a new one if that has it already.
func (f *file) add(t *dumpedThread) {
	d := f.last()
	if d.byID[t.id] != nil {
		process, pid := d.process, d.pid
		d = f.begin()
		d.process, d.pid = process, pid
	}
	if len(d.threads) == 0 && d.time.IsZero() {
		d.time = f.now
	}
	f.now = time.Time{}
	f.intern(t)
	d.add(t)
}

func (f *file) intern(t *dumpedThread) {
	for _, place := range slices.Backward(t.frames) {
		t.stack = f.tree.Push(t.stack, place)
	}
	t.frames = nil
}

// record makes a run of each dump, and a row of each thread. Fault is what ended the reading.
func (f *file) record(m *member.Member, b *model.Builder, measure model.Measure, fault error) error {
	f.dumps = slices.DeleteFunc(f.dumps, func(d *dump) bool { return len(d.threads) == 0 })
	if errors.Is(fault, errCutShort) && len(f.dumps) > 0 {
		f.last().partial, fault = true, nil
	}
	if err := m.Salvage(b, fault, len(f.dumps) > 0); err != nil {
		return err
	}
	stacks, err := f.tree.Stacks(b)
	if err != nil {
		return err
	}
	allTimed := !slices.ContainsFunc(f.dumps, func(d *dump) bool { return d.time.IsZero() })
	standing := map[[2]string]standstill{}
	for i, d := range f.dumps {
		target := cmp.Or(d.instance, d.pid)
		if len(f.dumps) > 1 && !allTimed {
			target += " in " + m.Path // nothing orders these among another file's dumps
		}
		if d.partial {
			b.Warnf("dump %d is cut short", i+1)
		}
		for _, t := range d.threads {
			entry := d.entry(b, t, i+1, len(f.dumps) > 1)
			entry.Target = target
			entry.Track(measure).Add(stacks[t.stack], 1)
			entry.Describe(measure.Name, standard.ExactLevel)
			if len(f.dumps) > 1 {
				key := [2]string{target, t.id}
				standing[key] = standing[key].after(t.stack)
				entry.Set("unmoved", model.NumberValue(model.Whole(standing[key].dumps), ""))
			}
		}
	}
	return nil
}

// A standstill counts the dumps in a row that caught a thread at one place.
type standstill struct {
	stack calltree.Node
	dumps int64
}

func (s standstill) after(stack calltree.Node) standstill {
	if stack != s.stack {
		return standstill{stack, 1}
	}
	return standstill{stack, s.dumps + 1}
}

func (d *dump) entry(b *model.Builder, t *dumpedThread, number int, isOneOfSeveral bool) *model.Draft {
	id := thread.ID{Process: d.process, PID: d.pid, Thread: t.name, TID: t.id}
	part, run := id.Part(), ""
	if isOneOfSeveral {
		run = "dump " + strconv.Itoa(number)
		part = run + "/" + part
	}
	entry := b.Entry(part)
	thread.Describe(entry, id)
	if isOneOfSeveral {
		entry.Run, entry.Sequence, entry.Label = run, int64(number), run+" · "+entry.Label
		entry.Set("dump", model.NumberValue(model.Whole(int64(number)), ""))
	}
	entry.Partial = d.partial
	entry.Set(model.TimeColumn, model.TimeValue(d.time))
	for _, cell := range t.cells {
		entry.Set(cell.Column, cell.Value)
	}
	for _, cell := range t.labels {
		entry.SetLabel(cell.Column, cell.Value)
	}
	return entry
}
