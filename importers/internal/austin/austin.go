// Package austin reads the text of Austin, a sampler for Python.
package austin

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"strconv"
	"strings"

	"flamebook/importers/internal/shared/calltree"
	"flamebook/importers/internal/shared/lazy"
	"flamebook/importers/internal/shared/member"
	"flamebook/importers/internal/shared/standard"
	"flamebook/importers/internal/shared/text"
	"flamebook/importers/internal/shared/thread"
	"flamebook/model"
)

// Format gives one entry for each thread.
var Format = member.Format{Name: "austin", Sniff: sniff, Read: read}

func sniff(m *member.Member) bool {
	lines := m.HeadLines(1)
	return len(lines) > 0 && bytes.HasPrefix(lines[0], []byte("# austin: "))
}

const microsecond = 1000

var (
	residentChange = model.Measure{Name: "resident_change", Unit: model.Bytes}

	measuresByMode = map[string][]model.Measure{
		"wall": {standard.Samples, standard.Wall}, "cpu": {standard.Samples, standard.CPU},
		"memory": {residentChange}, "full": {standard.Samples, standard.Wall, standard.CPU, residentChange},
	}

	owner        = lazy.Regexp(`^P(\d+);T(?:(\d+):)?(\w+)`)
	errNotSample = errors.New("it is not a sample")
)

type recording struct {
	tree    *calltree.Tree
	facts   map[string]string
	threads []*sampledThread
	byOwner map[string]*sampledThread
	// now is the end of the latest sample, from which a new thread's clock starts.
	now int64
}

type sampledThread struct {
	id      thread.ID
	clock   int64
	samples []sample
}

type sample struct {
	stack  calltree.Node
	time   int64
	values [4]int64
}

func read(m *member.Member, b *model.Builder) error {
	r := recording{tree: calltree.New(m.Limits), facts: map[string]string{}, byOwner: map[string]*sampledThread{}}
	lines := m.Lines()
	var fault error
	for lines.Next() {
		line := strings.TrimSpace(string(lines.Bytes()))
		if fact, isFact := strings.CutPrefix(line, "# "); isFact {
			key, value, _ := strings.Cut(fact, ": ")
			if key == "mode" && len(r.threads) > 0 && value != r.facts[key] {
				return errors.New("recordings in different modes are joined in it")
			}
			r.facts[key] = value
		} else if line != "" && r.add(line) != nil && fault == nil {
			fault = fmt.Errorf("left out what is not a sample, first at line %d", lines.Number())
		}
	}
	if r.facts["duration"] == "" && fault == nil {
		fault = errors.New("the file is cut short: it lacks its closing duration")
	}
	if err := m.Salvage(b, cmp.Or(lines.Err(), fault), len(r.threads) > 0); err != nil {
		return err
	}
	return r.record(b)
}

func (r *recording) add(line string) error {
	who, gap := owner().FindStringSubmatch(line), strings.LastIndexByte(line, ' ')
	if who == nil || gap < len(who[0]) {
		return errNotSample
	}
	s, elapsed, err := r.values(line[gap+1:])
	if err != nil {
		return err
	}
	for frame := range strings.SplitSeq(line[len(who[0]):gap], ";") {
		if frame != "" {
			s.stack = r.tree.Push(s.stack, parseFrame(frame))
		}
	}
	t := r.byOwner[who[0]]
	if t == nil {
		t = &sampledThread{id: thread.ID{PID: who[1], TID: who[3]}, clock: max(0, r.now-elapsed)}
		if interpreter := who[2]; interpreter != "" && interpreter != "0" {
			t.id.Thread = "interpreter " + interpreter
		}
		r.byOwner[who[0]], r.threads = t, append(r.threads, t)
	}
	s.time = t.clock
	t.samples, t.clock = append(t.samples, s), t.clock+elapsed
	r.now = max(r.now, t.clock)
	return nil
}

// values returns those of the mode's measures, and the time that the sample stands for.
func (r *recording) values(metrics string) (s sample, elapsed int64, err error) {
	const longest = 1 << 52
	var numbers []int64
	for field := range strings.SplitSeq(metrics, ",") {
		number, err := strconv.ParseInt(field, 10, 64)
		if err != nil || number > longest || number < -longest {
			return s, 0, errNotSample
		}
		numbers = append(numbers, number)
	}
	elapsed = numbers[0] * microsecond
	switch mode := r.facts["mode"]; {
	case mode == "memory" && len(numbers) == 1:
		return sample{values: [4]int64{numbers[0]}}, 0, nil
	case (mode == "wall" || mode == "cpu") && len(numbers) == 1:
		return sample{values: [4]int64{1, elapsed}}, elapsed, nil
	case mode == "full" && len(numbers) == 3:
		s.values = [4]int64{1, elapsed, elapsed, numbers[2]}
		if isIdle := numbers[1] != 0; isIdle {
			s.values[2] = 0
		}
		return s, elapsed, nil
	}
	return s, 0, errNotSample
}

// parseFrame splits file:function:line from the right, since files' names hold colons. So do C++'s names, in pairs.
func parseFrame(frame string) calltree.Place {
	last := strings.LastIndexByte(frame, ':')
	at := strings.LastIndexByte(strings.ReplaceAll(frame[:max(0, last)], "::", "__"), ':')
	if at < 0 || at+1 == last {
		return calltree.Place{Name: frame}
	}
	return calltree.Place{File: frame[:at], Name: frame[at+1 : last], Line: text.Int(frame[last+1:])}
}

func (r *recording) record(b *model.Builder) error {
	stacks, err := r.tree.Stacks(b)
	if err != nil {
		return err
	}
	mode := r.facts["mode"]
	measures := measuresByMode[mode]
	isTimed := mode == "wall" || mode == "full" // the other modes leave samples out
	for _, t := range r.threads {
		entry := thread.Entry(b, t.id)
		track := entry.Track(measures...)
		for _, s := range t.samples {
			if isTimed {
				track.AddAt(s.time, stacks[s.stack], s.values[:len(measures)]...)
			} else {
				track.Add(stacks[s.stack], s.values[:len(measures)]...)
			}
		}
		entry.Describe(residentChange.Name, standard.EachRecord)
		if mode == "memory" {
			entry.Kind = "heap"
		} else {
			entry.Default = measures[1].Name
		}
		standard.SetDuration(entry, text.Int(r.facts["duration"])*microsecond)
	}
	return nil
}
