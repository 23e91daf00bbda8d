package importers_test

import (
	"context"
	"fmt"

	"flamebook/importers"
)

func Example() {
	ctx := context.Background()
	loader := importers.NewLoader(importers.DefaultOptions())

	// Open does the same for paths. Each call returns all that is open so far.
	loader.OpenBytes(ctx, "bakery.txt", []byte("main;knead 30\nmain;bake 70\n"))
	collection := loader.OpenBytes(ctx, "recipe.json", []byte(`{"flour": 500}`))

	for _, entry := range collection.Entries {
		fmt.Printf("read %s as %s\n", entry.Label, entry.Value("format"))
	}
	for _, problem := range collection.Skipped {
		fmt.Printf("skipped %s: %s\n", problem.Path, problem.Reason)
	}
	// Output:
	// read bakery.txt as folded
	// skipped recipe.json: JSON, but not a profile in a known format: it begins "{\"flour\": 500}"
}
