package perf

import (
	"bytes"
	"cmp"
	"errors"
	"io"
	"os"

	"flamebook/importers/internal/shared/member"
	"flamebook/importers/internal/shared/symbols"
	"flamebook/model"
)

// Data is what perf record writes, to a file or to a pipe.
var Data = member.Format{Name: "perf.data", Sniff: sniffData, Read: readData}

// JITMap is a file that names the compiled code of one process. A recording beside it reads it.
var JITMap = member.Format{
	Name: "perf-map", Sniff: sniffJITMap,
	Read: func(*member.Member, *model.Builder) error { return member.ErrCompanion },
}

const magic, swappedMagic = "PERFILE2", "2ELIFREP"

// The columns of a recording's own facts.
const hostColumn, commandColumn, versionColumn = "host", "command", "perf_version"

func sniffData(m *member.Member) bool {
	return bytes.HasPrefix(m.Head, []byte(magic)) || bytes.HasPrefix(m.Head, []byte(swappedMagic))
}

func sniffJITMap(m *member.Member) bool {
	if !jitMapName().MatchString(model.BaseName(m.Path)) {
		return false
	}
	lines := m.HeadLines(1)
	return len(lines) == 1 && symbols.IsJITLine(string(lines[0]))
}

// source is a recording with random access: the names of its events follow its samples.
type source struct {
	*io.SectionReader
	path string // empty unless it lies plainly on disk
}

func readData(m *member.Member, b *model.Builder) error {
	if m.Reopen != nil {
		if again, err := m.Reopen(); err == nil {
			defer again.Close()
			if file, onDisk := again.(*os.File); onDisk {
				if info, err := os.Stat(file.Name()); err == nil && info.Mode().IsRegular() {
					return readSource(m, b, source{io.NewSectionReader(file, 0, info.Size()), file.Name()})
				}
			}
		}
	}
	spooled, fault := member.Spool(m)
	if err := m.Salvage(b, fault, true); err != nil {
		return err
	}
	if err := readSource(m, b, source{SectionReader: spooled}); err != nil {
		return cmp.Or(fault, err)
	}
	return nil
}

func readSource(m *member.Member, b *model.Builder, in source) error {
	file, err := readFileHeader(in.SectionReader, m.Limits)
	if err != nil {
		return err
	}
	r := newReplay(m, b, file)
	err = r.run()
	if errors.Is(err, errNeedsPerf) {
		failure := readThroughPerf(m, b, in, file)
		if !errors.As(failure, new(perfFailure)) {
			return failure
		}
		if file.has(hardwareTraceFeature) {
			return errors.New("a hardware trace can only be read by perf, and " + failure.Error())
		}
		b.Partialf("stacks lack their callers: only perf can unwind this recording, and %v", failure)
		r = newReplay(m, b, file)
		r.withoutPerf = true
		err = r.run()
	}
	if err := m.Salvage(b, cmp.Or(err, file.damage), r.recording.Samples() > 0); err != nil {
		return err
	}
	r.finish()
	return nil
}
