package traceevent

import (
	"cmp"
	"slices"

	"flamebook/importers/internal/shared/jsonread"
	"flamebook/importers/internal/shared/lazy"
	"flamebook/importers/internal/shared/linked"
	"flamebook/importers/internal/shared/standard"
	"flamebook/importers/internal/shared/text"
	"flamebook/importers/internal/shared/v8frame"
	"flamebook/model"
)

// stackTable is a trace's stackFrames, which the samples beside its events refer to.
type stackTable struct {
	rowOf map[string]int
	rows  []tableRow
}

type tableRow struct {
	caller int
	frame  model.FrameID // 0 while the row is only referred to
}

// missing is the caller of a row that is only referred to.
const missing = linked.None - 1

type tableSample struct {
	time int64
	row  int
}

func (t *stackTable) row(id []byte) int {
	if len(id) == 0 {
		return linked.None
	}
	row, known := t.rowOf[string(id)]
	if !known {
		if t.rowOf == nil {
			t.rowOf = map[string]int{}
		}
		row, t.rowOf[string(id)] = len(t.rows), len(t.rows)
		t.rows = append(t.rows, tableRow{caller: missing})
	}
	return row
}

func (t *stackTable) read(r *jsonread.Reader, b *model.Builder) {
	for id := range r.Object() {
		caller, frame := linked.None, tableFrame{}
		for key := range r.Object() {
			switch key {
			case "name":
				frame.name = r.String()
			case "funcLine":
				frame.startLine = r.Scaled(0)
			case "funcColumn":
				frame.startColumn = r.Scaled(0)
			case "parent":
				caller = t.row(r.ID())
			}
		}
		if row := t.row([]byte(id)); row != linked.None && r.Err() == nil {
			t.rows[row] = tableRow{caller, frame.intern(b)}
		}
	}
}

// tableFrame is an element of stackFrames. Hermes says where its function begins.
type tableFrame struct {
	name                   string
	startLine, startColumn int64
}

// hermesName is like "price(http://host/shop.js:12:5)", with the line and column that were sampled.
var hermesName = lazy.Regexp(`^([^(]*)\((.*):(\d{1,9}):(\d{1,9})\)$`)

func (f tableFrame) intern(b *model.Builder) model.FrameID {
	match := hermesName().FindStringSubmatch(f.name)
	if match == nil || f.startLine == 0 {
		return b.Named(b.Text(f.name))
	}
	frame := model.Frame{Symbol: v8frame.Function{Name: match[1], URL: match[2], Line: f.startLine, Column: f.startColumn}.Symbol(b)}
	frame.Line, frame.Column = text.Int(match[3]), text.Int(match[4])
	id := b.Frame(frame)
	b.Renamed(f.name, "", id)
	return id
}

func (t *stackTable) stacks(b *model.Builder) *linked.Stacks {
	return linked.New(b, len(t.rows), func(row int) (int, model.FrameID) { return t.rows[row].caller, t.rows[row].frame })
}

func (t *trace) readSamples(r *jsonread.Reader) {
	var pid, tid []byte
	for range r.Array() {
		sample := tableSample{row: linked.None}
		pid, tid = pid[:0], tid[:0]
		for key := range r.Object() {
			switch key {
			case "pid":
				pid = append(pid[:0], r.ID()...)
			case "tid":
				tid = append(tid[:0], r.ID()...)
			case "ts":
				sample.time = r.Scaled(microseconds)
			case "weight":
				if weight := string(bare(r.Raw())); weight != "1" && weight != "" {
					t.faults.weighted++
				}
			case "sf":
				sample.row = t.table.row(r.ID())
			}
		}
		if r.Err() == nil {
			th := t.thread(pid, tid)
			th.samples = append(th.samples, sample)
		}
	}
}

// recordSamples lets each sample last until the thread's next.
func (th *traceThread) recordSamples(entry *model.Draft, stacks *linked.Stacks) {
	if len(th.samples) == 0 {
		return
	}
	slices.SortStableFunc(th.samples, func(a, b tableSample) int { return cmp.Compare(a.time, b.time) })
	track := entry.Track(standard.Samples, standard.Wall)
	for i, sample := range th.samples {
		next := th.samples[min(i+1, len(th.samples)-1)]
		track.AddAt(sample.time, stacks.At(sample.row), 1, next.time-sample.time)
	}
}
