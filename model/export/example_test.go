package export_test

import (
	"context"
	"log"
	"os"

	"flamebook/importers"
	"flamebook/model/export"
	"flamebook/model/view"
)

func Example() {
	ctx := context.Background()
	profile := []byte("main;serve;parse 3\nmain;parse 2\nmain;idle 1\n")
	collection := importers.NewLoader(importers.DefaultOptions()).OpenBytes(ctx, "app.folded", profile)

	state := view.State{}.AddFilter(view.Filter{Kind: view.HideFrame, Pattern: "serve"})
	if _, err := export.Write(ctx, os.Stdout, collection, state, export.Options{Format: export.Named("folded")}); err != nil {
		log.Fatal(err)
	}
	// Output:
	// main;idle 1
	// main;parse 5
}
