package export

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"flamebook/model"
	"flamebook/model/internal/intern"
	"flamebook/model/memreport"
)

// reportTrees gathers the reports of one process. Paths are nodes of one prefix tree of
// escaped names, so that names which became equal are merged before anything is written.
type reportTrees struct {
	*job
	process
	names intern.Strings
	paths intern.Tree
	roots map[reportRoot]uint32
	taken map[string]int

	sums   map[reportKey]model.Amount
	frames []model.FrameID
	err    error
}

// reportRoot tells trees apart by units too, since the page allows only one in each.
type reportRoot struct {
	name  string
	units memreport.Units
}

// reportKey is a report without its amount. The node is its whole path, or 0 if it stands alone.
type reportKey struct {
	node uint32
	memreport.Report
}

// gatherReports returns the reports of a process, sorted by path.
func (j *job) gatherReports(p process) ([]memreport.Report, error) {
	t := &reportTrees{job: j, process: p, roots: map[reportRoot]uint32{}, taken: map[string]int{}, sums: map[reportKey]model.Amount{}}
	for _, e := range p.entries {
		measures, original := []model.MeasureID{j.Lens.Measure}, j.processName(e) != ""
		if original {
			measures = e.Measures()
		}
		for _, measure := range measures {
			t.addMeasure(e, j.Lens.With(measure), original && len(p.entries) == 1)
		}
	}
	t.balanceHeap()
	reports := t.leafReports()
	return reports, cmp.Or(t.err, j.ctx.Err())
}

// addMeasure adds an entry's samples. With keepIDs, names keep their run-specific ids, which would stop a merge.
func (t *reportTrees) addMeasure(e *model.Entry, lens model.Lens, keepIDs bool) {
	c := lens.Collection
	per, _ := lens.Per([]*model.Entry{e}) // checked when the entry was built
	foreign := foreignReport(c.Measures[lens.Measure])
	lens.Each(e, per, func(stack model.StackID, labels model.LabelsID, value int64) {
		report, role := memreport.FromLabels(c.Labels(labels))
		if role == memreport.Foreign {
			report = foreign
		}
		switch {
		case role == memreport.Aside:
			t.addAside(report)
		case t.Filter.Keeps(stack) && (value != 0 || role == memreport.Leaf):
			node := t.root(report.Path, report.Units)
			t.frames = t.job.frames(stack, t.frames)
			for _, frame := range t.frames {
				symbol := c.Symbol(c.Frame(frame).Symbol)
				if keepIDs {
					symbol.Name = cmp.Or(symbol.SystemName, symbol.Name)
				}
				if name := c.Text(symbol.Name); name != model.NoStack || len(t.frames) > 1 {
					node = t.child(node, memreport.Escape(name))
				}
			}
			t.add(node, report, model.Amount{Units: value, Per: per})
		}
	})
}

// foreignReport returns the tree for a measure that came from no memory report. Bytes go under
// explicit. All else becomes a count, since about:memory has no unit for time.
func foreignReport(measure model.Measure) memreport.Report {
	if measure.Unit == model.Bytes {
		return memreport.Report{Path: memreport.Explicit, Kind: memreport.Heap, Description: measure.Name}
	}
	name := memreport.Escape(fmt.Sprintf("%s (%s)", measure.Name, measure.Unit))
	return memreport.Report{Path: name, Kind: memreport.Other, Units: memreport.Count, Description: measure.Name}
}

func (t *reportTrees) addAside(report memreport.Report) {
	tree, rest, inTree := strings.Cut(report.Path, "/")
	var node uint32
	switch {
	case report.Path == "":
		return
	case report.Units == memreport.Percent && len(t.entries) > 1:
		t.notef("percentages cannot be added up, and were left out")
		return
	case inTree:
		node = t.root(tree, report.Units)
		for name := range strings.SplitSeq(rest, "/") {
			node = t.child(node, name)
		}
	}
	t.add(node, report, model.Whole(report.Amount))
}

var unitNames = [...]string{model.Bytes, model.Count, "cumulative count", model.Percent}

func (t *reportTrees) root(name string, units memreport.Units) uint32 {
	key := reportRoot{name, units}
	if t.roots[key] == 0 {
		if t.taken[name] > 0 || name == memreport.Explicit && units != memreport.Bytes {
			name += " (" + unitNames[units] + ")"
		}
		t.roots[key] = t.child(0, uniqueName(t.taken, name))
	}
	return t.roots[key]
}

func (t *reportTrees) child(parent uint32, name string) uint32 {
	node, _ := t.paths.Child(parent, t.names.Add(name))
	return node
}

func (t *reportTrees) add(node uint32, report memreport.Report, amount model.Amount) {
	if report.Path == memreport.Explicit && report.Units == memreport.Bytes && report.Kind != memreport.Heap {
		report.Kind = memreport.NonHeap // the page takes no other there
	}
	report.Process, report.Amount = "", 0
	sum, err := t.sums[reportKey{node, report}].Plus(amount)
	t.sums[reportKey{node, report}], t.err = sum, cmp.Or(t.err, err)
}

// balanceHeap makes sure that there is a heap-allocated report. If the source had one, it adds an
// empty heap-unclassified, since about:memory would otherwise compute that and add it to explicit.
func (t *reportTrees) balanceHeap() {
	explicit := t.roots[reportRoot{memreport.Explicit, memreport.Bytes}]
	if explicit == 0 {
		return
	}
	var onHeap []model.Amount
	for key, amount := range t.sums {
		if key.node == 0 && key.Path == memreport.HeapAllocated {
			if node, added := t.paths.Child(explicit, t.names.Add(memreport.Unclassified)); added {
				t.add(node, memreport.Report{Path: memreport.Explicit, Kind: memreport.Heap}, model.Whole(0))
			}
			return
		}
		if key.node != 0 && key.Path == memreport.Explicit && key.Units == memreport.Bytes && key.Kind == memreport.Heap {
			onHeap = append(onHeap, amount)
		}
	}
	for _, amount := range append(onHeap, model.Whole(0)) {
		t.add(0, memreport.Report{Path: memreport.HeapAllocated, Kind: memreport.Other, Description: "All that explicit has on the heap."}, amount)
	}
}

// whole returns an amount as it is written, and refuses a fraction.
func (t *reportTrees) whole(amount model.Amount) int64 {
	const maxExactInJavaScript = 1 << 53
	n, exact := amount.Int()
	if !exact || n%t.rows != 0 {
		t.err = cmp.Or(t.err, errors.New("about:memory holds only whole numbers, and this has fractions; folded stacks can hold them"))
	}
	n /= t.rows
	if n < 0 {
		t.notef("some amounts are negative, which Firefox marks with [?!]")
	} else if n > maxExactInJavaScript {
		t.notef("some amounts are above 2^53, which Firefox rounds")
	}
	return n
}

// leafReports returns the sorted reports. It moves the own amount of each inner node to a leaf,
// since about:memory would refuse or lose it.
func (t *reportTrees) leafReports() []memreport.Report {
	inner := make([]bool, len(t.paths.Nodes()))
	for _, node := range t.paths.Nodes() {
		inner[node.Parent] = true
	}
	var reports []memreport.Report
	for key, amount := range t.sums {
		report, node := key.Report, key.node
		for node != 0 && (int(node) < len(inner) && inner[node] || t.paths.Nodes()[node].Parent == 0) {
			node = t.child(node, memreport.Self)
		}
		report.Amount = t.whole(amount)
		if node != 0 {
			report.Path = t.pathOf(node)
		} else if slices.Contains(javaScriptObjectMembers, report.Path) {
			report.Path += "_"
		}
		reports = append(reports, report)
	}
	slices.SortFunc(reports, func(a, b memreport.Report) int {
		return cmp.Or(strings.Compare(a.Path, b.Path), cmp.Compare(a.Kind, b.Kind), cmp.Compare(a.Units, b.Units),
			strings.Compare(a.Description, b.Description), cmp.Compare(a.Amount, b.Amount))
	})
	return reports
}

func (t *reportTrees) pathOf(node uint32) string {
	var names []string
	for nodes, list := t.paths.Nodes(), t.names.List(); node != 0; node = nodes[node].Parent {
		names = append(names, list.At(nodes[node].Key))
	}
	slices.Reverse(names)
	return strings.Join(names, "/")
}
