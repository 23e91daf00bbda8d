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
