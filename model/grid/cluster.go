package grid

import (
	"context"

	"flamebook/model"
	"flamebook/model/internal/cluster"
)

// ClusterName returns the name that the column of roles has, or would have.
func (t *Table) ClusterName() string { return t.sheet.clusterName }

// addCluster gives way to a column of the user's own with the same name.
func (s *Sheet) addCluster(ctx context.Context, wanted bool) error {
	s.clusterName = "cluster"
	for s.taken(s.clusterName) {
		s.clusterName = "entry." + s.clusterName
	}
	if !wanted {
		return nil
	}
	c := s.lens.Collection
	roles, err := cluster.Find(ctx, c, s.layout)
	if err != nil {
		return err
	}
	// Entries that were split or derived keep the key of the one that was recorded.
	names := map[string]model.Value{}
	for _, kind := range roles.Kinds {
		for _, e := range kind.Entries {
			if group := roles.Of(e); group != nil {
				names[e.Key] = model.TextValue(group.Name)
			} else if len(kind.Groups) == 0 {
				names[e.Key] = model.TextValue(cluster.Whole)
			}
		}
	}
	s.add(&Column{Name: s.clusterName, asked: true, value: s.storeEach(func(e *model.Entry) model.Value { return names[e.Whole().Key] })})
	return nil
}
