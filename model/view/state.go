// Package view is everything the user has chosen, as plain data: its transitions, its
// history and its saved form.
//
// Start with the zero State, which is the merge of all rows. Set its fields, or call a
// transition such as SortBy or CompareWith, which returns the next state.
package view

import "reflect"

// State is the whole view state. It is a value: a transition copies any slice that it
// changes, so states can be kept and shared. The zero value is the first view.
type State struct {
	Rows
	Frames

	// From and Until are the edges of the time window, as model.ParseWindow reads them.
	From  string `json:"from,omitempty"`
	Until string `json:"until,omitempty"`
	// Range is what the tracks and the flame chart are zoomed to.
	Range Range `json:"range,omitzero"`
	// LastFrame is a label whose value becomes the innermost frame of the samples that have it.
	LastFrame string `json:"last_frame,omitempty"`
	// Objects says which objects of heap snapshots are drawn, and Properties whether their frames
	// name the property that holds them.
	Objects    Objects `json:"objects,omitempty"`
	Properties bool    `json:"properties,omitempty"`
	// Stretch keeps the runs that began within it.
	Stretch Stretch `json:"stretch,omitzero"`
	// Measure is empty until a default was settled on.
	Measure string `json:"measure,omitempty"`
	// KindMeasures are those that the other kinds were left with.
	KindMeasures []KindMeasure `json:"kind_measures,omitempty"`

	Mode Mode `json:"mode,omitempty"`
	// Current is the key of the row that stepping is at. Position is its last known
	// place, which is used once that row leaves the working set.
	Current  string `json:"current,omitempty"`
	Position int    `json:"position,omitempty"`
	// Mean divides a merge by its number of rows.
	Mean      bool     `json:"mean,omitempty"`
	SameScale bool     `json:"same_scale,omitempty"`
	Baseline  Baseline `json:"baseline,omitzero"`
	// Shares compares, and draws the strip, by share of each row and not by value.
	Shares bool `json:"shares,omitempty"`
	// Latest merges only the latest moment of each series, where the measure does not add up over time.
	Latest bool `json:"latest,omitempty"`
	// Per says what one observation of a comparison is.
	Per Per `json:"per,omitempty"`
	// PairBy names the columns by which a comparison holds like against like. Without any they
	// are guessed, and with just Unpaired there are none.
	PairBy []string `json:"pair_by,omitempty"`
	// AssumeExact takes each change at face value.
	AssumeExact bool `json:"assume_exact,omitempty"`

	// Flame puts the root at the bottom.
	Flame bool   `json:"flame,omitempty"`
	Find  string `json:"find,omitempty"`
	Zoom  Path   `json:"zoom,omitzero"`
	// Magnified is the part of the zoomed frame that fills the width.
	Magnified Part `json:"magnified,omitzero"`
	Selected  Path `json:"selected,omitzero"`
	Call      Call `json:"call,omitzero"`
	// Object names the object of the shown heap snapshot that Details is about.
	Object string `json:"object,omitempty"`
	// Retainers are the unfolded rows of its tree of retainers, each as its positions from the top: "0/2".
	Retainers []string `json:"retainers,omitempty"`
	// MoreObjects lengthens the lists of objects in Details.
	MoreObjects int `json:"more_objects,omitempty"`
	// Scroll counts rows of the flamegraph away from the root.
	Scroll int `json:"scroll,omitempty"`

	Panel        Panel    `json:"panel,omitempty"`
	FunctionSort string   `json:"function_sort,omitempty"`
	Columns      []Column `json:"columns,omitempty"`
	// Unfolded are the open rows of the call tree's table. Their callers, and the selected frame's, are open too.
	Unfolded []Path `json:"unfolded,omitempty"`
	// OnlyRegressions lists only the functions of a comparison that rose.
	OnlyRegressions bool `json:"only_regressions,omitempty"`
	// Finding counts, from 1, to the one that was shown last.
	Finding int `json:"finding,omitempty"`
}

// Rows is the choices that turn a collection into a working set.
type Rows struct {
	// Kind, unless empty, keeps only the entries of that kind.
	Kind string `json:"kind,omitempty"`
	// Delta makes each running total the increase since the run before it in its series.
	Delta bool `json:"delta,omitempty"`
	Rate  Rate `json:"rate,omitempty"`
	// Renames give columns other headings, by which filters know them too.
	Renames []Rename `json:"renames,omitempty"`
	// Cluster adds the column of the roles that entries fall into.
	Cluster bool `json:"cluster,omitempty"`

	Extract string `json:"extract,omitempty"`
	Split   string `json:"split,omitempty"`
	Pins    []Pin  `json:"pins,omitempty"`
	Where   string `json:"where,omitempty"`
	// Entries, unless empty, lists the only keys to keep.
	Entries   []string `json:"entries,omitempty"`
	TickedOff []string `json:"ticked_off,omitempty"`
	GroupBy   []string `json:"group_by,omitempty"`
	// Sort is a column's name, after a minus for falling order.
	Sort string `json:"sort,omitempty"`
	// Unusual adds the column of outlier scores.
	Unusual bool `json:"unusual,omitempty"`
}

// Frames is the choices that turn stacks into a call tree.
type Frames struct {
	View View `json:"view,omitempty"`
	// Pivot is the pattern in the middle of the sandwich view.
	Pivot    string   `json:"pivot,omitempty"`
	Filters  []Filter `json:"filters,omitempty"`
	Collapse bool     `json:"collapse_recursion,omitempty"`
	// HideIdle drops the stacks in which a thread or a processor had nothing to do.
	HideIdle bool `json:"hide_idle,omitempty"`
}

// Stretch is a part of a series' time. Both edges are in RFC 3339, and included. An empty Until leaves its end open.
type Stretch struct {
	From  string `json:"from"`
	Until string `json:"until"`
}

// Rate says whether flows are divided by the duration of their run.
type Rate string

// The rates.
const (
	// AutoRate is PerSecond only in a comparison of runs whose lengths were asked for and differ.
	AutoRate  Rate = ""
	PerSecond Rate = "per-second"
	WholeRun  Rate = "whole-run"
)

// Per is what a comparison takes for one observation.
type Per string

// The observations.
const (
	// AutoPer is PerRun if no run has rows on both sides.
	AutoPer Per = ""
	PerRun  Per = "run"
	PerRow  Per = "row"
)

// Unpaired is the PairBy that turns pairing off.
const Unpaired = "none"

// KindMeasure is the measure that a kind remembers. An empty kind stands for all.
type KindMeasure struct {
	Kind    string `json:"kind"`
	Measure string `json:"measure"`
}

// Rename is the user's own heading for a column.
type Rename struct {
	Column string `json:"column"`
	Title  string `json:"title"`
}

// Moment names the run of a series that later ones are compared with.
type Moment string

// The moments.
const (
	FirstMoment    Moment = "first"
	PreviousMoment Moment = "previous"
)

// Mode is what the flamegraph is drawn from.
type Mode string

// The modes.
const (
	Merge   Mode = ""
	Step    Mode = "step"
	Compare Mode = "compare"
)

// View is which way stacks are read.
type View string

// The views.
const (
	TopDown  View = ""
	BottomUp View = "bottom-up"
	Sandwich View = "sandwich"
	// TimeOrder is the flame chart. Its figures are those of TopDown.
	TimeOrder View = "time-order"
)

// Panel is what is shown beside the flamegraph.
type Panel string

// The panels.
const (
	FunctionsPanel Panel = ""
	DetailsPanel   Panel = "details"
	FindingsPanel  Panel = "findings"
	TreePanel      Panel = "tree"
	SourcePanel    Panel = "source"
	NoPanel        Panel = "none"
)

// Pin is a column of what each row spends in the frames that match a pattern.
type Pin struct {
	Pattern string `json:"pattern"`
	Share   bool   `json:"share,omitempty"`
}

// Baseline says what compare mode measures against: the rows that match an expression,
// one row, an earlier moment of each series, or with none of these, all rows but the current one.
type Baseline struct {
	Where string `json:"where,omitempty"`
	Row   string `json:"row,omitempty"`
	// Moment is held against the latest of its series, or against the current row.
	Moment Moment `json:"moment,omitempty"`
	// OneByOne compares the current row alone, and not all the other rows, with the baseline.
	OneByOne bool `json:"one_by_one,omitempty"`
}

// IsRest reports whether the baseline is the rest of the working set.
func (b Baseline) IsRest() bool { return b.Where == "" && b.Row == "" && b.Moment == "" }

// Column is the user's say about one column of the grid.
type Column struct {
	Name string `json:"name"`
	// Hidden and Shown override the default, which hides what is the same in every row.
	Hidden bool    `json:"hidden,omitempty"`
	Shown  bool    `json:"shown,omitempty"`
	Width  float64 `json:"width,omitempty"`
}

// Equal reports whether two states hold the same choices.
func (s State) Equal(other State) bool { return reflect.DeepEqual(s, other) }

// Stepping reports whether the flamegraph follows the current row.
func (s State) Stepping() bool {
	return s.Mode == Step || s.Mode == Compare && (s.Baseline.IsRest() || s.Baseline.OneByOne)
}

// Column returns the user's say about a column.
func (s State) Column(name string) Column {
	for _, column := range s.Columns {
		if column.Name == name {
			return column
		}
	}
	return Column{Name: name}
}
