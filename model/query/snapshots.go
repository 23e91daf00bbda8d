package query

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"flamebook/model"
	"flamebook/model/grid"
	"flamebook/model/heap"
	"flamebook/model/internal/lineage"
	"flamebook/model/view"
)

// A Snapshot is an entry with an object graph, and the earlier ones that it is compared with.
type Snapshot = lineage.Snapshot

// Snapshots returns those of the working set, the earliest first.
func (a *Answer) Snapshots() []Snapshot {
	return lineage.Of(a.Lens.Collection, grid.Entries(a.Table.Working))
}

// snapshotStages redraw heap snapshots with only some of their objects, or with properties in their frames.
type snapshotStages struct {
	// rows says which snapshots are compared. It is of the collection as it was recorded.
	rows    rowStages
	redrawn cache[redrawnInput, *redrawn]
}

// redrawn is a collection whose snapshots show what was chosen.
type redrawn struct {
	recorded, collection *model.Collection
	// These are by key. Each snapshot of the working set has a choice, or the reason for having none.
	choices map[string]lineage.Choice
	lacks   map[string]error
	// compared has those that a later one is compared with. It is nil while all objects are drawn.
	compared map[string]bool
	last     string
}

// changes returns nil while all objects are drawn.
func (r *redrawn) changes() *redrawn {
	if r.compared == nil {
		return nil
	}
	return r
}

func (st *snapshotStages) redraw(ctx context.Context, c *model.Collection, state view.State) (*redrawn, error) {
	if state.Objects == view.AllObjects && !state.Properties {
		*st = snapshotStages{}
		return &redrawn{recorded: c, collection: c}, nil
	}
	if !slices.Contains([]view.Objects{view.AllObjects, view.NewObjects, view.GoneObjects, view.Survivors}, state.Objects) {
		return nil, &UsageError{fmt.Errorf("unknown choice of objects %q", state.Objects), func(s *view.State) { s.Objects = view.AllObjects }}
	}
	lens := model.Lens{Collection: c, Measure: c.MeasureNamed(heap.SizeMeasure)}
	choices := view.Rows{
		Rate: view.WholeRun, Renames: state.Renames, Cluster: state.Cluster, Extract: state.Extract, Split: state.Split, Pins: state.Pins,
		Where: state.Where, Entries: state.Entries, TickedOff: state.TickedOff, GroupBy: state.GroupBy,
	}
	sheet, table, err := st.rows.selectRows(ctx, lens, choices)
	if err != nil {
		return nil, err
	}
	table, err = st.rows.withinStretch(ctx, sheet, table, choices, state)
	if err != nil {
		return nil, err
	}
	return st.redrawn.get(ctx, redrawnInput{c, table, state.Objects, state.Properties})
}

type redrawnInput struct {
	collection *model.Collection
	table      *grid.Table
	objects    view.Objects
	properties bool
}

func (in redrawnInput) compute(ctx context.Context) (*redrawn, error) {
	forget := func(s *view.State) { s.Objects, s.Properties = view.AllObjects, false }
	if !hasSnapshots(in.collection) {
		return nil, &UsageError{errors.New("only heap snapshots have objects and properties, and none is open"), forget}
	}
	r := &redrawn{recorded: in.collection, choices: map[string]lineage.Choice{}, lacks: map[string]error{}}
	if in.objects != view.AllObjects {
		r.compared = map[string]bool{}
	}
	branches := map[string][]heap.Branch{}
	for _, snapshot := range lineage.Of(in.collection, grid.Entries(in.table.Working)) {
		r.last, r.lacks[snapshot.Key] = snapshot.Key, snapshot.Lacks(in.objects)
		if r.lacks[snapshot.Key] != nil {
			continue
		}
		for i := 0; i < len(snapshot.Earlier) && r.compared != nil; i++ {
			r.compared[snapshot.Earlier[i].Key] = true
		}
		choice, err := snapshot.Choose(ctx, in.objects, in.properties)
		if ctx.Err() != nil {
			return nil, ctx.Err()
		} else if err != nil {
			return nil, &UsageError{err, func(s *view.State) { s.Properties = false }}
		}
		r.choices[snapshot.Key], branches[snapshot.Key] = choice, choice.Branches
	}
	r.collection = in.collection.WithBranches(branches, in.objects != view.AllObjects)
	return r, nil
}

func hasSnapshots(c *model.Collection) bool { return slices.ContainsFunc(c.Entries, isSnapshot) }

func isSnapshot(e *model.Entry) bool { return e.Heap != nil }

func isObjectMeasure(name string) bool {
	return name == heap.SizeMeasure || name == heap.ObjectsMeasure
}

// HasSnapshots reports whether any heap snapshot is open.
func (s *Screen) HasSnapshots() bool { return hasSnapshots(s.Collection) }

// HasGraphs reports whether the working set holds one.
func (s *Screen) HasGraphs() bool {
	return slices.ContainsFunc(grid.Entries(s.Grid.Working), isSnapshot)
}

// SetObjects is the state's transition, with a move to a kind, a measure and a row that have such objects.
func (s *Screen) SetObjects(state view.State, objects view.Objects) view.State {
	at := slices.IndexFunc(s.Collection.Entries, isSnapshot)
	if at < 0 {
		return state
	}
	example := s.Collection.Entries[at]
	if state.Kind != "" {
		state = state.SetKind(example.Kind())
	}
	if objects != view.AllObjects && !isObjectMeasure(state.Measure) {
		state.Measure = s.Collection.Measures[example.Default].Name
	}
	if state.Stepping() || state.Mode == view.Compare {
		snapshots := lineage.Of(s.Collection, grid.Entries(s.Grid.Working))
		canShow := func(other Snapshot) bool { return other.Key == state.Current && other.Lacks(objects) == nil }
		if objects != view.AllObjects && (state.Mode == view.Compare || !slices.ContainsFunc(snapshots, canShow)) {
			state.Mode = view.Merge
		}
	}
	return state.SetObjects(objects)
}

var objectsTitles = map[view.Objects]string{view.NewObjects: "New objects", view.GoneObjects: "Objects that are gone", view.Survivors: "Survivors"}

// objectsHeading puts before a heading which objects it is of. For one snapshot it says all in its place.
func (a *Answer) objectsHeading(heading string) string {
	if a.State.Objects == view.AllObjects || !slices.ContainsFunc(a.shown.entries, isSnapshot) {
		return heading
	}
	if len(a.shown.entries) == 1 && a.base == nil {
		return a.redrawn.choices[a.shown.entries[0].Key].Title
	}
	if a.showsLatest() {
		heading = a.mergedHeading() + ", the latest of each process"
	}
	return objectsTitles[a.State.Objects] + ": " + heading
}

// whyNoObjects returns what keeps the snapshots from showing the chosen objects, or nil.
func (a *Answer) whyNoObjects() error {
	if a.State.Objects == view.AllObjects || len(a.shown.rows) > 0 {
		return nil
	}
	key := a.redrawn.last
	if a.State.Stepping() && a.Current != nil {
		key = a.Current.Key
	}
	if _, chosen := a.redrawn.choices[key]; chosen && !isObjectMeasure(a.State.Measure) {
		return fmt.Errorf("only size and objects can be had for a part of a snapshot, not %s", a.State.Measure)
	}
	return a.redrawn.lacks[key]
}

// objectsCaveats says where only classes were compared.
func (a *Answer) objectsCaveats() (caveats []string) {
	for _, e := range a.shown.entries {
		if caveat := a.redrawn.choices[e.Key].Caveat; caveat != "" && !slices.Contains(caveats, caveat) {
			caveats = append(caveats, caveat)
		}
	}
	return caveats
}

// firstSnapshots counts those that lack the chosen objects only because others are compared with them.
func (a *Answer) firstSnapshots(rows *rowSet) (count int) {
	if a.redrawn.compared == nil {
		return 0
	}
	for _, e := range grid.Entries(rows.all) {
		if a.redrawn.compared[e.Key] && !e.Has(rows.lens.Measure) {
			count++
		}
	}
	return count
}
