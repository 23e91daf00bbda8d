package query

import (
	"context"
	"iter"
	"slices"
	"sync"

	"flamebook/model"
	"flamebook/model/grid"
	"flamebook/model/internal/source"
	"flamebook/model/view"
)

// Sources says where source files are on this machine. Keep one for as long as the user's choice
// stands: it lists its folders once. It is safe for concurrent use.
type Sources struct {
	// Folders are searched at any depth, by the end of a file's path.
	Folders  []string
	mappings []view.PathMapping

	mutex sync.Mutex
	index source.Index
}

func (s *Sources) listed(ctx context.Context) (source.Index, error) {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	if s.index == nil {
		index, err := source.NewIndex(ctx, s.Folders)
		if err != nil {
			return nil, err
		}
		s.index = index
	}
	return s.index, nil
}

// find takes the first file that has the function where the profile says, or else the first of all.
func (s *Sources) find(ctx context.Context, f *functionFile, rows []*grid.Row) error {
	index, err := s.listed(ctx)
	if err != nil || f.name == "" {
		return err
	}
	for file := range s.candidates(index, f.name, rows) {
		text := source.Lines(file)
		fits := f.Fits(text)
		if fits || f.text == nil {
			f.found, f.text = file, text
		}
		if fits || ctx.Err() != nil {
			break
		}
	}
	return ctx.Err()
}

// candidates begins with what came with the profile, which is likeliest to be of its version.
func (s *Sources) candidates(index source.Index, name string, rows []*grid.Row) iter.Seq[model.SourceFile] {
	const mostRows, mostNamesakes = 8, 50
	return func(yield func(model.SourceFile) bool) {
		onDisk := func(paths ...string) bool {
			return !slices.ContainsFunc(paths, func(path string) bool {
				file, found := source.Read(path)
				return found && !yield(file)
			})
		}
		local := localPath(name, s.mappings)
		if isMapped := local != localPath(name, nil); isMapped && !onDisk(local) {
			return
		}
		for _, row := range rows[:min(len(rows), mostRows)] {
			if file, found := row.Entries[0].FindSource(name); found && !yield(file) {
				return
			}
		}
		namesakes := index.EndingLike(name)
		if onDisk(namesakes[:min(len(namesakes), mostNamesakes)]...) && onDisk(localPath(name, nil)) {
			onDisk(source.InGo(name)...)
		}
	}
}
