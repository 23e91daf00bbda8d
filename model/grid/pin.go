package grid

import (
	"cmp"
	"context"
	"math"

	"flamebook/model"
	"flamebook/model/view"
)

// pinColumn names a pin's column after its function, unless another pin has that name.
func (s *Sheet) pinColumn(pin view.Pin) string {
	prefix := "pin:"
	if pin.Share {
		prefix = "share:"
	}
	name := prefix + model.PatternTitle(pin.Pattern)
	if s.taken(name) {
		name = prefix + pin.Pattern
	}
	for s.taken(name) {
		name += "~"
	}
	return name
}

func (s *Sheet) addPins(ctx context.Context, pins []view.Pin) error {
	for _, pin := range pins {
		pattern, err := model.ParsePattern(pin.Pattern)
		if err != nil {
			return err
		}
		set := s.lens.Collection.StacksWith(s.lens.Collection.FramesMatching(pattern), nil)
		column := &Column{Name: s.pinColumn(pin), Role: Pinned, pin: pin, asked: true}
		column.over = func(entries []*model.Entry) (model.Value, error) { return s.pinned(entries, set, pin.Share) }
		values := make([]model.Value, len(s.rows))
		for i, row := range s.rows {
			if ctx.Err() != nil {
				return nil
			}
			values[i], _ = column.over(row.Entries) // one entry cannot overflow
		}
		column.value = stored(values)
		s.add(column)
	}
	return nil
}

func (s *Sheet) pinned(entries []*model.Entry, set model.StackSet, share bool) (value model.Value, err error) {
	var sum model.Amount
	var weight, whole float64
	has := false
	for _, e := range entries {
		part := s.lens.Part(e, set)
		has, weight, whole = has || e.Has(s.lens.Measure), weight+part.Weight, whole+s.lens.Part(e, nil).Weight
		sum, err = sum.Plus(part.Amount)
		if err != nil {
			return model.Value{}, err
		}
	}
	if !share {
		return numberIf(has, sum, s.lens.Unit()), nil
	}
	const places = 1e6
	percent := model.Amount{Units: int64(math.Round(100 * places * weight / cmp.Or(whole, 1))), Per: places}
	return numberIf(has, percent, model.Percent), nil
}
