package paint_test

import (
	"context"
	"fmt"
	"log"

	"flamebook/importers"
	"flamebook/model/paint"
	"flamebook/model/query"
	"flamebook/model/view"
)

func Example() {
	ctx := context.Background()
	profile := []byte("main;parse 3\nmain;idle 1\n")
	collection := importers.NewLoader(importers.DefaultOptions()).OpenBytes(ctx, "app.folded", profile)
	answer, err := new(query.Engine).Ask(ctx, collection, view.State{})
	if err != nil {
		log.Fatal(err)
	}
	scene, err := answer.Scene(paint.Viewport{Width: 400})
	if err != nil {
		log.Fatal(err)
	}

	var painter paint.Painter
	painter.Reset(int(scene.Width), int(scene.Height), 1)
	painter.Draw(&painter.Surface, scene, paint.Light)
	fmt.Println("picture:", painter.Image.Bounds().Size())

	box := scene.At(10, 2.5*paint.RowHeight) // below the root bar and main
	fmt.Println(scene.Describe(box).Name, "is", box.Width, "wide")
	// Output:
	// picture: (400,57)
	// parse is 300 wide
}
