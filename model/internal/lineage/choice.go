package lineage

import (
	"context"
	"errors"
	"fmt"

	"flamebook/model"
	"flamebook/model/heap"
	"flamebook/model/view"
)

// A Choice is the objects that a snapshot shows.
type Choice struct {
	*heap.Selection
	// In has those objects: the snapshot itself, or for those that are gone, the one before it.
	In *model.Entry
	// Title says which they are, and Caveat why only classes were compared, if so.
	Title, Caveat string
}

// Lacks returns why a snapshot cannot show some objects, or nil.
func (s Snapshot) Lacks(objects view.Objects) error {
	ofWhat := " of its process"
	if s.ByClass {
		ofWhat = ""
	}
	switch {
	case objects == view.AllObjects:
		return nil
	case objects == view.Survivors && len(s.Earlier) < 2:
		return fmt.Errorf("survivors take three snapshots, and %s is not after two%s", s.Label, ofWhat)
	case len(s.Earlier) == 0:
		return errors.New(s.Label + " has no earlier snapshot" + ofWhat + " to be compared with")
	}
	return nil
}

// Choose compares a snapshot with earlier ones. It reads a graph only to tell branches apart by property.
func (s Snapshot) Choose(ctx context.Context, objects view.Objects, byProperty bool) (Choice, error) {
	if err := s.Lacks(objects); err != nil {
		return Choice{}, err
	}
	if s.ByClass && objects != view.AllObjects {
		return s.chooseByClass(objects), nil
	}
	choice := Choice{In: s.Entry, Title: s.Label}
	if objects == view.GoneObjects {
		choice.In = s.previous()
	}
	census := choice.In.Heap.Census()
	if byProperty {
		var err error
		census, err = choice.In.Heap.CensusByProperty(ctx)
		if err != nil {
			return choice, fmt.Errorf("%s: %w", choice.In.Label, err)
		}
	}
	switch objects {
	case view.NewObjects:
		choice.Selection = census.NewSince(s.previous().Heap.Census())
		choice.Title = fmt.Sprintf("new in %s since %s", s.Label, s.previous().Label)
	case view.GoneObjects:
		choice.Selection = census.GoneBy(s.Heap.Census())
		choice.Title = fmt.Sprintf("in %s, and gone by %s", s.previous().Label, s.Label)
	case view.Survivors:
		choice.Selection = census.MadeBetween(s.Earlier[0].Heap.Census(), s.Earlier[1].Heap.Census())
		choice.Title = fmt.Sprintf("made between %s and %s, and alive in %s", s.Earlier[0].Label, s.Earlier[1].Label, s.Label)
	default:
		choice.Selection = census.All()
	}
	return choice, ctx.Err()
}

func (s Snapshot) previous() *model.Entry { return s.Earlier[len(s.Earlier)-1] }

func (s Snapshot) chooseByClass(objects view.Objects) Choice {
	own, previous := s.Heap.Census(), s.previous().Heap.Census()
	choice := Choice{In: s.Entry, Caveat: "the snapshots are not all of one process, so ids are not stable and only classes are compared"}
	if own.Newest() == 0 {
		choice.Caveat = "ids are not stable in snapshots of this sort, so only classes are compared"
	}
	switch objects {
	case view.NewObjects:
		choice.Selection = heap.Excess(previous, own, own)
		choice.Title = fmt.Sprintf("what each class has more in %s than in %s", s.Label, s.previous().Label)
	case view.GoneObjects:
		choice.Selection = heap.Excess(own, own, previous)
		choice.Title = fmt.Sprintf("what each class has less in %s than in %s", s.Label, s.previous().Label)
	default:
		first, second := s.Earlier[0], s.Earlier[1]
		choice.Selection = heap.Excess(first.Heap.Census(), own, second.Heap.Census(), own)
		choice.Title = fmt.Sprintf("what each class gained between %s and %s, and still has in %s", first.Label, second.Label, s.Label)
	}
	return choice
}
