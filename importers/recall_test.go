package importers

import (
	"bytes"
	"fmt"
	"slices"
	"testing"

	"github.com/google/pprof/profile"

	"flamebook/model"
	"flamebook/testdata/kit"
)

// twoCalls is a profile of one sample, whose every detail a test can change.
func twoCalls() *profile.Profile {
	mapping := &profile.Mapping{ID: 1, Start: 0x1000, Limit: 0x9000, File: "/bin/shop"}
	p := &profile.Profile{SampleType: []*profile.ValueType{{Type: "samples", Unit: "count"}}, Mapping: []*profile.Mapping{mapping}}
	for id := uint64(1); id <= 2; id++ {
		function := &profile.Function{ID: id, Name: fmt.Sprint("f", id), SystemName: "system", Filename: "shop.go", StartLine: 5}
		p.Function = append(p.Function, function)
		p.Location = append(p.Location, &profile.Location{ID: id, Mapping: mapping, Address: 0x2000 + id, Line: []profile.Line{{Function: function, Line: 7, Column: 9}}})
	}
	p.Sample = []*profile.Sample{{Location: slices.Clone(p.Location), Value: []int64{1}}}
	return p
}

func encoded(t *testing.T, p *profile.Profile) []byte {
	var file bytes.Buffer
	kit.Must(t, p.Write(&file))
	return file.Bytes()
}

// spelledOut returns all that the collection has of the last entry's one stack.
func spelledOut(t *testing.T, c *model.Collection) (frames []string) {
	sum, err := kit.Lens(t, c, "samples").Sum(c.Entries[len(c.Entries)-1:])
	kit.Must(t, err)
	for stack := sum.Stacks[0]; stack != 0; {
		var id model.FrameID
		stack, id = c.Stack(stack)
		f := c.Frame(id)
		s, m := c.Symbol(f.Symbol), c.Module(f.Module)
		frames = append(frames, fmt.Sprintln(c.Text(s.Name), c.Text(s.SystemName), c.Text(s.File), s.StartLine,
			c.Text(m.File), c.Text(m.BuildID), f.Address, f.Line, f.Column, f.Flags))
	}
	return frames
}

func TestAStackIsNeverTakenForOneThatDiffersInADetail(t *testing.T) {
	for detail, change := range map[string]func(*profile.Profile){
		"nothing":      func(*profile.Profile) {},
		"load address": func(p *profile.Profile) { p.Mapping[0].Start = 0x800 },
		"offset":       func(p *profile.Profile) { p.Mapping[0].Offset = 0x800 },
		"binary":       func(p *profile.Profile) { p.Mapping[0].File = "/bin/other" },
		"build id":     func(p *profile.Profile) { p.Mapping[0].BuildID = "/bin/shop" },
		"no mapping":   func(p *profile.Profile) { p.Location[0].Mapping = nil },
		"address":      func(p *profile.Profile) { p.Location[0].Address++ },
		"folding":      func(p *profile.Profile) { p.Location[0].IsFolded = true },
		"line":         func(p *profile.Profile) { p.Location[0].Line[0].Line++ },
		"column":       func(p *profile.Profile) { p.Location[0].Line[0].Column++ },
		"no lines":     func(p *profile.Profile) { p.Location[0].Line = nil },
		"inlining":     func(p *profile.Profile) { p.Location[0].Line = append(p.Location[0].Line, p.Location[1].Line...) },
		"name":         func(p *profile.Profile) { p.Function[0].Name = "other" },
		"system name":  func(p *profile.Profile) { p.Function[0].SystemName = "other" },
		"file":         func(p *profile.Profile) { p.Function[0].Filename = "other.go" },
		"start line":   func(p *profile.Profile) { p.Function[0].StartLine++ },
		"names swapped": func(p *profile.Profile) {
			p.Function[0].Name, p.Function[0].SystemName = p.Function[0].SystemName, p.Function[0].Name
		},
		"order": func(p *profile.Profile) { slices.Reverse(p.Sample[0].Location) },
		"depth": func(p *profile.Profile) { p.Sample[0].Location = p.Location[:1] },
	} {
		changed := twoCalls()
		change(changed)
		loader := NewLoader(DefaultOptions())
		loader.OpenBytes(t.Context(), "first", encoded(t, twoCalls()))
		second := loader.OpenBytes(t.Context(), "second", encoded(t, changed))
		kit.Equal(t, detail, spelledOut(t, second), spelledOut(t, openBytes(t, encoded(t, changed))))
	}
}

func TestTheLimitOnACallTreeCountsStacksThatOthersHad(t *testing.T) {
	loader, larger := limited(func(l *Limits) { l.Stacks = 3 }), twoCalls()
	larger.Sample = append(larger.Sample, &profile.Sample{Location: []*profile.Location{larger.Location[1], larger.Location[0]}, Value: []int64{1}})
	loader.OpenBytes(t.Context(), "first", encoded(t, twoCalls()))
	gives(t, loader.OpenBytes(t.Context(), "second", encoded(t, larger)),
		"first 1", "second: the call tree has more than 3 nodes; raise the limit with --max-stacks")
}
