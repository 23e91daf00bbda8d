package live

import (
	"context"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"flamebook/importers"
)

// Watch calls ready with the files under a folder that the loader has not read and that
// are complete, until ctx is done. It polls, since network file systems send no events.
func Watch(ctx context.Context, loader *importers.Loader, folder string, ready func([]importers.Version)) {
	w := watcher{loader: loader, folder: folder}
	for {
		began := time.Now()
		if files := w.look(ctx); len(files) > 0 && ctx.Err() == nil {
			ready(files)
		}
		// A huge folder gets at most a tenth of a core.
		if !sleep(ctx, max(time.Second, 10*time.Since(began))) {
			return
		}
	}
}

type watcher struct {
	loader *importers.Loader
	folder string
	// unchanged counts the polls that found each file as it is.
	unchanged map[importers.Version]int
}

// settledPolls is how many polls in a row must find a file the same.
const settledPolls = 3

func (w *watcher) look(ctx context.Context) (ready []importers.Version) {
	unchanged := map[importers.Version]int{}
	for _, file := range w.loader.Unread(ctx, w.folder) {
		unchanged[file] = w.unchanged[file] + 1
		if unchanged[file] >= settledPolls && !w.isTemporary(file.Path) && !isOpenForWriting(file.Path) {
			ready, unchanged[file] = append(ready, file), 0 // it comes again if its loading is cancelled
		}
	}
	w.unchanged = unchanged
	return ready
}

// isTemporary reports whether a name is one that a file has while it is written. Reading
// it now would count it twice, once under each name.
func (w *watcher) isTemporary(path string) bool {
	inside := filepath.ToSlash(strings.TrimPrefix(path, w.folder))
	return strings.Contains(inside, "/.") || slices.Contains([]string{".tmp", ".temp", ".part", ".partial", ".crdownload"}, filepath.Ext(path))
}
