package traceevent

import (
	"errors"
	"fmt"
	"strings"
	"testing"
	"testing/iotest"

	"pgregory.net/rapid"

	"flamebook/importers/internal/formattest"
	"flamebook/importers/internal/shared/limit"
	"flamebook/testdata/kit"
)

// layouts are how PyTorch, uftrace and a writer that sorts its keys print a name, a time, a duration and args.
var layouts = []string{
	"\n  {\n    \"ph\": \"X\", \"cat\": \"cpu_op\", \"name\": \"%[1]s\", \"pid\": 7, \"tid\": 7,\n    \"ts\": %[2]d, \"dur\": %[3]d,\n    \"args\": {\n      %[4]s\n    }\n  }",
	`{"name":"%[1]s","ts":%[2]d,"own key":1,"dur":%[3]d,"ph":"X","pid":7,"tid":7,"args":{%[4]s}}`,
	`{"args":{%[4]s},"dur":%[3]d,"name":"%[1]s","ph":"X","pid":7,"tid":7,"ts":%[2]d}`,
}

var (
	flawedNames = []string{
		`plain`, `mix("rye", "salt")`, `say "hi`, `{"device": "cpu", "dtype": "f32"}(12): run`, `mill\grind.py(3): sift`, `C:\mill\`,
		"two\nlines", "bell\a", `open {`, `close }`, `"quoted"`, `[{"a": 1}, {"b": 2}]`, `f(x="}")`,
	}
	flawedArgs = []string{
		``, `"n": 1`, `"loss": nan, "top": -inf`, `"share": 0,25, "id": 3`, `"dims": [[1, 2], , "rank": `, `,`, `"text": "a "b" {c"`,
		`"rows": [{"name": "a", "v": NaN}, {"name": "b", "ts": 0}]`, `"a": 1 "b": 2`, `"arg": "\x1b[0m}"`, `"at": 0x7f00`,
	}
	wrappers = []string{
		`[%s]`, "[%s,\n]\n", `[%s,{}]`, `{"traceEvents":[%s]}`, `{"traceEvents":{"traceEvents":[%s],"a":1},"b":2}`,
		`{"host": "C:\pc", "load": nan, "traceEvents": [%s], "traceName": "D:\out"}`,
		`{"traceEvents":[%s], "metadata": {"command_line":"python -c print("hello")"}}`,
	}
)

func TestAFlawCostsNoTime(t *testing.T) {
	kit.Check(t, func(t *rapid.T) {
		layout := rapid.SampledFrom(layouts).Draw(t, "layout")
		var events []string
		want := stacks{}
		for i := range rapid.IntRange(1, 6).Draw(t, "events") {
			name, args := rapid.SampledFrom(flawedNames).Draw(t, "name"), ""
			if strings.Count(name, "{") == strings.Count(name, "}") {
				args = rapid.SampledFrom(flawedArgs).Draw(t, "args")
			}
			events = append(events, fmt.Sprintf(layout, name, 100*i, i+1, args))
			want[name] += float64(i+1) * 1e3
		}
		text := fmt.Sprintf(rapid.SampledFrom(wrappers).Draw(t, "wrapper"), strings.Join(events, ","))
		t.Log(text)
		c := formattest.Bytes(t, Format, "input", []byte(text))
		kit.Equal(t, "stacks", stacksOf(t, c, "span"), want)
		kit.Equal(t, "rows", len(c.Entries), 1)
		kit.Equal(t, "partial", c.Entries[0].Partial, false)
	})
}

func TestFlawsAroundAnEvent(t *testing.T) {
	const first, last = `{"ph":"X","name":"a","ts":0,"dur":1}`, `{"ph":"X","name":"z","ts":90,"dur":2}`
	for middle, want := range map[string]struct {
		nanos   float64 // of the event m
		partial bool
		warning string
	}{
		`{"ph":"X","name":"m","ts":5,"dur":3}`:                {3000, false, ""},
		`,,{"ph":"X","name":"m","ts":5,25,"dur":3,5},`:        {3500, false, "decimal comma: 1"},
		`,{"ph":"X","name":"m", ts":5,"dur":3,},`:             {3000, false, "not valid JSON"},
		`,{"ph":"X","name":"m","ts":5 "dur":3,"tdur":{}},`:    {3000, false, "not valid JSON"},
		",\n[info] oven is hot\n":                             {0, false, "text between the events"},
		`,1234,`:                                              {0, false, "text between the events"},
		`,{"ph":"X","name":"m","ts":5,"dur":nan},`:            {0, false, "no number were left out: 1"},
		`,{"ph":"X","name":"m","ts":"soon","dur":3},`:         {0, true, "could not be read were left out: 1"},
		`,{"ph":"X","name":"m","ts":1,234,567,"dur":3},`:      {0, true, "could not be read were left out: 1"},
		`,{"ph":"X","name":"m","t`:                            {0, true, "could not be read were left out: 1"},
		`,"ph":"X","name":"m","ts":5,"dur":3},`:               {0, true, "could not be read were left out: 1"},
		`,{"ph":"P","name":"ProfileChunk","args":{"a":nan}},`: {0, true, "part of a CPU profile"},
	} {
		t.Run(middle, func(t *testing.T) {
			c := formattest.Bytes(t, Format, "input", []byte("["+first+middle+last+"]"))
			got := stacksOf(t, c, "span")
			kit.Equal(t, "times", []float64{got["a"], got["m"], got["z"]}, []float64{1000, want.nanos, 2000})
			kit.Equal(t, "partial", c.Entries[0].Partial, want.partial)
			formattest.Mentions(t, formattest.Warnings(c), want.warning)
		})
	}
}

func TestEventsAfterAStrayBracketAreCounted(t *testing.T) {
	c := formattest.Bytes(t, Format, "input", []byte(`{"traceEvents":[{"ph":"X","ts":0,"dur":1}],{"ph":"X","ts":5,"dur":1}]}`))
	kit.Equal(t, "partial", c.Entries[0].Partial, true)
}

func TestBackslashesMeanTheSameInAllNames(t *testing.T) {
	for other, want := range map[string]stacks{
		`torch\cuda.py`:  {`torch\nn\functional.py`: 1e3, `torch\cuda.py`: 2e3},
		`torch\\cuda.py`: {"torch\nn\functional.py": 1e3, `torch\cuda.py`: 2e3},
	} {
		text := "[" + fmt.Sprintf(layouts[1], `torch\nn\functional.py`, 0, 1, "") + "," + fmt.Sprintf(layouts[1], other, 5, 2, "") + "]"
		kit.Equal(t, other, stacksOf(t, formattest.Bytes(t, Format, "input", []byte(text)), "span"), want)
	}
}

func TestFlawedNameOfAThread(t *testing.T) {
	c := formattest.Bytes(t, Format, "input", []byte(`[{"ph":"M","name":"thread_name","args":{"name":"pool "io""}},{"ph":"X","ts":0,"dur":1}]`))
	kit.Equal(t, "thread", c.Entries[0].Value("thread").String(), `pool "io"`)
}

// longTrace has events of 1 µs, with flaws and sizes that fall on all sides of a window's edge.
func longTrace(events int, args func(i int) string) []byte {
	text := []byte(`{"traceEvents":[`)
	for i := range events {
		text = fmt.Appendf(text, layouts[0]+",", "step", 2*i, 1, args(i))
	}
	return append(text, "]}"...)
}

func TestFlawsAcrossWindows(t *testing.T) {
	const events = 20_000
	text := longTrace(events, func(i int) string {
		if i%9000 == 1 {
			return `"big": nan, "text": "` + strings.Repeat("x", 3*window) + `"`
		}
		return flawedArgs[i%len(flawedArgs)]
	})
	m := formattest.Member("input", text)
	m.Reader = iotest.HalfReader(m.Reader)
	c, err := formattest.Read(Format, m)
	kit.Must(t, err)
	kit.Equal(t, "stacks", stacksOf(t, c, "span"), stacks{"step": events * 1e3})
	kit.Equal(t, "partial", c.Entries[0].Partial, false)

	for _, form := range [][]byte{text, text[len(`{"traceEvents":`) : len(text)-1]} {
		m = formattest.Member("input", form)
		m.Limits.Buffer = window
		_, err = formattest.Read(Format, m)
		kit.Equal(t, "past the limit", errors.As(err, new(*limit.Error)), true)
	}
}

func TestAnOpenListMayEndInAFlawedEvent(t *testing.T) {
	c := formattest.Bytes(t, Format, "input", []byte("["+fmt.Sprintf(layouts[0], `say "hi"`, 0, 4, "")+",\n"))
	kit.Equal(t, "stacks", stacksOf(t, c, "span"), stacks{`say "hi"`: 4e3})
	kit.Equal(t, "partial", c.Entries[0].Partial, false)
}

func TestAFlawedTraceThatIsCutIsPartial(t *testing.T) {
	text := longTrace(len(flawedArgs), func(i int) string { return flawedArgs[i] })
	formattest.Damaged(t, Format, text)
	formattest.CutShort(t, Format, text, "span")
}

func BenchmarkRead(b *testing.B) {
	for name, args := range map[string]string{"valid": `"External id": 12, "share": 0.25`, "flawed": `"External id": 12, "share": 0,25`} {
		text := longTrace(100_000, func(int) string { return args })
		b.Run(name, func(b *testing.B) {
			b.SetBytes(int64(len(text)))
			for b.Loop() {
				formattest.Bytes(b, Format, "input", text)
			}
		})
	}
}
