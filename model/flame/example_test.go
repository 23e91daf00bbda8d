package flame_test

import (
	"context"
	"fmt"
	"log"

	"flamebook/importers"
	"flamebook/model"
	"flamebook/model/flame"
	"flamebook/model/view"
)

func Example() {
	profile := []byte("main;parse 30\nmain;render;gc 10\n")
	c := importers.NewLoader(importers.DefaultOptions()).OpenBytes(context.Background(), "run.folded", profile)
	sum, err := model.Lens{Collection: c, Measure: c.MeasureNamed("samples")}.Sum(c.Entries)
	if err != nil {
		log.Fatal(err)
	}
	filter, err := flame.Compile(c, view.Frames{Filters: []view.Filter{{Kind: view.HideFrame, Pattern: "gc"}}})
	if err != nil {
		log.Fatal(err)
	}
	tree := filter.Tree(flame.Input{Shown: flame.Side{Sum: sum}})
	for _, callee := range tree.CalleesOf(c.FunctionNamed("main", "")) {
		fmt.Println(c.Name(callee.ID), tree.Amount(callee.Self))
	}
	// Output:
	// parse 30
	// render 10
}
