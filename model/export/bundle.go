package export

import (
	"fmt"
	"io"
	"slices"

	"flamebook/assets"
	"flamebook/model/view"
)

// Bundle is a saved view with its sources inside. It is not one of the Formats, which also serve for each row.
var Bundle = &Format{Name: "bundle", Title: "View with its data", Extensions: []string{view.Extension}, write: writeBundle, anyMeasure: true, compares: true}

func writeBundle(w io.Writer, j *job) error {
	saved, inMemory := view.Saved{State: j.State}, map[string][]byte{}
	for _, source := range j.Lens.Collection.Sources {
		switch {
		case source.Location == "" && source.Name == assets.DemoName:
			inMemory[source.Name] = assets.Demo
		case source.Location == "" || view.IsQuery(source.Location):
			return fmt.Errorf("%s was not read from a file, so it cannot be bundled; save it to one first", source.Name)
		case !slices.Contains(saved.Sources, source.Location):
			saved.Sources = append(saved.Sources, source.Location)
		}
	}
	j.notef("the bundle holds every file of the sources, also what the view leaves out, but no binary or source map from elsewhere")
	return saved.WriteBundle(w, inMemory)
}
