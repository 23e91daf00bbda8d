package perf

import (
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"strings"

	"flamebook/importers/internal/shared/limit"
	"flamebook/importers/internal/shared/sampled"
)

// dataFile is what a recording says about itself. One written to a pipe says it in records.
type dataFile struct {
	in      *io.SectionReader
	limits  limit.Limits
	budget  int64 // what its sections may still take: honest ones do not overlap
	records section
	// damage is why the recording is incomplete, where its header shows that.
	damage error

	attributes []*attribute
	byID       map[uint64]*attribute
	features   [4]uint64
	// switchLayout is nil unless sched_switch was recorded.
	switchLayout *switchLayout

	host, release, version, command string
	buildIDs                        map[string]string // by path
}

type section struct{ offset, size uint64 }

func (c *cursor) section() section { return section{c.Uint64(), c.Uint64()} }

// The features that are read, by their bit.
const (
	tracingDataFeature   = 1
	buildIDFeature       = 2
	hostFeature          = 3
	releaseFeature       = 4
	versionFeature       = 5
	commandFeature       = 11
	eventNamesFeature    = 12
	hardwareTraceFeature = 18
	folderFeature        = 24
	featureCount         = 256
)

const fileHeaderSize, pipeHeaderSize, sectionSize = 104, 16, 16

func (f *dataFile) has(feature int) bool { return f.features[feature/64]>>(feature%64)&1 != 0 }

func (f *dataFile) cutShort() error { return fmt.Errorf("cut short after %d bytes", f.in.Size()) }

func readFileHeader(in *io.SectionReader, limits limit.Limits) (*dataFile, error) {
	f := &dataFile{in: in, limits: limits, budget: 2 * in.Size(), byID: map[uint64]*attribute{}, buildIDs: map[string]string{}}
	header, err := f.read(section{0, min(fileHeaderSize, uint64(in.Size()))})
	if err != nil {
		return nil, err
	}
	if string(header.Take(8)) == swappedMagic {
		return nil, errors.New("recorded on a big-endian machine; open the output of " + scriptAdvice)
	}
	if header.Uint64() == pipeHeaderSize {
		f.records = section{pipeHeaderSize, uint64(in.Size()) - pipeHeaderSize}
		return f, nil
	}
	entrySize, attributes := header.Uint64(), header.section()
	f.records = header.section()
	header.section()
	for i := range f.features {
		f.features[i] = header.Uint64()
	}
	switch {
	case header.Err() != nil || f.records.offset > uint64(in.Size()):
		return nil, f.cutShort()
	case f.features[2] != 0:
		return nil, errors.New("recorded by simpleperf; open the output of simpleperf report-sample --protobuf --show-callchain")
	case f.has(folderFeature):
		return nil, errors.New("recorded into a folder with --threads; open the output of " + scriptAdvice)
	}
	if err := f.readAttributes(attributes, entrySize); err != nil {
		return nil, err
	}
	switch rest := uint64(in.Size()) - f.records.offset; {
	case f.records.size == 0:
		f.records.size, f.damage = rest, errors.New("perf was stopped before it finished the file")
	case f.records.size > rest:
		f.records.size, f.damage = rest, f.cutShort()
	default:
		f.damage = f.readFeatures()
	}
	return f, nil
}

func (f *dataFile) read(s section) (*cursor, error) {
	if size := uint64(f.in.Size()); s.offset > size || s.size > size-s.offset {
		return nil, f.cutShort()
	}
	if int64(s.size) > f.limits.Buffer {
		return nil, f.limits.TooLarge("a section of the header")
	}
	f.budget -= int64(s.size)
	if f.budget < 0 {
		return nil, errors.New("the header is damaged: its sections overlap")
	}
	data := make([]byte, s.size)
	if n, err := f.in.ReadAt(data, int64(s.offset)); n < len(data) {
		return nil, err
	}
	return cursorOver(data), nil
}

func (f *dataFile) readAttributes(s section, entrySize uint64) error {
	entries, err := f.read(s)
	if err != nil {
		return err
	}
	if entrySize < smallestAttribute+sectionSize || s.size%entrySize != 0 {
		return errors.New("the header is damaged: its list of events has an impossible size")
	}
	for len(entries.Rest()) > 0 {
		fields := entries.Take(entrySize - sectionSize)
		ids, err := f.read(entries.section())
		if err != nil {
			return err
		}
		f.addAttribute(fields, ids)
	}
	return nil
}

func (f *dataFile) addAttribute(fields []byte, ids *cursor) {
	a := parseAttribute(fields)
	f.attributes = append(f.attributes, a)
	for len(ids.Rest()) > 0 {
		f.byID[ids.Uint64()] = a
	}
}

func (f *dataFile) readFeatures() error {
	next := f.records.offset + f.records.size
	end := next
	for feature := range featureCount {
		if !f.has(feature) {
			continue
		}
		entry, err := f.read(section{next, sectionSize})
		if err != nil {
			return err
		}
		next += sectionSize
		s := entry.section()
		end = max(end, next, s.offset+s.size)
		if feature > eventNamesFeature || feature < tracingDataFeature {
			s = section{s.offset + s.size, 0} // not needed, but it shows whether the file is whole
		}
		content, err := f.read(s)
		if err != nil {
			return err
		}
		f.feature(uint64(feature), content)
	}
	if after, err := f.read(section{end, uint64(len(magic))}); err == nil && string(after.Rest()) == magic {
		return errors.New("a second recording follows the first, and was not read")
	}
	return nil
}

func (f *dataFile) feature(feature uint64, c *cursor) {
	switch feature {
	case tracingDataFeature:
		f.readTracingData(c.Rest())
	case buildIDFeature:
		for len(c.Rest()) > 0 {
			_, misc, size := c.Uint32(), c.Uint16(), c.Uint16()
			f.buildID(misc, cursorOver(c.Take(uint64(size)-recordHeaderSize)))
		}
	case hostFeature:
		f.host = c.text()
	case releaseFeature:
		f.release = c.text()
	case versionFeature:
		f.version = c.text()
	case commandFeature:
		var words []string
		for count := c.Uint32(); count > 0 && c.Err() == nil; count-- {
			words = append(words, c.text())
		}
		f.command = strings.Join(words, " ")
	case eventNamesFeature:
		count, size := c.Uint32(), c.Uint32()
		for _, a := range f.attributes[:min(uint64(count), uint64(len(f.attributes)))] {
			c.Take(uint64(size))
			ids, name := c.Uint32(), c.text()
			c.words(uint64(ids), 1)
			if name != "" {
				a.name = name
			}
		}
	case hardwareTraceFeature:
		f.features[0] |= 1 << hardwareTraceFeature
	}
}

func (f *dataFile) buildID(misc uint16, c *cursor) {
	const room, longest, hasLength = 24, 20, 0x8000
	c.id()
	if id := c.Take(room); id != nil {
		length := byte(longest)
		if misc&hasLength != 0 {
			length = min(longest, id[longest])
		}
		f.buildIDs[terminated(c.Rest())] = hex.EncodeToString(id[:length])
	}
}

// describe gives a recording the facts of the file.
func (f *dataFile) describe(recording *sampled.Recording) {
	recording.Fact(hostColumn, f.host)
	recording.Fact(commandColumn, f.command)
	recording.Fact(versionColumn, f.version)
}
