package grid_test

import (
	"context"
	"fmt"
	"log"

	"flamebook/importers"
	"flamebook/model"
	"flamebook/model/grid"
	"flamebook/model/view"
)

func Example() {
	loader := importers.NewLoader(importers.DefaultOptions())
	loader.OpenBytes(context.Background(), "idle.folded", []byte("main;wait 3\n"))
	c := loader.OpenBytes(context.Background(), "busy.folded", []byte("main;parse 30\n"))

	choices := view.Rows{Where: "samples>10"}
	sheet, err := grid.NewSheet(model.Lens{Collection: c}, choices)
	if err != nil {
		log.Fatal(err)
	}
	table, err := sheet.Select(choices)
	if err != nil {
		log.Fatal(err)
	}
	for _, row := range table.Working {
		fmt.Println(row.Label, table.Column("samples").Value(row))
	}
	// Output: busy.folded 30
}
