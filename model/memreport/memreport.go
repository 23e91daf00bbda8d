// Package memreport describes the reports of Firefox's about:memory, and keeps them whole on
// their way from an importer to an export.
//
// A sample has only a stack and a value, so the rest of a [Report] travels in private labels.
// To start, an importer puts [Report.LeafLabels] on each sample that it makes from a tree's leaf,
// and [Report.AsideLabels] on a sample of value 0 for any other report. A writer gets the
// report back with [FromLabels].
package memreport

import (
	"strings"

	"flamebook/model"
)

// Report is one amount at one path of one process.
type Report struct {
	Process string `json:"process"`
	// Path is names joined by "/", of which the first is the tree's. A path of one name
	// is a number that stands alone.
	Path        string `json:"path"`
	Kind        Kind   `json:"kind"`
	Units       Units  `json:"units"`
	Amount      int64  `json:"amount"`
	Description string `json:"description"`
}

// Kind says where memory is. It matters only in the tree Explicit.
type Kind int64

// The kinds.
const (
	NonHeap Kind = iota
	Heap
	Other
)

// Units says what an amount counts.
type Units int64

// The units.
const (
	Bytes Units = iota
	Count
	CumulativeCount
	// Percent is in hundredths of a percent.
	Percent
)

// Names that have a special meaning in a path.
const (
	Explicit      = "explicit"
	HeapAllocated = "heap-allocated"
	// Unclassified is the leaf of Explicit for the part of HeapAllocated that no report claims.
	Unclassified = "heap-unclassified"
	// Self is the leaf for the own amount of a node that has children, which Firefox would lose.
	Self = "(self)"
)

// DefaultKind is the kind of a report whose source has none.
func DefaultKind(tree string, units Units) Kind {
	if tree == Explicit && units == Bytes {
		return Heap
	}
	return Other
}

// Escape replaces each slash in a name with a backslash, as Firefox does. [Unescape] cannot
// tell those from backslashes that the name already had.
func Escape(name string) string { return strings.ReplaceAll(name, "/", `\`) }

// Unescape returns a name of a path as it is shown.
func Unescape(name string) string { return strings.ReplaceAll(name, `\`, "/") }

const (
	processKey     = model.PrivateLabelPrefix + "report process"
	pathKey        = model.PrivateLabelPrefix + "report path"
	kindKey        = model.PrivateLabelPrefix + "report kind"
	unitsKey       = model.PrivateLabelPrefix + "report units"
	amountKey      = model.PrivateLabelPrefix + "report amount"
	descriptionKey = model.PrivateLabelPrefix + "report description"
)

func numberLabel(key string, n int64) model.Label {
	return model.Label{Key: key, Numeric: true, Number: n}
}

// LeafLabels go on the sample that a leaf of a tree becomes. The path is the tree's name alone.
func (r Report) LeafLabels() []model.Label {
	tree, _, _ := strings.Cut(r.Path, "/")
	return []model.Label{
		{Key: pathKey, Text: tree}, {Key: descriptionKey, Text: r.Description},
		numberLabel(kindKey, int64(r.Kind)), numberLabel(unitsKey, int64(r.Units)),
	}
}

// AsideLabels hold the whole of a report that is in no measure, and go on a sample of value 0.
// A report without a path gives only the name of the process.
func (r Report) AsideLabels() []model.Label {
	return []model.Label{
		{Key: processKey, Text: r.Process}, {Key: pathKey, Text: r.Path}, {Key: descriptionKey, Text: r.Description},
		numberLabel(kindKey, int64(r.Kind)), numberLabel(unitsKey, int64(r.Units)), numberLabel(amountKey, r.Amount),
	}
}

// Role says how a sample relates to a report.
type Role uint8

// The roles.
const (
	// Foreign is a sample that did not come from a report.
	Foreign Role = iota
	// Leaf is a sample with LeafLabels.
	Leaf
	// Aside is a sample with AsideLabels.
	Aside
)

// FromLabels returns what LeafLabels or AsideLabels kept.
func FromLabels(labels []model.Label) (r Report, role Role) {
	for _, label := range labels {
		switch label.Key {
		case processKey:
			r.Process, role = label.Text, Aside
		case pathKey:
			r.Path, role = label.Text, max(role, Leaf)
		case descriptionKey:
			r.Description = label.Text
		case kindKey:
			r.Kind = Kind(label.Number)
		case unitsKey:
			r.Units = Units(label.Number)
		case amountKey:
			r.Amount = label.Number
		}
	}
	return r, role
}
