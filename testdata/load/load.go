// Package load opens collections through the real loader, for the tests of what comes after it.
package load

import (
	"context"

	"flamebook/assets"
	"flamebook/importers"
	"flamebook/model"
	"flamebook/model/query"
	"flamebook/model/view"
	"flamebook/testdata/kit"
)

func whole(t kit.Failer, c *model.Collection) *model.Collection {
	t.Helper()
	if len(c.Skipped) > 0 {
		t.Fatalf("skipped: %v", c.Skipped)
	}
	return c
}

// Paths opens paths of which nothing may be skipped.
func Paths(t kit.Failer, paths ...string) *model.Collection {
	t.Helper()
	return whole(t, importers.NewLoader(importers.DefaultOptions()).Open(context.Background(), paths...))
}

// Leniently opens paths of which any may be skipped.
func Leniently(paths ...string) *model.Collection {
	return importers.NewLoader(importers.DefaultOptions()).Open(context.Background(), paths...)
}

// Bytes is Paths for a file in memory.
func Bytes(t kit.Failer, name string, data []byte) *model.Collection {
	t.Helper()
	return whole(t, importers.NewLoader(importers.DefaultOptions()).OpenBytes(context.Background(), name, data))
}

// ShopFile has CPU and heap profiles of 8 hosts in 2 versions. Host 5 is odd, and v2 sorts slowly.
// Unlike the built-in collection it is never recorded anew, so tests can count on its rows.
const ShopFile = "pprof/shop.tar.gz"

// Shop opens ShopFile under the name of the demo.
func Shop(t kit.Failer) *model.Collection {
	return Bytes(t, assets.DemoName, kit.ReadFile(t, kit.Fixture(ShopFile)))
}

// Demo opens the built-in collection.
func Demo(t kit.Failer) *model.Collection { return Bytes(t, assets.DemoName, assets.Demo) }

// Ask returns the answer for a state that must fit.
func Ask(t kit.Failer, c *model.Collection, state view.State) *query.Answer {
	t.Helper()
	answer, err := new(query.Engine).Ask(context.Background(), c, state)
	kit.Must(t, err)
	return answer
}
