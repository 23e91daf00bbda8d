package jfr

import (
	"encoding/binary"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"testing"

	"flamebook/importers/internal/formattest"
	"flamebook/model"
	"flamebook/testdata/kit"
)

// madeUpClasses have their position as their id, after the two types of event without a class.
// A field is a long, or NAME:CLASS, with * for a constant and [] for an array.
var madeUpClasses = []string{
	2: "long", "java.lang.String", "jdk.types.ThreadState name:3", "java.lang.Thread osThreadId",
	"java.lang.Class name:3", "jdk.types.Method type:6 name:3 descriptor:3", "jdk.types.StackFrame method:7 lineNumber", "jdk.types.StackTrace frames:8[]",
	"jdk.ExecutionSample startTime sampledThread:5* stackTrace:9* state:4*",
	"profiler.Malloc startTime eventThread:5* stackTrace:9* address size",
	"profiler.Free startTime eventThread:5* stackTrace:9* address",
	"profiler.LiveObject startTime eventThread:5* stackTrace:9* allocationSize",
	"jdk.CPUTimeSample startTime eventThread:5* stackTrace:9* samplingPeriod",
	"jdk.CPUTimeSamplesLost startTime lostSamples", "jdk.DataLoss startTime amount",
	"jdk.MethodTrace startTime eventThread:5* stackTrace:9*", "jdk.ThreadStart startTime eventThread:5* stackTrace:9*",
}

// The keys of the made-up constants.
const (
	onCPU, runnable, sleeping = 1, 2, 3
	inJava, inC               = 1, 2
)

func numbers(values ...int) (data []byte) {
	for _, value := range values {
		data = binary.AppendUvarint(data, uint64(value))
	}
	return data
}

func inPlace(text string) []byte { return append(numbers(utf8String, len(text)), text...) }

// sized writes the size in two bytes, as writers pad it.
func sized(parts ...[]byte) []byte {
	body := slices.Concat(parts...)
	size := len(body) + 2
	return append([]byte{byte(size) | 0x80, byte(size >> 7)}, body...)
}

func event(class string, fields ...int) []byte {
	id := slices.IndexFunc(madeUpClasses, func(c string) bool { return strings.HasPrefix(c, class+" ") })
	return sized(numbers(id), numbers(fields...))
}

func madeUpMetadata() []byte {
	var texts, tree []byte
	count := 0
	element := func(children int, name string, attributes ...string) {
		for i, text := range append([]string{name}, attributes...) {
			texts, tree = append(texts, inPlace(text)...), append(tree, numbers(count)...)
			count++
			if i == 0 {
				tree = append(tree, numbers(len(attributes)/2)...)
			}
		}
		tree = append(tree, numbers(children)...)
	}
	element(len(madeUpClasses)-2, "metadata")
	for i, class := range madeUpClasses[2:] {
		words := strings.Fields(class)
		element(len(words)-1, "class", "id", strconv.Itoa(i+2), "name", words[0])
		for _, word := range words[1:] {
			name, of, typed := strings.Cut(word, ":")
			if !typed {
				of = "2"
			}
			element(0, "field", "name", name, "class", strings.TrimRight(of, "*[]"),
				"constantPool", strconv.FormatBool(strings.HasSuffix(of, "*")), "dimension", strconv.Itoa(strings.Count(of, "[")))
		}
	}
	return sized(numbers(metadataEvent, 0, 0, 0, count), texts, tree)
}

func madeUp(events ...[]byte) []byte {
	constants := sized(numbers(constantsEvent, 0, 0, 0, 0, 3),
		numbers(4, 3, onCPU), inPlace(cpuState), numbers(runnable), inPlace("STATE_RUNNABLE"), numbers(sleeping), inPlace("STATE_SLEEPING"),
		numbers(5, 1, 1, 41),
		numbers(9, 2, inJava, 1), inPlace("mill/Stone$Top"), inPlace("grind"), inPlace("()V"), numbers(12),
		numbers(inC, 1), inPlace("libc.so.6"), inPlace("strdup"), inPlace(nativeDescriptor), numbers(0))
	body := slices.Concat(madeUpMetadata(), constants, slices.Concat(events...))
	header := []byte("FLR\x00\x00\x02\x00\x00")
	for _, number := range []int{headerSize + len(body), 0, headerSize, 1e9, 1e9, 0, 1e9} {
		header = binary.BigEndian.AppendUint64(header, uint64(number))
	}
	return slices.Concat(header, []byte{0, 0, 0, 1}, body)
}

type byName = map[string]float64

func totals(c *model.Collection) byName {
	all := byName{}
	for _, measure := range c.Measures {
		all[measure.Name] = kit.Total(model.Lens{Collection: c, Measure: c.MeasureNamed(measure.Name)}, c.Entries...)
	}
	return all
}

func TestCPUAndWallSamplesAreToldByTheirState(t *testing.T) {
	for name, test := range map[string]struct {
		states []int
		want   byName
	}{
		"both":             {[]int{runnable, onCPU, sleeping, onCPU, sleeping}, byName{"samples": 2, "wall_samples": 3}},
		"both, never idle": {[]int{runnable, onCPU, onCPU}, byName{"samples": 2, "wall_samples": 1}},
		"CPU":              {[]int{onCPU, onCPU}, byName{"samples": 2}},
		"CPU, version 2":   {[]int{runnable, runnable}, byName{"samples": 2}},
		"wall":             {[]int{runnable, sleeping}, byName{"wall_samples": 2}},
	} {
		var events []byte
		for time, state := range test.states {
			events = append(events, event("jdk.ExecutionSample", time, 1, inJava, state)...)
		}
		kit.Equal(t, name, totals(formattest.Bytes(t, Format, "input", madeUp(events))), test.want)
	}
}

func TestNativeMemory(t *testing.T) {
	malloc := func(time, stack, address, size int) []byte {
		return event("profiler.Malloc", time, 1, stack, address, size)
	}
	free := func(time, address int) []byte { return event("profiler.Free", time, 1, 0, address) }
	first := madeUp(free(20, 0xa0), malloc(10, inC, 0xa0, 1), malloc(30, inJava, 0xa0, 20), malloc(40, inC, 0xb0, 300), malloc(50, inC, 0xc0, 4000))
	second := madeUp(free(60, 0xb0), free(70, 0xd0), event("profiler.LiveObject", 80, 1, inJava, 50000))
	c := formattest.Bytes(t, Format, "input", slices.Concat(first, second))
	kit.Equal(t, "totals", totals(c), byName{"malloc_space": 4321, "unfreed_space": 4020, "live_space": 50000})
	unfreed := kit.Lens(t, c, "unfreed_space")
	kit.Equal(t, "unfreed", kit.Stacks(t, unfreed, c.Entries...), byName{"mill.Stone$Top.grind": 20, "libc.so.6.strdup": 4000})
	kit.Equal(t, "nature", unfreed.Nature(c.Entries[0]), model.Level)
	kit.Equal(t, "kind", c.Entries[0].Kind(), "heap")
	kit.Equal(t, "warnings", c.Warnings, nil)
	for name, file := range map[string]string{"mill.Stone$Top.grind": "mill/Stone.java", "libc.so.6.strdup": ""} {
		kit.Equal(t, name, c.Function(c.FunctionNamed(name, "")).File, file)
	}
	kit.Equal(t, "without frees", totals(formattest.Bytes(t, Format, "input", madeUp(malloc(10, inC, 0xa0, 8)))), byName{"malloc_space": 8})
}

func TestNothingIsDroppedInSilence(t *testing.T) {
	traced := slices.Concat(event("jdk.MethodTrace", 1, 1, inJava), event("jdk.MethodTrace", 2, 1, inJava), event("jdk.MethodTrace", 3, 1, 0))
	c := formattest.Bytes(t, Format, "input", madeUp(traced,
		event("jdk.ExecutionSample", 1, 1, inJava, runnable), event("jdk.CPUTimeSample", 1, 1, inJava, 700),
		event("jdk.CPUTimeSamplesLost", 2, 3), event("jdk.CPUTimeSamplesLost", 3, 4), event("jdk.DataLoss", 4, 2048)))
	for _, warning := range []string{"lost 7 CPU-time samples", "lost 2.00 KiB of events", "jdk.MethodTrace (2)"} {
		formattest.Mentions(t, formattest.Warnings(c), warning)
	}
	e := c.Entries[0]
	kit.Equal(t, "default", c.Measures[e.Default].Name, "cpu")
	kit.Equal(t, "lost_samples", e.Value("lost_samples").String(), "7")
	kit.Equal(t, "partial", e.Partial, false)

	_, err := formattest.Read(Format, formattest.Member("input", madeUp(traced)))
	formattest.Mentions(t, fmt.Sprint(err), "not read: jdk.MethodTrace (2)")
}

func TestAProgramThatHangsAtOnce(t *testing.T) {
	c := formattest.Bytes(t, Format, "input", madeUp(event("jdk.ThreadStart", 1, 1, inJava), event("jdk.ExecutionSample", 100, 1, inJava, runnable)))
	kit.Equal(t, "from the sample to the end of the recorded second", c.Covered(c.Entries[0]), 1e9-100)
	kit.Equal(t, "warnings", c.Warnings, nil)
}
