package view

// Opening is what a list of paths stands for, once the saved views among them are read.
type Opening struct {
	Paths []string
	// State is that of the last saved view, if HasState.
	State    State
	HasState bool
	// Notes say what could not be kept.
	Notes []string
}

// Expand replaces each saved view among the paths by its sources.
func Expand(paths []string) Opening {
	var o Opening
	for _, path := range paths {
		if !isSaved(path) {
			o.Paths = append(o.Paths, path)
			continue
		}
		saved, notes, err := Load(path)
		o.Notes = append(o.Notes, notes...)
		if err != nil {
			o.Notes = append(o.Notes, err.Error())
			continue
		}
		o.Paths, o.State, o.HasState = append(o.Paths, saved.Sources...), saved.State, true
	}
	return o
}
