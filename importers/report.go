package importers

import (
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

	"flamebook/importers/internal/gt"
	"flamebook/importers/internal/pprof"
	"flamebook/importers/internal/shared/member"
	"flamebook/importers/internal/shared/text"
	"flamebook/model"
	"flamebook/model/store"
)

// reportKind says how one type of stored report is read.
type reportKind struct {
	alias, class, typePattern string
	// extension tells the file that has the stacks.
	extension string
	format    *member.Format
}

var reportKinds = []reportKind{
	{"gtProcessesReport", "GtProcessesReport", "processes", ".json", &gt.Processes},
	{"gtMessageTallyReport", "GtMessageTallyReport", "message-tally", ".txt", &gt.Tally},
	{"gtGarbageCollectsReport", "GtGarbageCollectsReport", "garbage-collect*", ".json", &gt.Collections},
	{"gtSpaceTallyReport", "GtSpaceTallyReport", "space-tally", ".ston", &gt.SpaceTally},
	{store.ProfileAlias, store.ProfileClass, store.ProfileTypePrefix + "*", ".pb", &pprof.Format},
}

// kindOf tries the alias first, since that outlives the renaming of a class.
func kindOf(meta *store.Meta) (reportKind, bool) {
	for _, matches := range []func(reportKind) bool{
		func(k reportKind) bool { return k.alias == meta.Alias },
		func(k reportKind) bool { return k.class == meta.Class },
		func(k reportKind) bool { matched, _ := path.Match(k.typePattern, meta.Type); return matched },
	} {
		if at := slices.IndexFunc(reportKinds, matches); at >= 0 {
			return reportKinds[at], true
		}
	}
	return reportKind{}, false
}

// report is a folder with a meta.json, as one of its files sees it.
type report struct {
	meta     *store.Meta
	kind     reportKind
	data     string
	warnings []string
}

// reportFault is wrong with a whole report, so it is listed once and not for each file.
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

// mayBeReport spares other files the look at their siblings, which in a tar means reading it all again.
func mayBeReport(it *item, format *member.Format) bool {
	_, unsaved := it.folder.(*reportInMemory)
	return unsaved || store.IsStorageID(folderName(it.folder)) || recordingName.MatchString(path.Base(it.path)) ||
		slices.Contains([]*member.Format{&gt.Processes, &gt.Tally, &gt.Collections, &gt.SpaceTally, &gt.Other}, format)
}

// readReport returns nil for a folder that is no report.
func (l *Loader) readReport(folder member.Folder) (*report, error) {
	var r report
	file, err := folder.Open(store.MetaName)
	if err == nil {
		defer file.Close()
		var data []byte
		if data, err = member.ReadAll(file, l.options.Limits); err == nil {
			r.meta, r.warnings, err = store.ParseMeta(text.DecodeHead(data))
		}
	}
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

func (r *report) findData(folder member.Folder) error {
	var known bool
	if r.kind, known = kindOf(r.meta); !known {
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
	for _, file := range r.meta.Files {
		isData := r.data == "" && strings.HasSuffix(strings.TrimSuffix(file.Name, ".gz"), r.kind.extension)
		switch there := slices.Contains(present, file.Name); {
		case isData && !there:
			return fmt.Errorf("the report's data file %q is missing", file.Name)
		case isData:
			r.data = file.Name
		case !there:
			r.warnings = append(r.warnings, fmt.Sprintf("the report's file %q is missing", file.Name))
		}
	}
	if r.data == "" {
		return fmt.Errorf("the report's meta.json names no %s file", r.kind.extension)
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
	case name == r.data:
		j.inReport = true
		return r.format(), nil
	case name == store.MetaName, store.IsUnfinished(name), slices.ContainsFunc(r.meta.Files, func(f store.File) bool { return f.Name == name }):
		j.inReport = true
		return nil, member.ErrCompanion
	}
	return format, unknown
}

// format reads the data, and adds what meta.json says.
func (r *report) format() *member.Format {
	return &member.Format{Name: r.kind.format.Name, Read: func(m *member.Member, b *model.Builder) error {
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
		err := r.kind.format.Read(m, b)
		for _, entry := range b.Drafts() {
			gt.Describe(entry, r.meta)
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

// noteReport lists the fault of a report once, and takes it back when the report is whole.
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

// metaVersion makes a report's files new again when its meta.json arrives or grows.
func metaVersion(file string) string {
	if folder := filepath.Dir(file); store.IsStorageID(filepath.Base(folder)) {
		if info, err := os.Stat(filepath.Join(folder, store.MetaName)); err == nil {
			return fmt.Sprintf("\x00%d", info.Size())
		}
	}
	return ""
}

// standsForReport reports whether an opened file is a report's meta.json.
func (l *Loader) standsForReport(file string) bool {
	if filepath.Base(file) != store.MetaName {
		return false
	}
	r, _ := l.readReport(member.DiskFolder(filepath.Dir(file))) // the file's own turn lists a fault
	return r != nil
}
