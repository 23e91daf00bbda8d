package jerryscript

import (
	"archive/zip"
	"bytes"
	"testing"

	"flamebook/importers/internal/formattest"
	"flamebook/testdata/kit"
)

func TestAnAppInUTF16(t *testing.T) {
	var app bytes.Buffer
	archive := zip.NewWriter(&app)
	for name, text := range map[string]string{
		"manifest.json": `{"sourceMaps":{"device":{"atlas":{"app/index.js":"map"}}}}`,
		"map":           `{"sources":["café.js"],"mappings":"AAAA"}`,
	} {
		w, err := archive.Create(name)
		kit.Must(t, err)
		_, err = w.Write(formattest.UTF16(text))
		kit.Must(t, err)
	}
	kit.Must(t, archive.Close())

	m := formattest.Member("x.bin", kit.ReadFile(t, kit.Fixture(fixture)))
	m.FBA = kit.WriteFile(t, t.TempDir(), "x.fba", app.Bytes())
	c, err := formattest.Read(Format, m)
	kit.Must(t, err)
	graph := formattest.Graph(t, c.Entries[0])
	function, _ := graph.WithID(0x90000009)
	kit.Equal(t, "name", graph.Name(function), "onLap - café.js:1")
}
