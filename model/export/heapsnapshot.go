package export

import (
	"bufio"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"math"
	"slices"
	"strconv"

	"flamebook/model"
	"flamebook/model/grid"
	"flamebook/model/heap"
	"flamebook/model/internal/intern"
)

// graph returns the objects of the one heap snapshot that is shown.
func (j *job) graph() (*heap.Graph, error) {
	entries := grid.Entries(j.Shown())
	switch {
	case !slices.ContainsFunc(entries, func(e *model.Entry) bool { return e.Heap != nil }):
		return nil, fmt.Errorf("%s is for heap snapshots, and this has no object graph", j.Format.Name)
	case len(entries) > 1:
		return nil, errors.New("object graphs cannot be merged: choose one entry, or export each")
	case len(j.State.Filters) > 0 || j.State.Pivot != "":
		j.notef("frame filters do not apply to an object graph, which was written whole")
	}
	return entries[0].Heap.Graph(j.ctx)
}

// A snapshotWriter writes a graph as a V8 heap snapshot. Its kinds begin with V8's own, in its
// order, for readers that do not look at the header.
type snapshotWriter struct {
	*heap.Graph
	out                  *bufio.Writer
	nodeKinds, edgeKinds []heap.Kind
	texts                intern.Strings
	renumber             bool
	separator            string
}

const snapshotNodeFields = 7

// writeHeapSnapshot keeps to the order of keys that DevTools' loader searches for.
func writeHeapSnapshot(w io.Writer, j *job) error {
	g, err := j.graph()
	if err != nil {
		return err
	}
	s := &snapshotWriter{
		Graph: g, out: bufio.NewWriter(w),
		nodeKinds: []heap.Kind{
			heap.Hidden, heap.Store, heap.String, heap.Instance, heap.Code, heap.Closure, heap.RegExp, "number", heap.Native,
			heap.Synthetic, heap.JoinedString, heap.SlicedString, "symbol", "bigint", "object shape",
		},
		edgeKinds: []heap.Kind{"context", heap.Element, heap.Property, heap.Internal, heap.Hidden, heap.Shortcut, heap.Weak},
	}
	if err := s.collectKinds(); err != nil {
		return err
	}
	if s.renumber {
		j.notef("the objects got new ids, since DevTools takes only 32 bits")
	}
	s.writeHeader()
	s.writeNodes()
	s.writeEdges()
	s.begin("strings")
	for list, i := s.texts.List(), 0; i < list.Len(); i++ {
		quoted, _ := json.Marshal(list.At(uint32(i))) // a string always can be
		s.item(quoted)
	}
	fmt.Fprint(s.out, "]}\n")
	return s.out.Flush()
}

// collectKinds also finds out whether the ids and sizes fit in the 32 bits that DevTools reads.
func (s *snapshotWriter) collectKinds() error {
	for o := range s.Objects() {
		if s.Size(o) > math.MaxUint32 {
			return fmt.Errorf("%s is larger than the 4 GiB that DevTools can read", s.Title(o))
		}
		s.renumber = s.renumber || s.ID(o) > math.MaxUint32
		if kind := s.Type(o).Kind; !slices.Contains(s.nodeKinds, kind) {
			s.nodeKinds = append(s.nodeKinds, kind)
		}
		for r := range s.References(o) {
			if !slices.Contains(s.edgeKinds, r.Type.Kind) {
				s.edgeKinds = append(s.edgeKinds, r.Type.Kind)
			}
		}
	}
	return nil
}

func (s *snapshotWriter) writeHeader() {
	nodeKinds, _ := json.Marshal(s.nodeKinds) // strings always can be
	edgeKinds, _ := json.Marshal(s.edgeKinds)
	totals := s.Totals()
	fmt.Fprintf(s.out, `{"snapshot":{"meta":{"node_fields":["type","name","id","self_size","edge_count","trace_node_id","detachedness"],`+
		`"node_types":[%s,"string","number","number","number","number","number"],`+
		`"edge_fields":["type","name_or_index","to_node"],"edge_types":[%s,"string_or_number","node"]},`+
		`"node_count":%d,"edge_count":%d,"trace_function_count":0,"extra_native_bytes":%d}`,
		nodeKinds, edgeKinds, totals.AllObjects, totals.AllReferences, totals.Outside)
}

// rootFirst visits the root, and then the other objects.
func (s *snapshotWriter) rootFirst(yield func(heap.Object) bool) {
	if yield(s.Root()) {
		s.Where(func(o heap.Object) bool { return o != s.Root() })(yield)
	}
}

func (s *snapshotWriter) position(o heap.Object) int {
	switch {
	case o == s.Root():
		return 0
	case o < s.Root():
		return int(o) + 1
	}
	return int(o)
}

func (s *snapshotWriter) writeNodes() {
	s.begin("nodes")
	for o := range s.rootFirst {
		id := int64(s.ID(o))
		if s.renumber {
			id = int64(2*s.position(o) + 1)
		}
		s.numbers(int64(slices.Index(s.nodeKinds, s.Type(o).Kind)), int64(s.texts.Add(s.Name(o))), id, s.Size(o), int64(s.Degree(o)), 0, 0)
	}
	fmt.Fprint(s.out, "]")
}

func (s *snapshotWriter) writeEdges() {
	s.begin("edges")
	for o := range s.rootFirst {
		var unnumbered uint32
		for r := range s.References(o) {
			label := r.Index
			switch wantsIndex := r.Type.Kind == heap.Element || r.Type.Kind == heap.Hidden; {
			case wantsIndex && !r.Numbered:
				unnumbered++
				label = unnumbered
			case !wantsIndex && r.Numbered:
				label = s.texts.Add(strconv.FormatUint(uint64(r.Index), 10))
			case !wantsIndex:
				label = s.texts.Add(r.Name)
			}
			s.numbers(int64(slices.Index(s.edgeKinds, r.Type.Kind)), int64(label), snapshotNodeFields*int64(s.position(r.To)))
		}
	}
	fmt.Fprint(s.out, "]")
}

func (s *snapshotWriter) begin(array string) {
	fmt.Fprintf(s.out, ",\n%q:[", array)
	s.separator = ""
}

func (s *snapshotWriter) numbers(record ...int64) {
	line := make([]byte, 0, 160)
	for _, n := range record {
		line = append(strconv.AppendInt(line, n, 10), ',')
	}
	s.item(line[:len(line)-1])
}

// item writes one element of an array. A bufio.Writer keeps its error, so Flush reports it.
func (s *snapshotWriter) item(text []byte) {
	_, _ = s.out.Write(append(append(s.out.AvailableBuffer(), s.separator...), text...))
	s.separator = "\n,"
}
