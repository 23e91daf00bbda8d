package model

// SourceFile is the text of a file that a profile's frames lie in.
type SourceFile struct {
	// Place says where it was found. If OnDisk is set, it is a path that an editor can open.
	Place  string
	OnDisk bool
	Text   []byte
}

// FindSource looks for a file among those that came with the entry: in its source maps, in its
// archive or opened folder, and beside it. It reads from disk.
func (e *Entry) FindSource(file string) (SourceFile, bool) {
	if e.findSource == nil {
		return SourceFile{}, false
	}
	return e.findSource(file)
}
