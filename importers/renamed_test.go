package importers

import (
	"testing"

	"flamebook/model"
	"flamebook/model/flame"
	"flamebook/model/view"
	"flamebook/testdata/kit"
)

// The function knead is that of v8/bakery.cpuprofile, where it has two samples.
const (
	interpretedKnead = "JS:~knead /srv/bakery.js:3:15"
	optimizedKnead   = "JS:*knead /srv/bakery.js:3:15"
	tiers            = "node 7 1.000001:          1 cycles: \n\t1010 " + interpretedKnead + "+0x1 (/tmp/perf-7.map)\n\n" +
		"node 7 1.000002:          1 cycles: \n\t2010 " + optimizedKnead + "+0x1 (/tmp/perf-7.map)\n\n"
)

func samplesMatching(t *testing.T, c *model.Collection, text string) (total float64) {
	pattern, err := model.ParsePattern(text)
	kit.Must(t, err)
	for _, e := range c.Entries {
		total += kit.Lens(t, c, "samples").Part(e, c.StacksWith(c.FramesMatching(pattern), nil)).Weight
	}
	return total
}

func TestAScriptsFunctionIsOneInPerfAndV8(t *testing.T) {
	c := openPaths(t, folderOf(t, "in", file("perf", tiers), kit.File{Name: "v8", Data: fixture(t, "v8/bakery.cpuprofile")}))
	inKnead := c.StacksWith(c.FramesOf(c.FunctionNamed("knead", "/srv/bakery.js:3:15")), nil)
	kit.Equal(t, "entries", len(c.Entries), 2)
	for _, e := range c.Entries {
		kit.Equal(t, e.Key, kit.Lens(t, c, "samples").Part(e, inKnead).Weight, 2)
	}
}

func TestAJavaMethodIsOneInPerfAndJFR(t *testing.T) {
	const agentName = "Ljava/lang/Object;::wait"
	perf := file("perf", "java 7 1.000001:          1 cycles: \n\t1010 "+agentName+"+0x1 (/tmp/perf-7.map)\n\n")
	c := openPaths(t, folderOf(t, "in", perf, kit.File{Name: "jfr", Data: fixture(t, "jfr/bakery.jfr.gz")}))
	inWait := c.StacksWith(c.FramesOf(c.FunctionNamed("java.lang.Object.wait", "")), nil)
	kit.Equal(t, "in JFR", kit.Lens(t, c, "monitor_wait").Part(c.Entries[0], inWait).Weight, 37250371)
	kit.Equal(t, "in perf", kit.Lens(t, c, "cycles").Part(c.Entries[len(c.Entries)-1], inWait).Weight, 1)
	kit.Equal(t, "by its former name", c.Name(c.FunctionNamed(agentName, "")), "java.lang.Object.wait")
}

func TestASavedViewFindsAFunctionByItsFormerName(t *testing.T) {
	c := openBytes(t, []byte(tiers))
	sum, err := kit.Lens(t, c, "samples").Sum(c.Entries)
	kit.Must(t, err)
	filter, err := flame.Compile(c, view.Frames{})
	kit.Must(t, err)
	for name, samples := range map[string]float64{interpretedKnead: 2, optimizedKnead: 2, "JS:*knead /srv/other.js:3:15": 0} {
		kit.Equal(t, name+" as a filter", samplesMatching(t, c, model.ExactPattern(name)), samples)
		kit.Equal(t, name+" as the selection", c.FunctionNamed(name, "") != 0, samples > 0)
		zoom := filter.Through(sum, view.Path{Functions: []view.Function{{Name: name}}}, false)
		kit.Equal(t, name+" as the zoom", kit.Lens(t, c, "samples").Part(c.Entries[0], zoom).Weight, samples)
	}
	kit.Equal(t, "a part of a name that is no longer shown", samplesMatching(t, c, "bakery"), 0)
}

// Each view is as release 1.0.0 saved it, zoomed to and selecting a box under main that has 5 samples.
func TestASavedViewFindsAFunctionOfAJSONFormat(t *testing.T) {
	for name, test := range map[string]struct{ profile, function string }{
		"one of two namesakes": {`{"shared":{"frames":[{"name":"main"},{"name":"run","file":"/a/mill.py"},{"name":"run","file":"/a/oven.py"}]},
			"profiles":[{"unit":"none","samples":[[1],[0],[0,2]],"weights":[1,2,5]}]}`, `{"name":"run"}`},
		"one that still has no qualifier": {`{"shared":{"frames":[{"name":"main"},{"name":"run","file":"/a/mill.py"},{"name":"run"},{"name":"run","file":"/a/oven.py"}]},
			"profiles":[{"unit":"none","samples":[[0,1],[0,2]],"weights":[9,5]}]}`, `{"name":"run"}`},
		"a sampled line": {`{"nodes":[{"id":1,"hitCount":1,"callFrame":{"functionName":"main"},"children":[2,3]},
			{"id":2,"hitCount":2,"callFrame":{"functionName":"run","url":"mill.js","lineNumber":3,"columnNumber":1}},
			{"id":3,"hitCount":3,"callFrame":{"functionName":"run","url":"mill.js","lineNumber":4,"columnNumber":1}}]}`, `{"name":"run","qualifier":"mill.js:5:2"}`},
		"a line of Hermes": {`{"samples":[{"sf":1},{"sf":2},{"sf":2},{"sf":2},{"sf":2},{"sf":2}],"stackFrames":{"1":{"name":"main"},
			"2":{"name":"run(mill.js:5:2)","funcLine":"3","funcColumn":"1","parent":1}}}`, `{"name":"run(mill.js:5:2)"}`},
	} {
		t.Run(name, func(t *testing.T) {
			folder, path := t.TempDir(), `{"functions":[{"name":"main"},`+test.function+`]}`
			kit.WriteFile(t, folder, "profile.json", []byte(test.profile))
			saved, notes, err := view.Load(kit.WriteFile(t, folder, "old.flamebook",
				[]byte(`{"flamebook_view":1,"sources":["profile.json"],"view":{"measure":"samples","zoom":`+path+`,"selected":`+path+`}}`)))
			kit.Must(t, err)
			kit.Equal(t, "notes", notes, nil)
			c := openPaths(t, saved.Sources...)
			lens := kit.Lens(t, c, "samples")
			sum, err := lens.Sum(c.Entries)
			kit.Must(t, err)
			filter, err := flame.Compile(c, view.Frames{})
			kit.Must(t, err)
			kit.Equal(t, "the zoomed box", lens.Part(c.Entries[0], filter.Through(sum, saved.State.Zoom, false)).Weight, 5)
			selected, _ := saved.State.Selected.Last()
			kit.Equal(t, "the selection", c.Name(c.FunctionNamed(selected.Name, selected.Qualifier)), "run")
		})
	}
}
