package document

import (
	"context"
	"os"
	"slices"

	"flamebook/importers"
	"flamebook/importers/live"
	"flamebook/model"
)

// Folders returns the sources that are folders.
func (d *Document) Folders() (folders []string) {
	for _, source := range d.Saved().Sources {
		if info, err := os.Stat(source); err == nil && info.IsDir() {
			folders = append(folders, source)
		}
	}
	return folders
}

// Watching reports whether folders are being watched.
func (d *Document) Watching() bool { return d.watch != nil }

// Watch loads the files that appear or change in some folders, until it is stopped or cancelled.
func (d *Document) Watch(title string, folders []string) {
	for _, folder := range folders {
		if !slices.Contains(d.Folders(), folder) {
			d.replays = append(d.replays, func(ctx context.Context, l *importers.Loader) *model.Collection { return l.Open(ctx, folder) })
		}
	}
	d.startWatch(title, folders)
}

// restartWatch lets a watch go on with a new loader.
func (d *Document) restartWatch() {
	if d.watch != nil {
		d.watch.cancel()
		d.startWatch(d.watch.Title, d.watched)
	}
}

func (d *Document) startWatch(title string, folders []string) {
	loader, post := d.loader, d.Poster()
	update := func(folder string, files []importers.Version) {
		if len(d.loads) > len(folders) {
			return // loading has fallen behind, and the files will be offered again
		}
		d.enqueueLoad(load{live: d.screen != nil, read: func(ctx context.Context, l *importers.Loader) *model.Collection { return l.Update(ctx, folder, files) }})
	}
	task := &Task{Title: title}
	task.Run = func(ctx context.Context) func() {
		for _, folder := range folders {
			go live.Watch(ctx, loader, folder, func(files []importers.Version) {
				post(func() { update(folder, files) })
			})
		}
		<-ctx.Done()
		return func() {
			if d.watch == task {
				d.watch = nil
			}
		}
	}
	d.watch, d.watched = task, folders
	d.Start(d.watch)
}

// StopWatching ends the watch, if there is one.
func (d *Document) StopWatching() {
	if d.watch != nil {
		d.watch.cancel()
	}
}
