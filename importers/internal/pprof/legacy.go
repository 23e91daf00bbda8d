package pprof

import (
	"bytes"
	"errors"
	"fmt"
	"strconv"

	"github.com/google/pprof/profile"

	"flamebook/importers/internal/shared/lazy"
	"flamebook/importers/internal/shared/member"
	"flamebook/model"
)

// Legacy is the older forms: Go's debug=1 text, and the files of gperftools.
var Legacy = member.Format{Name: "pprof", Sniff: sniffLegacy, Read: readLegacy}

var legacyHeader = lazy.Regexp(`^\s*(heap profile: *\d|\S+ profile: total \d|--- (heapz|contentionz?|mutex|threadz|Thread)\b)`)

func sniffLegacy(m *member.Member) bool {
	if isSymbolized(m.Head) {
		return true
	}
	for _, line := range m.HeadLines(20) {
		if line[0] != '#' {
			return legacyHeader().Match(line)
		}
	}
	return isLegacyCPU(m.Head)
}

// isLegacyCPU looks for the words 0 and 3 that begin gperftools' binary form.
func isLegacyCPU(head []byte) bool { return wordsOf(head) != nil }

func readLegacy(m *member.Member, b *model.Builder) error {
	data, err := legacyBytes(m)
	if err != nil {
		return err
	}
	if err := checkParsable(data); err != nil {
		return err
	}
	if isJoined(data) {
		return errJoined
	}
	parse := parseLegacy
	if isSymbolized(data) {
		parse = parseSymbolized
	}
	parsed, err := parse(data, b)
	if err != nil {
		return err
	}
	return decodeParsed(m, parsed, b)
}

var errJoined = errors.New("it is several profiles joined into one file")

// profileStart is the line that a text profile has only once.
var profileStart = lazy.Regexp(`^(heap profile: *\d|\S+ profile: total \d|--- (heapz|contentionz?|mutex|threadz)\b)`)

// isJoined tells what curl >> makes. google/pprof stops at the second header, or takes it for a sample.
func isJoined(data []byte) bool {
	if isSymbolized(data) {
		return bytes.Count(data, symbolHeader().Find(data)) > 1
	}
	starts := 0
	for line := range bytes.Lines(data) {
		if profileStart().Match(line) {
			starts++
		}
	}
	return starts > 1
}

func parseLegacy(data []byte, b *model.Builder) (*profile.Profile, error) {
	data, period := cutMutexPeriod(fillEmptyStacks(data))
	parsed, err := profile.ParseData(data)
	if err != nil {
		return nil, fmt.Errorf("damaged legacy profile: %.200s", err.Error())
	}
	setMutexPeriod(parsed, period, b)
	applyGoComments(parsed, data)
	checkTotal(parsed, data, b)
	checkHeapTotal(data, b)
	return parsed, nil
}

func legacyBytes(m *member.Member) ([]byte, error) {
	if isLegacyCPU(m.Head) || isSymbolized(m.Head) {
		return m.Bytes()
	}
	// google/pprof passes over a line with anything after its last field.
	var data []byte
	lines := m.Lines()
	for lines.Next() {
		data = append(append(data, bytes.TrimRight(lines.Bytes(), " \t")...), '\n')
		if int64(len(data)) > m.Limits.Decodable() {
			return nil, m.Limits.TooLargeWhole()
		}
	}
	return bytes.TrimLeft(data, " \t\n"), lines.Err()
}

var countHeader = lazy.Regexp(`^\S+ profile: total (\d+)`)

// checkTotal notices a goroutine dump that was cut short, which otherwise reads as whole.
func checkTotal(p *profile.Profile, data []byte, b *model.Builder) {
	header := countHeader().FindSubmatch(data)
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

var heapCounts = lazy.Regexp(`(?m)^(heap profile:)? *\d+: *\d+ *\[ *(\d+): *\d+ *\] *@`)

// checkHeapTotal does the same for a heap profile, by the allocations as they were sampled.
func checkHeapTotal(data []byte, b *model.Builder) {
	var stated, found uint64
	for _, match := range heapCounts().FindAllSubmatch(data, -1) {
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
