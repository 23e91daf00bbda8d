// Package gotrace reads Go's execution traces: where goroutines waited, and any CPU samples.
package gotrace

import (
	"errors"
	"fmt"
	"io"
	"regexp"
	"slices"
	"strings"
	"time"

	"golang.org/x/exp/trace"

	"flamebook/importers/internal/shared/member"
	"flamebook/model"
)

// Format gives one entry for each goroutine.
var Format = member.Format{Name: "go-trace", Sniff: func(m *member.Member) bool { return magic.Match(m.Head) }, Read: read}

var magic = regexp.MustCompile(`^go 1\.\d+ trace\x00`)

// replay follows a trace's goroutines from event to event.
type replay struct {
	builder *model.Builder
	alive   map[trace.GoID]*goroutine
	pools   map[string]*row
	// stacks holds those of the trace's current generation.
	stacks      map[trace.Stack]stack
	frames      []trace.StackFrame
	first, last trace.Time
	began       time.Time
	sampled     bool
}

type stack struct {
	id model.StackID
	// start is the outermost function, and root the stack of that alone.
	start string
	root  model.StackID
}

func read(m *member.Member, b *model.Builder) error {
	r := replay{builder: b, alive: map[trace.GoID]*goroutine{}, pools: map[string]*row{}, stacks: map[trace.Stack]stack{}}
	err := r.run(m.Reader)
	r.finish()
	return m.Salvage(b, err, b.Entries() > 0)
}

func (r *replay) run(source io.Reader) (err error) {
	// The library trusts the tables of a trace, and panics where they are damaged.
	defer func() {
		if fault := recover(); fault != nil {
			err = fmt.Errorf("the trace is damaged: %v", fault)
		}
	}()
	events, err := trace.NewReader(source)
	if err != nil {
		return fmt.Errorf("the trace cannot be read: %w", withoutDump(err))
	}
	for r.builder.Err() == nil {
		event, err := events.ReadEvent()
		if err == io.EOF { //nolint:errorlint // the library wraps an EOF that comes too early
			return nil
		}
		if err != nil {
			return fmt.Errorf("the trace is cut short or damaged: %w", withoutDump(err))
		}
		r.take(event)
	}
	return nil
}

// withoutDump drops the reader's state, which some of its errors go on to list, and its word for an early end.
func withoutDump(err error) error {
	if strings.HasSuffix(err.Error(), "EOF") {
		return errors.New("a batch of events ends too early")
	}
	if summary, _, isLong := strings.Cut(err.Error(), "\n"); isLong {
		return errors.New(summary)
	}
	return err
}

func (r *replay) take(event trace.Event) {
	if r.first == 0 {
		r.first = event.Time()
	}
	r.last = event.Time()
	switch event.Kind() {
	case trace.EventSync:
		clear(r.stacks)
		if clock := event.Sync().ClockSnapshot; clock != nil && r.began.IsZero() {
			r.began = clock.Wall.Add(-clock.Trace.Sub(r.first))
		}
	case trace.EventStackSample:
		r.sample(event)
	case trace.EventStateTransition:
		if change := event.StateTransition(); change.Resource.Kind == trace.ResourceGoroutine {
			r.transition(event, change)
		}
	}
}

// intern leaves out runtime.goexit, as Go's other profiles do.
func (r *replay) intern(traced trace.Stack) stack {
	s, known := r.stacks[traced]
	if known {
		return s
	}
	b := r.builder
	r.frames = slices.AppendSeq(r.frames[:0], traced.Frames())
	for _, f := range slices.Backward(r.frames) {
		if f.Func == "runtime.goexit" {
			continue
		}
		symbol := b.Symbol(model.Symbol{Name: b.Text(f.Func), File: b.Text(f.File)})
		s.id = b.Push(s.id, b.Frame(model.Frame{Symbol: symbol, Line: int64(f.Line)}))
		if s.start == "" {
			s.start, s.root = f.Func, s.id
		}
	}
	r.stacks[traced] = s
	return s
}
