package large

import (
	"bytes"
	"fmt"
	"slices"
	"strings"

	"github.com/google/pprof/profile"
	"github.com/klauspost/compress/zstd"
)

// The files here are tiny, keep within every limit on input, and take gigabytes if they are read without care.

// repeated packs a start, a piece a million times for each of millions, and an end.
func repeated(start, piece string, millions int, end string) []byte {
	encoder, _ := zstd.NewWriter(nil) // without options it cannot fail
	pack := func(text string) []byte { return encoder.EncodeAll([]byte(text), nil) }
	return slices.Concat(pack(start), bytes.Repeat(pack(strings.Repeat(piece, 1e6)), millions), pack(end))
}

// EqualSamples is a pprof of millions of samples, each of which is 1 in the function "spin".
func EqualSamples(millions int) []byte {
	function := &profile.Function{ID: 1, Name: "spin"}
	p := &profile.Profile{
		SampleType: []*profile.ValueType{{Type: "samples", Unit: "count"}}, Function: []*profile.Function{function},
		Location: []*profile.Location{{ID: 1, Line: []profile.Line{{Function: function}}}},
	}
	var tables strings.Builder
	_ = p.WriteUncompressed(&tables) // a builder takes all
	const sample = "\x12\x04\x08\x01\x10\x01"
	return repeated(tables.String(), sample, millions, "")
}

// EmptyStrings is a pprof with millions of strings.
func EmptyStrings(millions int) []byte {
	return slices.Concat(EqualSamples(1), repeated("", "\x32\x00", millions, ""))
}

// EqualLines is folded stacks with millions of the same line.
func EqualLines(millions int) []byte { return repeated("", "main;spin 1\n", millions, "") }

// DeepStacks is folded stacks of 50,000 frames each, which share no node of the call tree.
func DeepStacks(stacks int) []byte {
	encoder, _ := zstd.NewWriter(nil) // without options it cannot fail
	calls := encoder.EncodeAll([]byte(strings.Repeat(";a;b", 25_000)+" 1\n"), nil)
	var packed []byte
	for i := range stacks {
		packed = append(encoder.EncodeAll(fmt.Append(nil, "root", i), packed), calls...)
	}
	return packed
}

// EndlessCPUProfile is a cpuprofile of millions of samples in one function.
func EndlessCPUProfile(millions int) []byte {
	const nodes = `{"nodes": [{"id": 1, "callFrame": {"functionName": "(root)"}, "children": [2]}, {"id": 2, "callFrame": {"functionName": "spin"}}],`
	return slices.Concat(
		repeated(nodes+`"startTime": 0, "endTime": 1000000000000, "samples": [`, "2,", millions, `2],`),
		repeated(`"timeDeltas": [`, "1,9,", millions/2, `1]}`),
	)
}
