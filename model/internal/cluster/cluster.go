// Package cluster sorts the entries of each kind into roles, such as web and batch hosts or a
// program's thread pools. It splits them in two for as long as some function's share divides them cleanly.
package cluster

import (
	"cmp"
	"context"
	"slices"

	"flamebook/model"
	"flamebook/model/flame"
	"flamebook/model/internal/cause"
	"flamebook/model/internal/factor"
	"flamebook/model/internal/observe"
	"flamebook/model/view"
)

const (
	mostGroups = 32
	// Whole is the name of the one group of a kind that has no roles.
	Whole = "all"
)

// A Group is the entries in one role.
type Group struct {
	Name string
	// Mark is what the group has and the others lack. Its Function is 0 if there is no such thing.
	Mark cause.Cause
	// Share is the mark's mean share in the group, and Elsewhere the highest in another.
	Share, Elsewhere float64

	rows []*observe.Row
}

// A Kind is the entries of one kind, and their roles.
type Kind struct {
	Name    string
	Entries []*model.Entry
	// Measure is the default of most entries.
	Measure model.MeasureID
	// Groups has the largest first. It is empty if there are no roles.
	Groups []*Group
	// Inherited is set if the groups are those of the same hosts in another kind.
	Inherited bool
}

// Roles is a collection's kinds and their groups.
type Roles struct {
	// Kinds has CPU first.
	Kinds []*Kind

	groups map[*model.Entry]*Group
	rows   map[*model.Entry]*observe.Row
}

// Of returns an entry's group, or nil.
func (r *Roles) Of(e *model.Entry) *Group { return r.groups[e] }

// Observed returns an entry's row under its kind's measure without any filter, or nil if there was no need of it.
func (r *Roles) Observed(e *model.Entry) *observe.Row { return r.rows[e] }

type finder struct {
	Roles
	collection *model.Collection
	layout     *factor.Layout
	byHost     map[string]*Group // nil until a kind has roles that go by host
}

// Find looks at the whole collection without filters, so that a group's name means the same in every view.
func Find(ctx context.Context, c *model.Collection, layout *factor.Layout) (*Roles, error) {
	filter, err := flame.CompileContext(ctx, c, view.Frames{})
	if err != nil {
		return nil, err
	}
	f := &finder{collection: c, layout: layout}
	f.Roles = Roles{Kinds: kindsOf(c), groups: map[*model.Entry]*Group{}, rows: map[*model.Entry]*observe.Row{}}
	for _, kind := range f.Kinds {
		if f.inherit(kind) || kind.Measure == model.NoMeasure {
			continue
		}
		if err := f.group(ctx, kind, observe.Observer{Lens: model.Lens{Collection: c, Measure: kind.Measure}, Filter: filter}); err != nil {
			return nil, err
		}
	}
	return &f.Roles, nil
}

func kindsOf(c *model.Collection) (kinds []*Kind) {
	for _, e := range slices.SortedFunc(slices.Values(c.Entries), func(a, b *model.Entry) int { return model.CompareNatural(a.Key, b.Key) }) {
		at := slices.IndexFunc(kinds, func(k *Kind) bool { return k.Name == e.Kind() })
		if at < 0 {
			at, kinds = len(kinds), append(kinds, &Kind{Name: e.Kind(), Measure: model.NoMeasure})
		}
		kinds[at].Entries = append(kinds[at].Entries, e)
	}
	for _, kind := range kinds {
		votes := map[model.MeasureID]int{}
		for _, e := range kind.Entries {
			votes[e.Default]++
			if kind.Measure == model.NoMeasure || e.Default != model.NoMeasure && votes[e.Default] > votes[kind.Measure] {
				kind.Measure = e.Default
			}
		}
	}
	if at := slices.IndexFunc(kinds, func(k *Kind) bool { return k.Name == "cpu" }); at > 0 {
		kinds = slices.Concat(kinds[at:at+1], kinds[:at], kinds[at+1:])
	}
	return kinds
}

func (f *finder) hostOf(e *model.Entry) string { return f.layout.Host.Of(f.collection.RunOf(e)) }

// inherit gives a host the role that it has in an earlier kind. A batch host is one in its heap too.
func (f *finder) inherit(kind *Kind) bool {
	if slices.ContainsFunc(kind.Entries, func(e *model.Entry) bool { return f.byHost[f.hostOf(e)] == nil }) {
		return false
	}
	kind.Inherited = true
	for _, e := range kind.Entries {
		f.groups[e] = f.byHost[f.hostOf(e)]
		if !slices.Contains(kind.Groups, f.groups[e]) {
			kind.Groups = append(kind.Groups, f.groups[e])
		}
	}
	return true
}

func (f *finder) group(ctx context.Context, kind *Kind, o observe.Observer) error {
	var sets [][]*model.Entry
	for i, e := range kind.Entries {
		if e.Has(kind.Measure) {
			sets = append(sets, kind.Entries[i:i+1])
		}
	}
	if len(sets) < 3 {
		return nil
	}
	rows, err := o.Rows(ctx, sets)
	if err != nil {
		return err
	}
	for _, row := range rows {
		f.rows[row.Entries[0]] = row
	}
	parts := [][]*observe.Row{slices.DeleteFunc(rows, func(r *observe.Row) bool { return r.Total == 0 })}
	for at := 0; at < len(parts) && len(parts) < mostGroups && ctx.Err() == nil; {
		found, divides := f.divide(parts[at])
		if !divides {
			at++
			continue
		}
		sides := found.apply(parts[at])
		parts = slices.Replace(parts, at, at+1, sides[:]...)
	}
	if len(parts) == 1 {
		return ctx.Err()
	}
	slices.SortStableFunc(parts, func(a, b []*observe.Row) int { return cmp.Compare(len(b), len(a)) })
	for _, part := range parts {
		group := &Group{rows: part}
		kind.Groups = append(kind.Groups, group)
		for _, row := range part {
			f.groups[row.Entries[0]] = group
		}
	}
	if err := f.name(ctx, o, kind.Groups); err != nil {
		return err
	}
	for _, group := range kind.Groups {
		for _, row := range group.rows {
			// A row of a few samples that lacks the mark is only here because it is nowhere else.
			if row.Samples() < fewestSamples && row.Share(group.Mark.Function) == 0 {
				delete(f.groups, row.Entries[0])
			}
		}
	}
	f.noteHosts(kind)
	return nil
}

func (f *finder) noteHosts(kind *Kind) {
	byHost := map[string]*Group{}
	for _, e := range kind.Entries {
		host, group := f.hostOf(e), f.groups[e]
		if group == nil {
			continue
		}
		if host == "" || byHost[host] != nil && byHost[host] != group {
			return
		}
		byHost[host] = group
	}
	if f.byHost == nil {
		f.byHost = byHost
	}
}
