package pprof

import (
	"bytes"
	"slices"
	"strconv"

	"github.com/google/pprof/profile"

	"flamebook/importers/internal/shared/lazy"
	"flamebook/model"
)

var emptyStack = lazy.Regexp(`(?m)^\d+ @$`)

// fillEmptyStacks gives an address to the records of a count profile that have none, as in
// threadcreate. google/pprof refuses the file for them.
func fillEmptyStacks(data []byte) []byte {
	if !countHeader().Match(data) {
		return data
	}
	return emptyStack().ReplaceAll(data, []byte("$0 0x1"))
}

var mutexPeriod = lazy.Regexp(`\A(--- mutex:\n(?:cycles/second=\d+\n)?sampling period=)(\d+)`)

// cutMutexPeriod hides the period from google/pprof, which multiplies by it. Go has done
// that already, since 1.20.
func cutMutexPeriod(data []byte) (unscaled []byte, period int64) {
	match := mutexPeriod().FindSubmatch(data)
	if match == nil {
		return data, 0
	}
	period, _ = strconv.ParseInt(string(match[2]), 10, 64)
	return slices.Concat(match[1], []byte("1"), data[len(match[0]):]), period
}

func setMutexPeriod(p *profile.Profile, period int64, b *model.Builder) {
	if period <= 1 {
		return
	}
	p.Period = period
	if slices.ContainsFunc(p.Sample, func(s *profile.Sample) bool { return s.Value[0]%period != 0 }) {
		b.Warnf("not all counts are multiples of the sampling period: if Go before 1.20 wrote this, the true values are %d times these", period)
	}
}

var (
	goRecord     = lazy.Regexp(`^\s*-?\d[-\d\s:\[\]]*@`)
	frameComment = lazy.Regexp(`^\s*#\s+(0x[0-9a-f]+)(?:\s+(\S.*?)\+0x[0-9a-f]+\s+(\S.*):(\d+))?$`)
	labelPair    = lazy.Regexp(`("(?:[^"\\]|\\.)*"):("(?:[^"\\]|\\.)*")`)
)

// applyGoComments takes each sample's frames and labels from the comments under it, which
// google/pprof passes over. Go leaves the runtime's own frames out of them, and so do we:
// as bare addresses they would be the root and the leaf of every stack.
func applyGoComments(p *profile.Profile, data []byte) {
	frames := commentFrames{p, map[string]*profile.Location{}}
	var sample *profile.Sample
	records, hasComments := 0, false
	for text := range bytes.SplitSeq(data, []byte("\n")) {
		labels, isLabels := bytes.CutPrefix(text, []byte("# labels: "))
		switch {
		case goRecord().Match(text) && records < len(p.Sample):
			sample, hasComments = p.Sample[records], false
			records++
		case sample == nil:
		case isLabels:
			sample.Label = parseLabels(labels)
		default:
			location, isFrame := frames.location(text)
			if isFrame && !hasComments {
				sample.Location, hasComments = nil, true
				p.DropFrames = "" // google/pprof's pattern for heaps would cut at any frame of the runtime
			}
			if location != nil {
				sample.Location = append(sample.Location, location)
			}
		}
	}
}

func parseLabels(text []byte) map[string][]string {
	labels := map[string][]string{}
	for _, pair := range labelPair().FindAllSubmatch(text, -1) {
		key, keyErr := strconv.Unquote(string(pair[1]))
		value, valueErr := strconv.Unquote(string(pair[2]))
		if keyErr == nil && valueErr == nil {
			labels[key] = append(labels[key], value)
		}
	}
	return labels
}

// commentFrames makes one location for each distinct comment.
type commentFrames struct {
	profile *profile.Profile
	known   map[string]*profile.Location
}

// location returns nil for the address 0, which stands for no stack.
func (f commentFrames) location(comment []byte) (location *profile.Location, isFrame bool) {
	if location := f.known[string(comment)]; location != nil {
		return location, true
	}
	match := frameComment().FindSubmatch(comment)
	if match == nil {
		return nil, false
	}
	address, _ := strconv.ParseUint(string(match[1]), 0, 64)
	if address == 0 {
		return nil, true
	}
	location = addLocation(f.profile, address)
	if name := string(match[2]); name != "" {
		line, _ := strconv.ParseInt(string(match[4]), 10, 64)
		location.Line = []profile.Line{{Function: addFunction(f.profile, name, string(match[3])), Line: line}}
	}
	f.known[string(comment)] = location
	return location, true
}

func addLocation(p *profile.Profile, address uint64) *profile.Location {
	location := &profile.Location{ID: uint64(len(p.Location) + 1), Address: address}
	if at := slices.IndexFunc(p.Mapping, func(m *profile.Mapping) bool { return m.Start <= address && address < m.Limit }); at >= 0 {
		location.Mapping = p.Mapping[at]
	}
	p.Location = append(p.Location, location)
	return location
}

func addFunction(p *profile.Profile, name, file string) *profile.Function {
	function := &profile.Function{ID: uint64(len(p.Function) + 1), Name: name, Filename: file}
	p.Function = append(p.Function, function)
	return function
}
