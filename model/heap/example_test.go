package heap_test

import (
	"context"
	"fmt"
	"log"

	"flamebook/model/heap"
)

func Example() {
	var b heap.Builder
	app := b.Add(heap.Facts{ID: 10, Class: "App", Size: 16})
	cache := b.Add(heap.Facts{ID: 20, Class: "Cache", Size: 32})
	image := b.Add(heap.Facts{ID: 30, Class: "Image", Size: 1000})
	b.Root(app, heap.GCRoots)
	b.Refer(app, cache, heap.Property.Type(), "cache")
	b.Refer(cache, image, heap.Property.Type(), "latest")
	b.Refer(app, image, heap.Weak.Type(), "preview") // which keeps nothing alive

	g, err := b.Graph(context.Background())
	if err != nil {
		log.Fatal(err)
	}
	for _, class := range g.Classes() {
		fmt.Println(class.Name, "retains", class.Retained)
	}
	fmt.Println(g.Title(image), "is kept alive by", g.Title(g.Dominator(image)))
	// Output:
	// App retains 1048
	// Cache retains 1032
	// Image retains 1000
	// Image @30 is kept alive by Cache @20
}
