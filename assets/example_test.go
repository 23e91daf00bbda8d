package assets_test

import (
	"context"
	"fmt"

	"flamebook/assets"
	"flamebook/importers"
)

func Example() {
	loader := importers.NewLoader(importers.DefaultOptions())
	collection := loader.OpenBytes(context.Background(), assets.DemoName, assets.Demo)
	fmt.Println("source:", collection.Sources[0].Name)
	fmt.Println("has entries:", len(collection.Entries) > 0)
	fmt.Println("skipped:", len(collection.Skipped))
	// Output:
	// source: demo
	// has entries: true
	// skipped: 0
}
