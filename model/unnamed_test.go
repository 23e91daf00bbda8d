package model_test

import (
	"testing"

	"flamebook/model"
	"flamebook/testdata/kit"
)

func TestUnnamedModules(t *testing.T) {
	b, collector := model.NewBuilder(10, 100), model.NewCollector()
	in := func(stack model.StackID, module string, address uint64) model.StackID {
		return b.Push(stack, b.Frame(model.Frame{Module: b.Module(module, ""), Address: address}))
	}
	main, track := kit.Push(b, "main"), b.Entry("").Track(model.Measure{Name: "samples"})
	track.Add(main, 2)
	track.Add(in(main, "", 1), 1)
	track.Add(in(in(main, "oven", 1), "oven", 2), 3)
	track.Add(in(in(main, "oven", 1), "mill", 1), 4)
	kit.Must(t, b.Finish())
	collector.Commit(model.Member{Source: collector.AddSource(model.Source{})}, b)
	c := collector.Snapshot()
	sum, err := kit.Lens(t, c, "samples").Sum(c.Entries)
	kit.Must(t, err)
	kit.Equal(t, "modules", c.UnnamedModules(sum), []model.UnnamedModule{
		{File: "oven", Share: 0.7},
		{File: "mill", Share: 0.4},
	})
}
