// Package store is the layout of a report store, which is Glamorous Toolkit's:
// TYPE/DAY/STORAGE-ID holds one report's data files and, written last, its meta.json.
//
// To store a profile, make a report with [NewReport], fill in what you know of its [Meta],
// and call [Report.Save]. To read a whole store, open its folder with package
// [flamebook/importers]; [ParseMeta] reads one meta.json.
package store

import (
	"cmp"
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"strings"
	"time"

	"flamebook/model/internal/atomicfile"
)

// What marks the reports that Flamebook makes.
const (
	ProfileClass      = "FlamebookProfileReport"
	ProfileAlias      = "flamebookProfileReport"
	ProfileTypePrefix = "pprof-"
)

var storageID = regexp.MustCompile(`^\d{8}T\d{6}Z-[0-9a-fA-F]{8}$`)

// IsStorageID reports whether a folder's name is that of a report.
func IsStorageID(name string) bool { return storageID.MatchString(name) }

// IsUnfinished reports whether a file's name is one that Flamebook uses while it writes.
func IsUnfinished(name string) bool { return strings.HasPrefix(name, atomicfile.TemporaryPrefix) }

// Report is one profile on its way into stores.
type Report struct {
	Meta
	Data []byte
}

var notInType = regexp.MustCompile(`[^a-z0-9]+`)

// NewReport makes a report of a gzipped pprof profile of some kind, such as "cpu". It has
// a new uid, and the storage id that it will have in every store.
func NewReport(kind string, data []byte) *Report {
	const longest = 40
	kind = notInType.ReplaceAllString(strings.ToLower(kind), "-")
	kind = ProfileTypePrefix + cmp.Or(strings.Trim(kind[:min(len(kind), longest)], "-"), "profile")
	var random [20]byte
	_, _ = rand.Read(random[:]) // it never fails
	now := time.Now().UTC()
	return &Report{Data: data, Meta: Meta{
		Type: kind, Class: ProfileClass, Alias: ProfileAlias, UID: UID([16]byte(random[:16])),
		StorageID: fmt.Sprintf("%s-%x", now.Format("20060102T150405Z"), random[16:]), StoredAt: now,
		Files: []File{{kind + ".pb.gz", int64(len(data))}},
	}}
}

// UID makes a report uid of bytes that are random, or as good as that.
func UID(b [16]byte) string {
	b[6], b[8] = b[6]&0x0f|0x40, b[8]&0x3f|0x80
	return fmt.Sprintf("%x-%x-%x-%x-%x", b[:4], b[4:6], b[6:8], b[8:10], b[10:])
}

// Folder returns the report's slash-separated path inside a store.
func (r *Report) Folder() string {
	return path.Join(r.Type, r.StoredAt.UTC().Format(time.DateOnly), r.StorageID)
}

// Save writes the report into a store, which is made if need be. An interruption leaves at
// worst a folder without meta.json.
func (r *Report) Save(store string) error { return r.save(store, atomicfile.Write) }

func (r *Report) save(store string, write func(path string, fill func(io.Writer) error) error) error {
	meta, err := r.Encode()
	if err != nil {
		return err
	}
	folder := filepath.Join(store, filepath.FromSlash(r.Folder()))
	if err := os.MkdirAll(filepath.Dir(folder), 0o777); err != nil {
		return err
	}
	if err := os.Mkdir(folder, 0o777); err != nil {
		return err
	}
	put := func(name string, data []byte) error {
		defer syncFolder(folder)
		return write(filepath.Join(folder, name), func(w io.Writer) error {
			_, err := w.Write(data)
			return err
		})
	}
	err = put(r.Files[0].Name, r.Data)
	if err == nil {
		err = put(MetaName, meta)
	}
	if err != nil {
		return errors.Join(err, os.RemoveAll(folder))
	}
	return nil
}

// syncFolder keeps a power cut from saving meta.json's name before the data's.
func syncFolder(folder string) {
	if file, err := os.Open(folder); err == nil {
		_ = file.Sync() // not every system can
		file.Close()
	}
}
