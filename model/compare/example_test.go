package compare_test

import (
	"context"
	"fmt"
	"log"

	"flamebook/importers"
	"flamebook/model"
	"flamebook/model/query"
	"flamebook/model/view"
)

func Example() {
	ctx, loader := context.Background(), importers.NewLoader(importers.DefaultOptions())
	var c *model.Collection
	for run := range 5 {
		loader.OpenBytes(ctx, fmt.Sprintf("old-%d.folded", run), fmt.Appendf(nil, "main;parse %d\nmain;render %d\n", 100+run, 200-run))
		c = loader.OpenBytes(ctx, fmt.Sprintf("new-%d.folded", run), fmt.Appendf(nil, "main;parse %d\nmain;render %d\n", 300-run, 196+run))
	}
	answer, err := new(query.Engine).Ask(ctx, c, view.State{}.CompareWith(view.Baseline{Where: "file=old*"}))
	if err != nil {
		log.Fatal(err)
	}
	diff, err := answer.Diff()
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(diff.Verdict(c.FunctionNamed("parse", "")), diff.Verdict(c.FunctionNamed("render", "")))
	// Output: up noise
}
