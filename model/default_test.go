package model_test

import (
	"testing"

	"flamebook/model"
	"flamebook/testdata/kit"
)

func TestAMemberOpensOnAMeasureWithData(t *testing.T) {
	measures := []model.Measure{{Name: "read", Unit: model.Bytes}, {Name: "calls", Unit: model.Count}, {Name: "written", Unit: model.Bytes}}
	for name, test := range map[string]struct {
		values [][]int64 // by entry
		want   string
	}{
		"the default has some":   {[][]int64{{1, 1, -1}}, "written"},
		"one of its unit has":    {[][]int64{{1, 1, 0}}, "read"},
		"only another unit has":  {[][]int64{{0, 1, 0}}, "calls"},
		"none has":               {[][]int64{{0, 0, 0}}, "written"},
		"most entries are idle":  {[][]int64{{1, 1, 0}, {1, 1, 0}, {1, 1, 1}}, "written"},
		"only one entry has any": {[][]int64{{0, 0, 0}, {1, 0, 0}}, "read"},
	} {
		b, collector := model.NewBuilder(10, 10), model.NewCollector()
		for _, values := range test.values {
			b.Entry("").Track(measures...).Add(kit.Push(b, "main"), values...)
		}
		kit.Must(t, b.Finish())
		collector.Commit(model.Member{Source: collector.AddSource(model.Source{}), Key: "in", Path: "in"}, b)
		c := collector.Snapshot()
		for _, e := range c.Entries {
			kit.Equal(t, name, c.Measures[e.Default].Name, test.want)
		}
	}
}
