package sourcemaps_test

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"flamebook/importers"
	"flamebook/importers/internal/formattest"
	"flamebook/model"
	"flamebook/testdata/kit"
	"flamebook/testdata/load"
)

// The folders of v8/bundled hold one program as esbuild 0.28, terser 5.51 and tsc 5 compiled it, each
// with a profile by Node 20. These are its functions, where its source has them.
var shop = []string{
	"(anonymous) 11:35", "Oven 10:3", "bake 14:10", "fold 7:14", "get warmth 12:7", "heat 11:3", "knead 6:15", "rest 8:14", "spin 2:10",
}

func bundled(t *testing.T, name string) []byte {
	return kit.ReadFile(t, kit.Fixture("v8/bundled/"+name))
}

func originals(c *model.Collection) (functions []string) {
	for id := model.FunctionID(1); int(id) < c.Sizes().Functions; id++ {
		if place, isMapped := strings.CutPrefix(c.Function(id).Qualifier, "../src/shop.js:"); isMapped {
			functions = append(functions, c.Name(id)+" "+place)
		}
	}
	slices.Sort(functions)
	return functions
}

func open(t *testing.T, files map[string][]byte) *model.Collection {
	folder := t.TempDir()
	for name, data := range files {
		kit.WriteFile(t, folder, name, data)
	}
	return importers.NewLoader(importers.DefaultOptions().WithSymbols(filepath.Join(folder, "given"))).Open(t.Context(), filepath.Join(folder, "profile"))
}

func TestThreeBuildsMerge(t *testing.T) {
	var paths []string
	for _, compiler := range []string{"esbuild", "terser", "tsc"} {
		paths = append(paths, kit.Fixture("v8/bundled/"+compiler+"/shop.cpuprofile"))
		kit.Equal(t, compiler, originals(load.Paths(t, paths[len(paths)-1])), shop)
	}
	c := load.Paths(t, paths...)
	kit.Equal(t, "together", originals(c), shop)
	kit.Equal(t, "warnings", c.Warnings, nil)
	kit.Equal(t, "a view made without the map", c.Name(c.FunctionNamed("t", "/srv/shop/terser/shop.js:1:11")), "spin")
	source, _ := c.Entries[0].FindSource("/srv/shop/src/shop.js")
	formattest.Mentions(t, string(source.Text), "function spin(millis) {")
}

func TestWhereMapsAreFound(t *testing.T) {
	sourceMap := bundled(t, "terser/shop.js.map")
	for name, files := range map[string]map[string][]byte{
		"below the profile":       {"terser/shop.js.map": sourceMap},
		"in a given folder":       {"given/a/b/shop.js.map": sourceMap},
		"by the script's comment": {"shop.js": []byte("x\n//# sourceMappingURL=maps/a%20b.map\r\n"), "maps/a b.map": sourceMap},
		"in UTF-16":               {"shop.js.map": formattest.UTF16(string(sourceMap))},
		"guarded":                 {"shop.js.map": append([]byte(")]}'\n"), sourceMap...)},
		"past a stale one":        {"given/shop.js.map": bundled(t, "esbuild/shop.js.map"), "shop.js.map": sourceMap},
		"as a section": {"shop.js.map": fmt.Appendf(nil,
			`{"version":3,"sections":[{"offset":{"line":0,"column":0},"map":%s},{"offset":{"line":0,"column":900},"map":%s}]}`, sourceMap, bundled(t, "esbuild/shop.js.map"))},
	} {
		files["profile"] = bundled(t, "terser/shop.cpuprofile")
		kit.Equal(t, name, originals(open(t, files)), shop)
	}
}

func TestABadMapLosesNothing(t *testing.T) {
	profile := bundled(t, "terser/shop.cpuprofile")
	plain := open(t, map[string][]byte{"profile": profile})
	for warning, sourceMap := range map[string][]byte{
		"may be of another build": bundled(t, "esbuild/shop.js.map"),
		"cannot be read":          bundled(t, "terser/shop.js.map")[:300],
		"does not fit":            []byte(`{"version":3,"sources":[],"names":[],"mappings":"AgBAAgB"}`),
	} {
		c := open(t, map[string][]byte{"profile": profile, "shop.js.map": sourceMap})
		formattest.Mentions(t, formattest.Warnings(c), warning)
		kit.Equal(t, warning, kit.Stacks(t, kit.Lens(t, c, "samples"), c.Entries...), kit.Stacks(t, kit.Lens(t, plain, "samples"), plain.Entries...))
	}
}

// In terser's script, spin's parameters are at column 10 from 0, and its loop, line 4 of the source, at 34.
func TestFirefox(t *testing.T) {
	for _, column := range []int{10, 11} {
		raw := fmt.Sprintf(`{"meta":{"version":28,"interval":1},"threads":[{"stringTable":["t (https://shop.example/js/shop.js?v=2:1:%d)[5]"],
			"frameTable":{"schema":{"location":0,"line":1,"column":2},"data":[[0,1,36]]},"stackTable":{"schema":{"prefix":0,"frame":1},"data":[[null,0]]},
			"samples":{"schema":{"stack":0,"time":1},"data":[[0,1]]}}]}`, column)
		processed := fmt.Sprintf(`{"meta":{"interval":1,"preprocessedProfileVersion":60},"threads":[{"samples":{"stack":[0],"time":[1]}}],
			"shared":{"stringArray":["t","https://shop.example/js/shop.js"],"funcTable":{"name":[0],"fileName":[1],"isJS":[true],"lineNumber":[1],"columnNumber":[%d]},
			"frameTable":{"func":[0],"line":[1],"column":[36]},"stackTable":{"frame":[0],"prefix":[null]}}}`, column)
		for _, profile := range []string{raw, processed} {
			c := open(t, map[string][]byte{"profile": []byte(profile), "js/shop.js.map": bundled(t, "terser/shop.js.map")})
			kit.Equal(t, "functions", originals(c), []string{"spin 2:10"})
			kit.Equal(t, "lines", formattest.LeafPlaces(t, kit.Lens(t, c, "samples")), []string{"../src/shop.js:2:10 4"})
		}
	}
}
