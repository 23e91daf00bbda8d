package pprof

import (
	"bytes"
	"context"
	"encoding/binary"
	"fmt"
	"runtime"
	"runtime/pprof"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/google/pprof/profile"

	"flamebook/importers/internal/formattest"
	"flamebook/model"
	"flamebook/testdata/kit"
)

// bothForms returns one of the running program's profiles as text and as protobuf.
func bothForms(t *testing.T, name string) (text, twin *model.Collection) {
	var files [2]bytes.Buffer
	for debug := range files {
		kit.Must(t, pprof.Lookup(name).WriteTo(&files[debug], debug))
	}
	packed := kit.WriteFile(t, t.TempDir(), "twin", files[0].Bytes())
	return formattest.Bytes(t, Legacy, "input", files[1].Bytes()), formattest.File(t, Format, packed)
}

// totalUnder adds up the stacks that have a function.
func totalUnder(t *testing.T, c *model.Collection, measure, function string) (total float64) {
	for stack, value := range kit.Stacks(t, kit.Lens(t, c, measure), c.Entries...) {
		if strings.Contains(stack, function) {
			total += value
		}
	}
	return total
}

func TestMutexTextAgreesWithProtobuf(t *testing.T) {
	defer runtime.SetMutexProfileFraction(runtime.SetMutexProfileFraction(3))
	var lock sync.Mutex
	var all sync.WaitGroup
	for range 8 {
		all.Go(func() {
			for range 30 {
				lock.Lock()
				time.Sleep(50 * time.Microsecond)
				lock.Unlock()
			}
		})
	}
	all.Wait()
	for _, fraction := range []int{3, 0} {
		runtime.SetMutexProfileFraction(fraction)
		text, twin := bothForms(t, "mutex")
		for _, measure := range []string{"contentions", "delay"} {
			got, want := totalUnder(t, text, measure, "(*Mutex).Unlock"), totalUnder(t, twin, measure, "(*Mutex).Unlock")
			if want == 0 || got < want*0.999 || got > want*1.001 {
				t.Errorf("%s at the fraction %d: %v, not %v", measure, fraction, got, want)
			}
		}
	}
}

func TestMutexTextOfAnOldGo(t *testing.T) {
	c := formattest.Bytes(t, Legacy, "input", []byte("--- mutex:\ncycles/second=1000\nsampling period=10\n30 7 @ 0x11\n"))
	formattest.Mentions(t, formattest.Warnings(c), "10 times")
}

func TestGoroutineTextHasLabels(t *testing.T) {
	const awkward = `a "b", "c":"d" \ é`
	pprof.Do(t.Context(), pprof.Labels("shop", awkward, "till", "7"), func(context.Context) {
		text, _ := bothForms(t, "goroutine")
		parts := text.Split(text.Entries[0], "shop")
		kit.Equal(t, "parts", len(parts), 2)
		for _, part := range parts {
			if label := part.Value("shop").String(); label != "" {
				kit.Equal(t, "label", label, awkward)
				kit.Equal(t, "goroutines", kit.Total(kit.Lens(t, text, "goroutine"), part), 1)
			}
		}
		kit.Equal(t, "keys", text.LabelKeys(), []string{"shop", "till"})
	})
}

func TestGoTextShowsWhatItsCommentsDo(t *testing.T) {
	for text, want := range map[string]map[string]float64{
		"threadcreate profile: total 5\n5 @\n#\t0x0\n\n": {model.NoStack: 5},
		// Copied from a browser, with spaces for tabs, and with a frame that Go had no name for.
		"goroutine profile: total 2\n2 @ 0x11 0x21 0x31 0x41\n#   0x20\n#   0x30  main.f[go.shape.struct { a int }]+0x1f   C:/my shop/a.go:3\n": {
			"main.f[go.shape.struct { a int }];0x20": 2,
		},
		// Older versions give an inlined call no address of its own.
		"heap profile: 1: 8 [2: 16] @ heap/2\n1: 8 [2: 16] @ 0x11 0x21 0x31\n#\t0x10\tmain.init+0x1\ta.go:1\n#\t0x10\truntime.doInit+0x1\tp.go:2\n#\t0x20\tmain.load+0x1\ta.go:3\n": {
			"main.load;runtime.doInit;main.init": 8,
		},
	} {
		c := formattest.Bytes(t, Legacy, "input", []byte(text))
		kit.Equal(t, text, kit.Stacks(t, model.Lens{Collection: c, Measure: c.Entries[0].Default}, c.Entries...), want)
	}
}

func TestARecordedHeapText(t *testing.T) {
	c := formattest.File(t, Legacy, kit.Shared(t, "recordings/go-debug1-text/pantry.heap.debug1.txt"))
	// The figures are the pprof tool's, for the same profile as protobuf.
	for function, want := range map[string]float64{"main.tray": 41943044, "runtime.main;main.main": 31457283, "main.serve": 10485761} {
		kit.Equal(t, function, totalUnder(t, c, "inuse_space", function), want)
	}
}

func symbolized(symbols string, order binary.ByteOrder, words any) []byte {
	data, _ := binary.Append(fmt.Appendf(nil, "--- symbol\nbinary=shop\n%s---\n--- profile\n", symbols), order, words)
	return data
}

func TestSymbolized(t *testing.T) {
	serial := symbolized("0x1 main\n0x2 bake\n0x3 glaze\n", binary.LittleEndian, []uint64{0, 3, 0, 0, 0, 5, 3, 3, 2, 1, 7, 3, 2, 2, 1, 0, 1, 0})
	calls := symbolized("0x0f main\n0x20 Tray::operator--()--_ZN4shop4bakeEv\n", binary.BigEndian, []uint32{0, 3, 0, 100, 0, 4, 3, 0x20, 0x99, 0x10, 0, 1, 0})
	heap := "--- symbol\n0x0f main\n0x20 fill\n0x2f malloc\n---\n--- heap\nheap profile: 1: 64 [2: 96] @ heapprofile\n1: 64 [2: 96] @ 0x30 0x20 0x10\n"
	for measure, test := range map[string]struct {
		data []byte
		want map[string]float64
	}{
		"samples":     {serial, map[string]float64{"main;bake;glaze": 5, "main;bake;bake": 7}},
		"cpu":         {calls, map[string]float64{"main;0x99;Tray::operator--;shop::bake": 400_000}},
		"inuse_space": {[]byte(heap), map[string]float64{"main;fill": 64}},
	} {
		c := formattest.Bytes(t, Legacy, "input", test.data)
		kit.Equal(t, "default", c.Measures[c.Entries[0].Default].Name, measure)
		kit.Equal(t, measure, kit.Stacks(t, kit.Lens(t, c, measure), c.Entries...), test.want)
		kit.Equal(t, "warnings", c.Warnings, nil)
		formattest.Damaged(t, Legacy, test.data)
	}
	cut := formattest.Bytes(t, Legacy, "input", serial[:len(serial)-30])
	kit.Equal(t, "partial", cut.Entries[0].Partial, true)
}

func TestNamesAreDemangled(t *testing.T) {
	for want, function := range map[string]profile.Function{
		"Oven::heat":  {Name: "_ZN4Oven4heatEi", SystemName: "_ZN4Oven4heatEi"},
		"Oven::cool":  {SystemName: "__ZN4Oven4coolEv"},
		"mill::grind": {Name: "_ZN4mill5grind17h0123456789abcdefE"},
		"own name":    {Name: "own name", SystemName: "_Z1fv"},
		"_Reset":      {SystemName: "_Reset"},
	} {
		function.ID = 1
		locations := []*profile.Location{{ID: 1, Line: []profile.Line{{Function: &function}}}}
		c := formattest.Bytes(t, Format, "input", plain(t, &profile.Profile{
			SampleType: []*profile.ValueType{{Type: "samples"}}, Function: []*profile.Function{&function}, Location: locations,
			Sample: []*profile.Sample{{Location: locations, Value: []int64{1}}},
		}))
		kit.Equal(t, "stacks", kit.Stacks(t, kit.Lens(t, c, "samples"), c.Entries...), map[string]float64{want: 1})
	}
}

func TestJoinedTextsAreRefused(t *testing.T) {
	for _, text := range []string{
		"heap profile: 1: 64 [1: 64] @ heap/2\n1: 64 [1: 64] @ 0x11\n\n# runtime.MemStats\n",
		"goroutine profile: total 1\n1 @ 0x11\n\n",
		"--- mutex:\ncycles/second=1000\n5 1 @ 0x11\n",
		"--- symbol\n0x11 bake\n---\n--- heap\nheap profile: 1: 64 [1: 64] @ heapprofile\n1: 64 [1: 64] @ 0x11\n",
	} {
		kit.Equal(t, "entries of one", len(formattest.Bytes(t, Legacy, "input", []byte(text)).Entries), 1)
		_, err := formattest.Read(Legacy, formattest.Member("input", []byte(text+text)))
		formattest.Mentions(t, fmt.Sprint(err), "several profiles joined")
	}
}
