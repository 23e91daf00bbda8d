package cluster

import (
	"context"
	"fmt"

	"flamebook/model"
	"flamebook/model/flame"
	"flamebook/model/internal/cause"
	"flamebook/model/internal/lists"
	"flamebook/model/internal/observe"
)

// sampled is how many of a group's rows stand for it.
const sampled = 32

// shares is each function's mean share in some rows.
type shares map[model.FunctionID]float64

func meanShares(rows []*observe.Row) shares {
	means := shares{}
	for _, row := range rows {
		for i, function := range row.Functions {
			means[function] += float64(row.Shares[i]) / float64(len(rows))
		}
	}
	return means
}

// name calls each group by the function that it has and every other lacks.
func (f *finder) name(ctx context.Context, o observe.Observer, groups []*Group) error {
	standing, means := make([][]*observe.Row, len(groups)), make([]shares, len(groups))
	for i, group := range groups {
		standing[i] = lists.Spread(withEnoughSamples(group.rows), sampled)
		means[i] = meanShares(standing[i])
	}
	taken := map[string]int{}
	for i, group := range groups {
		elsewhere := shares{}
		for function := range means[i] {
			for j := range groups {
				if j != i {
					elsewhere[function] = max(elsewhere[function], means[j][function])
				}
			}
		}
		if err := group.findMark(ctx, o, standing[i], means[i], elsewhere); err != nil {
			return err
		}
		group.Name = "other"
		if group.Mark.Function != 0 {
			group.Name = f.collection.Name(group.Mark.Function)
		}
		taken[group.Name]++
		if taken[group.Name] > 1 {
			group.Name = fmt.Sprintf("%s (%d)", group.Name, taken[group.Name])
		}
	}
	return nil
}

// findMark takes, of the functions that set the group apart most, the one that a person would open.
func (g *Group) findMark(ctx context.Context, o observe.Observer, rows []*observe.Row, own, elsewhere shares) error {
	const nearlyAsMuch = 0.85
	contrast := func(function model.FunctionID) float64 {
		if own[function] < 2*elsewhere[function] {
			return 0
		}
		return own[function] - elsewhere[function]
	}
	var greatest float64
	for function := range own {
		greatest = max(greatest, contrast(function))
	}
	if greatest < smallestGap/2 {
		return nil
	}
	mean, err := o.Mean(ctx, rows)
	if err != nil {
		return err
	}
	tree, err := o.Filter.TreeContext(ctx, flame.Input{Shown: mean})
	if err != nil {
		return err
	}
	isMark := func(function model.FunctionID) bool { return contrast(function) >= nearlyAsMuch*greatest }
	marks, err := cause.Search{
		Collection: o.Lens.Collection, Most: 1,
		Suspect: func(function model.FunctionID, rose bool) bool { return rose && isMark(function) },
		Enough:  func(_, after float64) bool { return after > 0 },
	}.In(ctx, tree)
	if len(marks) == 0 {
		return err
	}
	g.Mark = marks[0]
	if !isMark(g.Mark.Function) {
		g.Mark.Function = g.Mark.Tested
	}
	g.Share, g.Elsewhere = own[g.Mark.Function], elsewhere[g.Mark.Function]
	return nil
}
