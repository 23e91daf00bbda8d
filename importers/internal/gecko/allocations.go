package gecko

import (
	"bytes"
	"cmp"
	"math"
	"slices"

	"flamebook/importers/internal/shared/jsonread"
	"flamebook/importers/internal/shared/standard"
	"flamebook/model"
)

var allocationColumns = []string{"stack", "time", "weight", "duration", "memoryAddress"}

// readMarkers puts a raw file's allocations into tables like a processed file's. All
// other markers, which are most of a file, are passed over without being decoded.
func (t *profiledThread) readMarkers(r *jsonread.Reader) {
	var schema map[string]int
	var waiting [][]byte
	var row *jsonread.Reader
	decode := func() {
		for _, text := range waiting {
			if row == nil {
				row = jsonread.FromBytes(nil)
			}
			row.Reset(text)
			t.readMarker(row, schema)
			if row.Err() != nil {
				r.Failf("in an allocation: %v", row.Err())
			}
		}
		waiting = waiting[:0]
	}
	for key := range r.Object() {
		switch key {
		case "schema":
			schema = readSchema(r)
			decode()
		case "data":
			for range r.Array() {
				if text := r.Raw(); bytes.HasPrefix(text, []byte("[")) && bytes.Contains(text, []byte(` allocation"`)) {
					waiting = append(waiting, bytes.Clone(text))
					if schema != nil {
						decode()
					}
				}
			}
		}
	}
}

type allocation struct {
	kind                       string
	time, size, address, stack float64
}

func (t *profiledThread) readMarker(r *jsonread.Reader, schema map[string]int) {
	is := func(name string, at int) bool { position, has := schema[name]; return has && position == at }
	a := allocation{time: math.NaN(), address: math.NaN(), stack: math.NaN()}
	for at := range r.Array() {
		switch {
		case is("startTime", at), is("time", at):
			a.time = r.Cell()
		case is("data", at) && r.Peek() == jsonread.Object:
			a.readData(r)
		}
	}
	switch a.kind {
	case "JS allocation":
		t.script.addAllocation(a)
	case "Native allocation":
		t.native.addAllocation(a)
	}
}

func (a *allocation) readData(r *jsonread.Reader) {
	for key := range r.Object() {
		switch {
		case key == "type":
			a.kind = r.String()
		case key == "size":
			a.size = r.Cell()
		case key == "memoryAddress":
			a.address = r.Cell()
		case key == "stack" && r.Peek() == jsonread.Object:
			for key := range r.Object() {
				if key == "samples" {
					a.stack = readTable(r, "stack").columns["stack"].at(0)
				}
			}
		}
	}
}

func (t *table) addAllocation(a allocation) {
	if t.columns == nil {
		t.columns = map[string]column{}
	}
	set := func(name string, value float64) {
		if !math.IsNaN(value) {
			t.columns[name] = t.columns[name].with(t.rows, value)
		}
	}
	set("time", a.time)
	set("weight", a.size)
	set("memoryAddress", a.address)
	set("stack", a.stack)
	t.rows++
}

func (w threadWriter) recordAllocations(t *profiledThread) {
	w.recordAllocator("js", t.script)
	w.recordAllocator("native", t.native)
}

// recordAllocator leaves out the frees, which have negative sizes and the stack that freed.
func (w threadWriter) recordAllocator(allocator string, t table) {
	if t.rows == 0 {
		return
	}
	stacks, times, sizes, addresses := t.columns["stack"], w.times(t), t.columns["weight"], t.columns["memoryAddress"]
	if sizes == nil {
		sizes = t.columns["duration"]
	}
	record := func(measure model.Measure, counts func(row int) bool) {
		track := w.entry.Track(measure)
		track.Label(w.builder.Labels(model.Label{Key: "allocator", Text: allocator}))
		for row := range t.rows {
			if sizes.at(row) > 0 && counts(row) {
				w.add(track, times, row, w.stacks.At(stacks.index(row)), w.whole(sizes[row]))
			}
		}
	}
	w.entry.Describe(standard.AllocSpace.Name, standard.EachRecord)
	w.entry.Describe(standard.InUseSpace.Name, model.Traits{Nature: model.Level, Sampling: model.EachRecord})
	record(standard.AllocSpace, func(int) bool { return true })
	if addresses != nil {
		freed := freedRows(times, sizes, addresses)
		record(standard.InUseSpace, func(row int) bool { return !freed[row] })
	}
	w.entry.Default = cmp.Or(w.entry.Default, standard.AllocSpace.Name)
}

// freedRows marks the allocations whose address was later freed, or handed out again.
func freedRows(times, sizes, addresses column) []bool {
	order := make([]int, len(sizes))
	for row := range order {
		order[row] = row
	}
	slices.SortStableFunc(order, func(a, b int) int { return cmp.Compare(times.at(a), times.at(b)) })
	freed, live := make([]bool, len(sizes)), map[float64]int{}
	for _, row := range order {
		address := addresses.at(row)
		if earlier, has := live[address]; has {
			freed[earlier] = true
			delete(live, address)
		}
		if sizes[row] > 0 && !math.IsNaN(address) {
			live[address] = row
		}
	}
	return freed
}
