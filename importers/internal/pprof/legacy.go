package pprof

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"regexp"
	"strconv"

	"github.com/google/pprof/profile"

	"flamebook/importers/internal/shared/member"
	"flamebook/model"
)

// Legacy is the older forms: Go's debug=1 text, and the files of gperftools.
var Legacy = member.Format{Name: "pprof", Sniff: sniffLegacy, Read: readLegacy}

var legacyHeader = regexp.MustCompile(`^\s*(heap profile: *\d|\S+ profile: total \d|--- (heapz|contentionz?|mutex|threadz|Thread)\b)`)

func sniffLegacy(m *member.Member) bool {
	for _, line := range m.HeadLines(20) {
		if line[0] != '#' {
			return legacyHeader.Match(line)
		}
	}
	return isLegacyCPU(m.Head)
}

// isLegacyCPU looks for the words 0 and 3 that begin gperftools' binary form.
func isLegacyCPU(head []byte) bool {
	if len(head) < 20 {
		return false
	}
	for _, order := range []binary.ByteOrder{binary.LittleEndian, binary.BigEndian} {
		if order.Uint32(head) == 0 && order.Uint32(head[4:]) == 3 || order.Uint64(head) == 0 && order.Uint64(head[8:]) == 3 {
			return true
		}
	}
	return false
}

func readLegacy(m *member.Member, b *model.Builder) error {
	data, err := legacyBytes(m)
	if err != nil {
		return err
	}
	parsed, err := profile.ParseData(data)
	if err != nil {
		return fmt.Errorf("damaged legacy profile: %.200s", err.Error())
	}
	nameFromComments(parsed, data)
	checkTotal(parsed, data, b)
	checkHeapTotal(data, b)
	return decodeParsed(parsed, b)
}

func legacyBytes(m *member.Member) ([]byte, error) {
	if isLegacyCPU(m.Head) {
		return m.Bytes()
	}
	// google/pprof passes over a line with anything after its last field.
	var data []byte
	lines := m.Lines()
	for lines.Next() {
		data = append(append(data, bytes.TrimRight(lines.Bytes(), " \t")...), '\n')
		if int64(len(data)) > m.Limits.Buffer {
			return nil, m.Limits.TooLarge("a file that must be read whole")
		}
	}
	return bytes.TrimLeft(data, " \t\n"), lines.Err()
}

var countHeader = regexp.MustCompile(`^\S+ profile: total (\d+)`)

// checkTotal notices a goroutine dump that was cut short, which otherwise reads as whole.
func checkTotal(p *profile.Profile, data []byte, b *model.Builder) {
	header := countHeader.FindSubmatch(data)
	if header == nil {
		return
	}
	var found int64
	for _, sample := range p.Sample {
		found += sample.Value[0]
	}
	if string(header[1]) != strconv.FormatInt(found, 10) {
		b.Partialf("the header counts %s, but the stacks add up to %d", header[1], found)
	}
}

var heapCounts = regexp.MustCompile(`(?m)^(heap profile:)? *\d+: *\d+ *\[ *(\d+): *\d+ *\] *@`)

// checkHeapTotal does the same for a heap profile, by the allocations as they were sampled.
func checkHeapTotal(data []byte, b *model.Builder) {
	var stated, found uint64
	for _, match := range heapCounts.FindAllSubmatch(data, -1) {
		if count, _ := strconv.ParseUint(string(match[2]), 10, 64); len(match[1]) > 0 {
			stated = count
		} else {
			found += count
		}
	}
	if found < stated {
		b.Partialf("the header counts %d allocations, but the stacks add up to %d", stated, found)
	}
}

var frameComment = regexp.MustCompile(`(?m)^#\t+0x([0-9a-f]+)\t+(\S[^\t\n]*)\+0x[0-9a-f]+\t+([^\t\n]+):(\d+)$`)

// nameFromComments uses the names that Go writes under each stack, which google/pprof passes over.
func nameFromComments(p *profile.Profile, data []byte) {
	locations := make(map[uint64]*profile.Location, len(p.Location))
	for _, location := range p.Location {
		locations[location.Address] = location
	}
	for _, match := range frameComment.FindAllSubmatch(data, -1) {
		address, _ := strconv.ParseUint(string(match[1]), 16, 64)
		line, _ := strconv.ParseInt(string(match[4]), 10, 64)
		if location := locations[address]; location != nil && len(location.Line) == 0 {
			function := &profile.Function{ID: uint64(len(p.Function) + 1), Name: string(match[2]), Filename: string(match[3])}
			p.Function = append(p.Function, function)
			location.Line = []profile.Line{{Function: function, Line: line}}
		}
	}
}
