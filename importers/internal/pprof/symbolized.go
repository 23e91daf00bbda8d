package pprof

import (
	"bytes"
	"cmp"
	"encoding/binary"
	"errors"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/google/pprof/profile"

	"flamebook/importers/internal/shared/lazy"
	"flamebook/model"
)

// The symbolized form is what gperftools' pprof --raw writes, and profilers for PHP, Lua and
// Erlang too: "--- symbol", a name for each address, "---", a marker such as "--- heap", and
// then a profile in one of the older forms.
var (
	symbolHeader = lazy.Regexp(`\A--- *symbol\r?\n`)
	symbolsEnd   = lazy.Regexp(`(?m)^---\r?\n(--- *(profile|cpu|heap|growth|contention)\r?\n)?`)
	// inlineMark stands between a function and what was inlined into it.
	inlineMark = lazy.Regexp(`(operator--)|--`)
)

func isSymbolized(head []byte) bool {
	return bytes.HasPrefix(head, []byte("---")) && symbolHeader().Match(head)
}

func parseSymbolized(data []byte, b *model.Builder) (p *profile.Profile, err error) {
	end := symbolsEnd().FindIndex(data)
	if end == nil {
		return nil, fmt.Errorf("cut short after %d bytes, in its symbols", len(data))
	}
	table, body := data[:end[0]], data[end[1]:]
	if words := wordsOf(body); words != nil {
		p, err = parseCounts(words, b)
	} else {
		p, err = parseLegacy(body, b)
		for i := 0; err == nil && i < len(p.Location); i++ {
			p.Location[i].Address++ // as it was written; google/pprof has moved it back to the call
		}
	}
	if err != nil {
		return nil, err
	}
	nameLocations(p, parseSymbols(table))
	return p, nil
}

func parseSymbols(table []byte) map[uint64]string {
	names := map[uint64]string{}
	for text := range strings.Lines(string(table)) {
		number, name, _ := strings.Cut(strings.TrimSpace(text), " ")
		if address, err := strconv.ParseUint(number, 0, 64); err == nil && name != "" {
			names[address] = strings.TrimSpace(name)
		}
	}
	return names
}

// nameLocations looks for a caller under its return address or the byte before, since writers
// differ. Where addresses are just serial numbers both exist, so the whole file decides.
func nameLocations(p *profile.Profile, names map[uint64]string) {
	shifts := []uint64{0, 1}
	var found [2]int
	for _, location := range p.Location {
		for _, shift := range shifts {
			if names[location.Address-shift] != "" {
				found[shift]++
			}
		}
	}
	if found[1] > found[0] {
		slices.Reverse(shifts)
	}
	for _, location := range p.Location {
		name := cmp.Or(names[location.Address-shifts[0]], names[location.Address-shifts[1]])
		for _, function := range slices.Backward(splitInlined(name)) {
			location.Line = append(location.Line, profile.Line{Function: addFunction(p, function, "")})
		}
	}
}

// splitInlined returns the functions of one symbol, the outermost first.
func splitInlined(symbol string) []string {
	marked := inlineMark().ReplaceAllStringFunc(symbol, func(match string) string {
		if match == "--" {
			return "\n"
		}
		return match
	})
	return strings.FieldsFunc(marked, func(r rune) bool { return r == '\n' })
}

// words reads gperftools' binary form, whose words are those of the machine that wrote it.
type words struct {
	data  []byte
	size  int
	order binary.ByteOrder
}

// wordsOf returns nil unless the data begins with the words 0 and 3.
func wordsOf(data []byte) *words {
	const shortestHeader = 20
	if len(data) < shortestHeader {
		return nil
	}
	for _, size := range []int{4, 8} {
		for _, order := range []binary.ByteOrder{binary.LittleEndian, binary.BigEndian} {
			if w := (words{data, size, order}); w.at(0) == 0 && w.at(1) == 3 {
				return &w
			}
		}
	}
	return nil
}

func (w *words) len() int { return len(w.data) / w.size }

func (w *words) at(i int) uint64 {
	if w.size == 4 {
		return uint64(w.order.Uint32(w.data[i*w.size:]))
	}
	return w.order.Uint64(w.data[i*w.size:])
}

// parseCounts reads records of a count, a depth and addresses. google/pprof would refuse a
// period of 0, and would drop a caller that all samples share for a signal handler's frame.
func parseCounts(w *words, b *model.Builder) (*profile.Profile, error) {
	const periodWord, headerWords = 3, 5
	if w.len() < headerWords {
		return nil, errors.New("cut short before its samples")
	}
	p := &profile.Profile{SampleType: []*profile.ValueType{{Type: "samples", Unit: model.Count}}}
	// A period of 0 or 1 is a writer's way to say that it knows none.
	if micros := w.at(periodWord); micros > 1 && micros <= math.MaxUint32 {
		p.Period, p.PeriodType = int64(micros)*1000, &profile.ValueType{Type: "cpu", Unit: model.Nanoseconds}
		p.SampleType = append(p.SampleType, p.PeriodType)
	}
	locations := map[uint64]*profile.Location{}
	for at := headerWords; at < w.len(); {
		if at+2 > w.len() || w.at(at+1) > uint64(w.len()-at-2) {
			b.Partialf("cut short in the middle of a sample")
			break
		}
		count, first, end := w.at(at), at+2, at+2+int(w.at(at+1))
		if count == 0 && end == first+1 && w.at(first) == 0 {
			break
		}
		if count > uint64(math.MaxInt64/max(p.Period, 1)) {
			return nil, model.ErrOverflow
		}
		sample := &profile.Sample{Value: []int64{int64(count), int64(count) * p.Period}[:len(p.SampleType)]}
		for i := first; i < end; i++ {
			if locations[w.at(i)] == nil {
				locations[w.at(i)] = addLocation(p, w.at(i))
			}
			sample.Location = append(sample.Location, locations[w.at(i)])
		}
		p.Sample, at = append(p.Sample, sample), end
	}
	return p, nil
}
