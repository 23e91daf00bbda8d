package query_test

import (
	"encoding/json"
	"path/filepath"
	"strings"
	"testing"

	"flamebook/importers"
	"flamebook/model/paint"
	"flamebook/model/query"
	"flamebook/model/view"
	"flamebook/testdata/kit"
	"flamebook/testdata/load"
)

func TestTheVirtualMachineBeforeAndAfter(t *testing.T) {
	p := newHeapPanel(t, []string{"gt/collections.json"})
	p.request.State.Mode = view.Step
	kit.Equal(t, "a collection", strings.Join(p.texts()[:5], "|"),
		"The virtual machine at this collection|parameter 1|-1000 B 4.88 KiB before, 3.91 KiB after|parameter 54|+1000 B 100 B before, 1.07 KiB after")

	p = newHeapPanel(t, []string{"gt/space-tally.ston"})
	kit.Equal(t, "a space tally", p.under("The virtual machine's memory"), []string{"8.79 KiB in all", "7.81 KiB old space"})
}

func (p *heapPanel) texts() (lines []string) {
	for _, d := range p.details() {
		lines = append(lines, strings.TrimSpace(d.Figure.Text+" "+d.Text.Text))
	}
	return lines
}

func TestATallyWithItsTextInline(t *testing.T) {
	text, err := json.Marshal(strings.ReplaceAll(string(kit.ReadFile(t, kit.Fixture("gt/tally.txt"))), "\n", "\r"))
	kit.Must(t, err)
	report := []byte(`{"__type":"gtMessageTallyReport","vmParametersDiff":{
		"sourceReport":{"vmParameters":[{"index":8,"description":"in full collections","parameterValue":100},{"index":6,"description":"ratio","parameterValue":0.5}]},
		"targetReport":{"vmParameters":[{"index":6,"parameterValue":0.5},{"index":8,"parameterValue":350}],"extraParameters":{"mode":{"parameterValue":"slow"}}}},
		"textualContent":` + string(text) + `}`)
	store := t.TempDir()
	const folder = "message-tally/2026-03-01/20260301T090000Z-0000000a/"
	kit.WriteFile(t, store, folder+"message-tally.json", report)
	kit.WriteFile(t, store, folder+"meta.json", []byte(`{"__type":"gtReportMetadata","formatVersion":1,"reportType":"message-tally","files":[{"name":"message-tally.json"}]}`))
	plain := load.Paths(t, kit.Fixture("gt/tally.txt"))
	for _, path := range []string{store, kit.WriteFile(t, t.TempDir(), "loose.json", report)} {
		p := newHeapPanel(t, nil)
		c := load.Paths(t, path)
		p.request.Collection = c
		kit.Equal(t, "stacks", kit.Stacks(t, kit.Lens(t, c, "wall"), c.Entries...), kit.Stacks(t, kit.Lens(t, plain, "wall"), plain.Entries...))
		kit.Equal(t, "Details of all its processes", strings.Join(p.texts()[:6], "|"),
			"The virtual machine during the tally|in full collections|+250 ms 100 ms before, 350 ms after|Unchanged|0.5 ratio|slow mode")
	}
}

func TestABlockKeepsItsSource(t *testing.T) {
	report := `{"__type":"gtProcessesReport","processReports":[
		{"name":"a","contextReports":[{"contextDescription":"[ self log: 'all in one'.\r self wait ] in Shop>>run"}]},
		{"name":"b","contextReports":[{"contextDescription":"[ self close ] in Shop>>run"}]}]}`
	p := newHeapPanel(t, nil, "[] in Shop>>run")
	p.request.Collection = load.Paths(t, kit.WriteFile(t, t.TempDir(), "processes.json", []byte(report)))
	kit.Equal(t, "both blocks", p.texts()[:5], []string{"[] in Shop>>run", "[ self log: 'all in one'.", "self wait ]", "or", "[ self close ]"})
}

func TestAStoreOpensOnAPicture(t *testing.T) {
	store := kit.SampleFolder(t, "gt-reports")
	for _, folder := range []string{"", "processes", "message-tally", "garbage-collector", "space-tally"} {
		request := query.Request{Collection: importers.NewLoader(importers.DefaultOptions()).Open(t.Context(), filepath.Join(store, folder)), Seek: query.FirstView, Viewport: paint.Viewport{Width: 1000, Height: 500}}
		first := show(t, new(query.Engine), request)
		screens := []*query.Screen{first}
		for _, kind := range first.Kinds {
			request.Seek, request.State = query.Stay, first.State.SetKind(kind.Kind)
			screens = append(screens, show(t, new(query.Engine), request))
		}
		for _, format := range []string{"gt-processes", "message-tally", "gt-garbage-collections", "gt-space-tally"} {
			if folder == "" {
				request.Seek, request.State = query.FirstView, view.State{Rows: view.Rows{Where: "format=" + format}}
				screens = append(screens, show(t, new(query.Engine), request))
			}
		}
		for _, s := range screens {
			if s.Instead != "" || len(s.Scene.Boxes) < 3 {
				t.Errorf("%q, of the kind %q where %q, shows %q", folder, s.State.Kind, s.State.Where, s.Instead)
			}
		}
	}
}
