package importers

import (
	"bytes"
	"context"
	"io"
	"io/fs"
	"path/filepath"
	"slices"

	"flamebook/model"
	"flamebook/model/store"
)

// Version is a file as it was at one moment. Two are equal if the file did not change between them.
type Version struct {
	Path     string
	identity string
}

func (it *item) version(folder string) Version {
	return Version{filepath.Join(folder, filepath.FromSlash(it.path)), it.identity}
}

// Unread lists what is new or changed under a folder, but for files that are still empty.
// It does not wait for an opening to end.
func (l *Loader) Unread(ctx context.Context, folder string) (unread []Version) {
	for _, it := range l.folderItems(ctx, place{}, folder) {
		if _, seen := l.seen.Load(it.identity); !seen && (it.size > 0 || it.fault != nil) {
			unread = append(unread, it.version(folder))
		}
	}
	return unread
}

// Update is Open for some of what Unread listed under an absolute folder. A file that has
// changed again is left. One that was read before replaces its entries and problems.
func (l *Loader) Update(ctx context.Context, folder string, versions []Version) *model.Collection {
	return l.open(ctx, nil, func() items {
		wanted := map[Version]bool{}
		for _, version := range versions {
			wanted[version] = true
		}
		root := l.folderPlace(folder)
		var members []model.Member
		list := slices.DeleteFunc(l.folderItems(ctx, root, folder), func(it *item) bool {
			_, seen := l.seen.Load(it.identity)
			return seen || !wanted[it.version(folder)]
		})
		for _, it := range list {
			l.size.Add(it.size)
			if it.fault == nil {
				members = append(members, model.Member{Source: root.source.id, Key: it.key, Path: it.path})
			}
		}
		l.collector.Withdraw(members...)
		return slices.Values(list)
	})
}

// OpenReport is Open for a report that was just made. If it was saved, folder is its store's
// absolute path, and its entry is the one that opening the store gives.
func (l *Loader) OpenReport(ctx context.Context, folder string, r *store.Report) *model.Collection {
	return l.open(ctx, nil, func() items {
		at, files := l.storePlace(folder).child(r.Folder()).child(r.Files[0].Name), &reportInMemory{r}
		return slices.Values([]*item{{
			place: at, within: at, size: int64(len(r.Data)), folder: files,
			fileBudget: newBudget(l.options.Limits.Expanded, int64(len(r.Data))),
			open:       func() (io.ReadCloser, error) { return files.Open(r.Files[0].Name) },
		}})
	})
}

// storePlace returns the place of a store's reports. Those that are in no store share one source.
func (l *Loader) storePlace(folder string) place {
	const name, nowhere = "recorded", "\x00"
	if folder != "" {
		return l.folderPlace(folder)
	}
	if _, known := l.sources[nowhere]; !known {
		l.sources[nowhere] = l.addSource(name, "").id
	}
	return place{source: &source{id: l.sources[nowhere]}, key: name}
}

func (l *Loader) folderPlace(folder string) place {
	return place{source: l.addSource(filepath.Base(folder), folder), key: filepath.Base(folder)}
}

// reportInMemory is the folder that a report has, or would have, in a store.
type reportInMemory struct{ report *store.Report }

func (m *reportInMemory) Names() ([]string, error) {
	return []string{store.MetaName, m.report.Files[0].Name}, nil
}

func (m *reportInMemory) Open(name string) (io.ReadCloser, error) {
	switch name {
	case store.MetaName:
		data, err := m.report.Encode()
		return io.NopCloser(bytes.NewReader(data)), err
	case m.report.Files[0].Name:
		return io.NopCloser(bytes.NewReader(m.report.Data)), nil
	}
	return nil, fs.ErrNotExist
}
