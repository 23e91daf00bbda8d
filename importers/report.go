package importers

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"flamebook/importers/internal/shared/member"
	"flamebook/importers/internal/shared/stored"
	"flamebook/model"
	"flamebook/model/charset"
	"flamebook/model/store"
)

// reportFormat returns the format of a report's data, or nil. It tries the alias first,
// since that outlives the renaming of a class.
func reportFormat(meta *store.Meta) *member.Format {
	for _, matches := range []func(*member.ReportType) bool{
		func(t *member.ReportType) bool { return t.Alias == meta.Alias },
		func(t *member.ReportType) bool { return t.Class == meta.Class },
		func(t *member.ReportType) bool { matched, _ := path.Match(t.Pattern, meta.Type); return matched },
	} {
		for _, format := range formats {
			if format.Report != nil && matches(format.Report) {
				return format
			}
		}
	}
	return nil
}

// report is a stored report: a folder with a meta.json and the data file that it names.
type report struct {
	meta       *store.Meta
	dataFormat *member.Format
	dataName   string
	warnings   []string
}

// reportFault is an error about a whole report, which is listed once and not for each file.
type reportFault struct{ error }

var errIncomplete = reportFault{errors.New("an incomplete report: it has no meta.json, which is written last")}

func folderName(folder member.Folder) string {
	switch folder := folder.(type) {
	case member.DiskFolder:
		return filepath.Base(string(folder))
	case archiveFolder:
		return path.Base(folder.path)
	}
	return ""
}

var recordingName = regexp.MustCompile(`^pprof-[a-z-]+\.pb\.gz$`)

// mayBeReport says whether to look for a meta.json beside a file. That is not done for every
// file, because in a tar it means reading the whole archive again.
func mayBeReport(it *item, format *member.Format) bool {
	_, unsaved := it.folder.(*reportInMemory)
	return unsaved || store.IsStorageID(folderName(it.folder)) || recordingName.MatchString(path.Base(it.path)) ||
		format != nil && format.UsuallyStored
}

// readReport returns nil for a folder that is no report.
func (l *Loader) readReport(folder member.Folder) (*report, error) {
	meta, warnings, err := l.readMeta(folder)
	r := report{meta: meta, warnings: warnings}
	switch {
	case r.meta != nil:
	case err == nil, !store.IsStorageID(folderName(folder)):
		return nil, nil
	case errors.Is(err, fs.ErrNotExist):
		return nil, errIncomplete
	default:
		return nil, reportFault{fmt.Errorf("an incomplete report: its meta.json cannot be read: %s", reason(err))}
	}
	if err := r.findData(folder); err != nil {
		return nil, reportFault{err}
	}
	return &r, nil
}

func (l *Loader) readMeta(folder member.Folder) (meta *store.Meta, warnings []string, err error) {
	file, err := folder.Open(store.MetaName)
	if err != nil {
		return nil, nil, err
	}
	defer file.Close()
	data, err := member.ReadAll(charset.NewDecoder().Reader(file), l.options.Limits)
	if err != nil {
		return nil, nil, err
	}
	return store.ParseMeta(data)
}

func (r *report) findData(folder member.Folder) error {
	r.dataFormat = reportFormat(r.meta)
	if r.dataFormat == nil {
		return fmt.Errorf("a report of the unsupported type %q", r.meta.Type)
	}
	present, err := folder.Names()
	if err != nil {
		return err
	}
	if len(r.meta.Files) == 0 {
		for _, name := range present {
			if strings.HasPrefix(name, r.meta.Type+".") && name != store.MetaName {
				r.meta.Files = append(r.meta.Files, store.File{Name: name, Size: -1})
			}
		}
	}
	extension := r.dataFormat.Report.Extension
	hasExtension := func(file store.File) bool { return strings.HasSuffix(strings.TrimSuffix(file.Name, ".gz"), extension) }
	if !slices.ContainsFunc(r.meta.Files, hasExtension) {
		extension = cmp.Or(r.dataFormat.Report.Otherwise, extension)
	}
	for _, file := range r.meta.Files {
		isData := r.dataName == "" && hasExtension(file)
		switch there := slices.Contains(present, file.Name); {
		case isData && !there:
			return fmt.Errorf("the report's data file %q is missing", file.Name)
		case isData:
			r.dataName = file.Name
		case !there:
			r.warnings = append(r.warnings, fmt.Sprintf("the report's file %q is missing", file.Name))
		}
	}
	if r.dataName == "" {
		return fmt.Errorf("the report's meta.json names no %s file", r.dataFormat.Report.Extension)
	}
	return nil
}

// formatOf is identify for a file that may be part of a report.
func (l *Loader) formatOf(j *job, m *member.Member) (*member.Format, error) {
	format, unknown := identify(l.formats, m)
	if !mayBeReport(j.item, format) {
		return format, unknown
	}
	r, err := l.readReport(j.folder)
	switch name := path.Base(j.path); {
	case err != nil:
		return nil, err
	case r == nil:
		return format, unknown
	case name == r.dataName:
		j.inReport = true
		return r.format(), nil
	case name == store.MetaName, store.IsUnfinished(name), slices.ContainsFunc(r.meta.Files, func(f store.File) bool { return f.Name == name }):
		j.inReport = true
		return nil, member.ErrCompanion
	}
	return format, unknown
}

// format returns a format that reads the data file, and adds what meta.json says.
func (r *report) format() *member.Format {
	return &member.Format{Name: r.dataFormat.Name, Read: func(m *member.Member, b *model.Builder) error {
		for _, warning := range r.warnings {
			b.Warnf("%s", warning)
		}
		for _, file := range r.meta.Files {
			if size, err := storedSize(m, file.Name); err == nil && file.Size >= 0 && size != file.Size {
				b.Warnf("%s has %d bytes, but was stored with %d", file.Name, size, file.Size)
			}
		}
		if r.meta.Partial {
			b.Partialf("it was read only in part before it was stored")
		}
		err := r.dataFormat.Read(m, b)
		for _, entry := range b.Drafts() {
			stored.Describe(entry, r.meta)
		}
		return err
	}}
}

func storedSize(m *member.Member, name string) (int64, error) {
	if name != path.Base(name) {
		return 0, fs.ErrNotExist
	}
	file, err := m.Folder.Open(name)
	if err != nil {
		return 0, err
	}
	defer file.Close()
	if onDisk, is := file.(*os.File); is {
		return onDisk.Seek(0, io.SeekEnd)
	}
	return io.Copy(io.Discard, io.LimitReader(member.Cancellable(m.Context, file), m.Limits.Expanded))
}

// noteReport lists the fault of a report once, and withdraws it when the report is whole.
// It reports whether the job was such a fault.
func (l *Loader) noteReport(j *job) bool {
	fault, faulty := errors.AsType[reportFault](j.err)
	if !faulty && !j.inReport {
		return false
	}
	listed, was := l.faultyReports[j.folder]
	if faulty && listed.Reason == reason(fault.error) {
		return true
	}
	if was {
		delete(l.faultyReports, j.folder)
		l.collector.Withdraw(model.Member{Key: listed.Path})
	}
	if faulty {
		key := j.key
		if j.fault == nil && path.Dir(key) != "." {
			key = path.Dir(key)
		}
		l.faultyReports[j.folder] = model.Problem{Path: key, Reason: reason(fault.error)}
		l.collector.Skip(key, reason(fault.error))
	}
	return faulty
}

// metaVersion is added to the identity of a report's files, so that they are read again
// when its meta.json arrives or grows.
func metaVersion(file string) string {
	if folder := filepath.Dir(file); store.IsStorageID(filepath.Base(folder)) {
		if info, err := os.Stat(filepath.Join(folder, store.MetaName)); err == nil {
			return fmt.Sprintf("\x00%d", info.Size())
		}
	}
	return ""
}

// isReportMeta reports whether an opened file is a report's meta.json.
func (l *Loader) isReportMeta(file string) bool {
	if filepath.Base(file) != store.MetaName {
		return false
	}
	r, _ := l.readReport(member.DiskFolder(filepath.Dir(file))) // a fault is listed when the file itself is loaded
	return r != nil
}
