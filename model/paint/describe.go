package paint

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"

	"flamebook/model"
	"flamebook/model/compare"
	"flamebook/model/flame"
	"flamebook/model/internal/words"
)

// Percent formats a part as a percentage of a whole.
func Percent(part, whole float64) string {
	return model.HumanFloat(100*flame.Share(part, whole), model.Percent)
}

// Signed formats a difference, with a plus sign if it is positive. That of two percentages is in percentage points.
func Signed(difference float64, unit string) string {
	if unit == model.Percent {
		return strings.Replace(withSign(difference, unit), "%", "pp", 1)
	}
	return withSign(difference, unit)
}

func withSign(difference float64, unit string) string {
	if difference > 0 {
		return "+" + model.HumanFloat(difference, unit)
	}
	return model.HumanFloat(difference, unit)
}

// Growth formats a change as a percentage of its base, or as "same", "new" or "gone".
func Growth(base, shown float64) string {
	switch {
	case base == shown:
		return "same"
	case base == 0:
		return "new"
	case shown == 0:
		return "gone"
	}
	return withSign(100*(shown-base)/math.Abs(base), model.Percent)
}

// Description is what a tooltip says about a box.
type Description struct {
	Name string
	// Place is the source file or module, if known.
	Place   string
	Figures []string
	// Note is a reporter's description, or a block's source.
	Note string
}

func describeFunction(function model.Function) Description {
	return Description{Name: function.Name, Place: function.Place()}
}

// ShortPlace returns a function's file or module without its folders, or "".
func ShortPlace(function model.Function) string {
	if function.Unsymbolized {
		return "" // its name is its place
	}
	return model.BaseName(function.Place())
}

// Describe says what a box is and what it costs.
func (s *Scene) Describe(box *Box) Description {
	d := describeFunction(s.collection.Function(box.Function))
	switch {
	case box.level == 0:
		d.Name = s.Title
	case box.fused > 0:
		d.Name = fmt.Sprintf("%s frames too narrow to show; zoom in to see them", words.Count(box.fused))
	case s.Note != nil:
		d.Note = s.Note(s.Path(box))
	}
	if s.Diff != nil {
		d.Figures = s.describeChange(box)
		return d
	}
	shares := Percent(box.Weight, s.scale.Whole)
	if parent := &s.Boxes[box.parent]; parent.level != 0 {
		shares += " of all, " + Percent(box.Weight, parent.Weight) + " of parent"
	}
	d.Figures = []string{fmt.Sprintf("total %s (%s)", s.scale.Amount(box.Total).Human(s.Unit), shares)}
	if self := s.scale.Amount(box.Self); box.Function != 0 {
		d.Figures = append(d.Figures, fmt.Sprintf("self %s (%s)", self.Human(s.Unit), Percent(math.Abs(self.Float()), s.scale.Whole)))
	}
	return d
}

func (s *Scene) describeChange(box *Box) []string {
	base, shown := s.scale.Sides(box.Figures, s.state.Shares)
	unit := s.Unit
	if s.state.Shares {
		unit = model.Percent
	}
	figures := []string{
		fmt.Sprintf("base %s, new %s", model.HumanFloat(base, unit), model.HumanFloat(shown, unit)),
		fmt.Sprintf("change %s (%s)", Signed(shown-base, unit), Growth(base, shown)),
	}
	if box.Function == 0 {
		return figures
	}
	return append(figures, s.describeVerdict(box, base, shown, unit))
}

// describeVerdict gives the function's own change where this box is only a part of it.
func (s *Scene) describeVerdict(box *Box, base, shown float64, unit string) string {
	verdict := s.Diff.Verdict(box.Function)
	judged := map[compare.Verdict]string{
		compare.Up: "up beyond noise", compare.Down: "down beyond noise", compare.Noise: "within noise", compare.Untested: "untested",
	}[verdict]
	at := slices.IndexFunc(s.Diff.Changes, func(c compare.Change) bool { return c.ID == box.Function })
	alone := "this " + cmp.Or(s.Noun, "function") + " is " + judged
	if at < 0 || verdict == compare.Untested {
		return alone
	}
	whole := s.Diff.Changes[at]
	if math.Abs(whole.Base-base)+math.Abs(whole.New-shown) <= 0.01*math.Abs(whole.New-whole.Base) {
		return alone
	}
	overall := fmt.Sprintf("over all its frames %s (%s), %s", Signed(whole.New-whole.Base, unit), Growth(whole.Base, whole.New), judged)
	if verdict.Real() && !s.goesWithVerdict(box) {
		return "this frame is untested; " + overall
	}
	return overall
}
