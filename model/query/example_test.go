package query_test

import (
	"context"
	"fmt"
	"log"

	"flamebook/importers"
	"flamebook/model/query"
	"flamebook/model/view"
)

func Example() {
	ctx, loader := context.Background(), importers.NewLoader(importers.DefaultOptions())
	loader.OpenBytes(ctx, "a.folded", []byte("main;parse 30\nmain;render 10\n"))
	c := loader.OpenBytes(ctx, "b.folded", []byte("main;parse 50\n"))

	var engine query.Engine
	answer, err := engine.Ask(ctx, c, view.State{})
	if err != nil {
		log.Fatal(err)
	}
	functions, tree, err := answer.Top()
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(answer.Heading())
	fmt.Println(c.Name(functions[0].ID), tree.Amount(functions[0].Self))
	// Output:
	// sum of 2 entries
	// parse 80
}
