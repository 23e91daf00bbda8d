package instruments

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"

	"flamebook/importers/internal/shared/lazy"
	"flamebook/importers/internal/shared/standard"
	"flamebook/importers/internal/shared/thread"
	"flamebook/model"
)

// recording gathers the rows of all tables by thread. It makes the entries last, because
// their measures depend on whether any thread was ever seen waiting.
type recording struct {
	builder  *model.Builder
	columns  map[string]int // positions by mnemonic
	run      int64
	table    int
	tableOf  map[int64]int // by run, the last table that gave samples
	threads  []*sampledThread
	threadAt map[threadKey]*sampledThread
	waited   bool
}

type threadKey struct {
	run      int64
	pid, tid string
}

type sampledThread struct {
	id     thread.ID
	run    int64
	series []*series
}

// series is a thread's samples that have one kind of weight.
type series struct {
	weight  string // the name of its element
	timed   bool
	samples []sample
}

type sample struct {
	time, weight int64
	stack        model.StackID
	waiting      bool
}

func newRecording(b *model.Builder) recording {
	return recording{builder: b, tableOf: map[int64]int{}, threadAt: map[threadKey]*sampledThread{}}
}

var runInPath = lazy.Regexp(`/run\[\D*(\d+)`)

// beginTable keeps the columns, since a later table may come without a schema.
func (r *recording) beginTable(xpath string) {
	r.table, r.run = r.table+1, 1
	if match := runInPath().FindStringSubmatch(xpath); match != nil {
		r.run, _ = strconv.ParseInt(match[1], 10, 64)
	}
}

func (r *recording) setColumns(columns []*value) {
	r.columns = map[string]int{}
	for at, column := range columns {
		r.columns[column.text] = at
	}
}

var emptyCell = &value{kind: "sentinel"}

func (r *recording) add(row []*value) error {
	cell := func(mnemonic string) *value {
		if at, has := r.columns[mnemonic]; has && at < len(row) {
			return row[at]
		}
		return emptyCell
	}
	if _, has := r.columns["stack"]; !has {
		if slices.ContainsFunc(row, (*value).isStack) {
			r.builder.Warnf("a table has stacks but is no profile of samples, and is left out")
		}
		return nil
	}
	time, weight, state := cell("time"), cell("weight"), cell("thread-state").text
	s := sample{stack: cell("stack").stack, waiting: state != "" && state != "Running"}
	var err error
	s.time, err = time.integer()
	if err != nil {
		return err
	}
	s.weight, err = weight.integer()
	if err != nil {
		return err
	}
	if last := r.tableOf[r.run]; last != r.table {
		r.tableOf[r.run] = r.table
		if last != 0 {
			r.builder.Warnf("the export has several tables of samples for one run, and they are added up")
		}
	}
	if cell("counters-array") != emptyCell {
		r.builder.Warnf("the counters beside the weight are left out, because the export does not name them")
	}
	r.waited = r.waited || s.waiting
	id := cmp.Or(cell("thread").id, cell("process").id, &thread.ID{})
	r.thread(*id).add(weight.kind, time.kind != emptyCell.kind, s)
	return nil
}

func (v *value) isStack() bool { return v.stack != 0 || v.kind == "kperf-bt" }

// integer returns 0 for an empty cell.
func (v *value) integer() (int64, error) {
	if v.kind == emptyCell.kind {
		return 0, nil
	}
	n, err := strconv.ParseInt(v.text, 10, 64)
	if err != nil {
		return 0, fmt.Errorf("<%.40s> holds %.40q, which is not a whole number", v.kind, v.text)
	}
	return n, nil
}

func (r *recording) thread(id thread.ID) *sampledThread {
	key := threadKey{r.run, id.PID, id.TID}
	t := r.threadAt[key]
	if t == nil {
		t = &sampledThread{id: id, run: r.run}
		r.threadAt[key], r.threads = t, append(r.threads, t)
	}
	return t
}

func (t *sampledThread) add(weight string, timed bool, s sample) {
	at := slices.IndexFunc(t.series, func(s *series) bool { return s.weight == weight && s.timed == timed })
	if at < 0 {
		at, t.series = len(t.series), append(t.series, &series{weight: weight, timed: timed})
	}
	t.series[at].samples = append(t.series[at].samples, s)
}

var weightMeasures = map[string]model.Measure{"weight": standard.CPU, "cycle-weight": standard.Cycles, "size-in-bytes": standard.Bytes}

func (r *recording) record() {
	for _, t := range r.threads {
		entry := thread.Entry(r.builder, t.id)
		if len(r.tableOf) > 1 {
			entry.Run = fmt.Sprint("run-", t.run)
		}
		entry.Set("run", model.NumberValue(model.Whole(t.run), ""))
		for _, s := range t.series {
			r.recordSeries(entry, s)
		}
	}
}

func (r *recording) recordSeries(entry *model.Draft, s *series) {
	measures := []model.Measure{standard.Samples}
	weight := cmp.Or(weightMeasures[s.weight], model.Measure{Name: s.weight, Unit: model.Count})
	if s.weight != emptyCell.kind {
		measures, entry.Default = append(measures, weight), cmp.Or(entry.Default, weight.Name)
	}
	if weight == standard.CPU && r.waited {
		measures = append(measures, standard.Wall)
	}
	for _, measure := range measures[1:] {
		entry.Describe(measure.Name, standard.EachRecord)
	}
	track := entry.Track(measures...)
	track.Reserve(len(s.samples))
	for _, sample := range s.samples {
		values := [...]int64{1, sample.weight, sample.weight}
		if sample.waiting && weight == standard.CPU {
			values[1] = 0
		}
		if s.timed {
			track.AddAt(sample.time, sample.stack, values[:len(measures)]...)
		} else {
			track.Add(sample.stack, values[:len(measures)]...)
		}
	}
}
