package model_test

import (
	"fmt"
	"log"

	"flamebook/model"
)

func Example() {
	b := model.NewBuilder(100, 1000)
	main := b.Push(0, b.Named(b.Text("main")))
	parse := b.Push(main, b.Named(b.Text("parse")))
	samples := b.Entry("").Track(model.Measure{Name: "cpu", Unit: "ms"})
	samples.Add(main, 10)
	samples.Add(parse, 30)
	if err := b.Finish(); err != nil {
		log.Fatal(err)
	}
	collector := model.NewCollector()
	collector.Commit(model.Member{Source: collector.AddSource(model.Source{Name: "by hand"}), Key: "run", Path: "run"}, b)
	c := collector.Snapshot()

	lens := model.Lens{Collection: c, Measure: c.MeasureNamed("cpu")}
	total, _ := lens.Total(c.Entries[0])
	fmt.Println(c.Entries[0].Key, total.Human(lens.Unit()))
	// Output: run 40.0 ms
}
