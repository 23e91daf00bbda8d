package jsonread_test

import (
	"errors"
	"fmt"
	"math"
	"math/big"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"
	"testing/iotest"

	"pgregory.net/rapid"

	"flamebook/importers/internal/shared/jsonread"
	"flamebook/importers/internal/shared/limit"
	"flamebook/model"
	"flamebook/testdata/kit"
)

func reader(text string) *jsonread.Reader { return jsonread.New(strings.NewReader(text)) }

func TestNumbersAgreeWithTheSlowWay(t *testing.T) {
	kit.Check(t, func(t *rapid.T) {
		text := rapid.StringMatching(`-?(0|[1-9][0-9]{0,20})(\.[0-9]{1,20})?(e-?[0-9])?`).Draw(t, "text")
		float, _ := strconv.ParseFloat(text, 64)
		kit.Equal(t, "float", reader(text).Float(), float)

		want, wantRounded, err := model.ParseAmount(text)
		r := reader(text)
		got, rounded := r.Amount()
		kit.Equal(t, "refused", r.Err() != nil, err != nil)
		kit.Equal(t, "amount", got.String(), want.String())
		kit.Equal(t, "rounded", rounded, wantRounded)

		r = reader(text)
		if scaled := float64(r.Scaled(3)); r.Err() == nil && math.Abs(scaled-float*1000) > 0.5+math.Abs(scaled)*1e-15 {
			t.Fatalf("scaled to %f", scaled)
		}
	})
}

func TestScaled(t *testing.T) {
	for text, want := range map[string]int64{
		`12`: 12000, `"12.5"`: 12500, `-0.0015`: -2, `0.0004`: 0, `2e3`: 2e6, `null`: 0,
		`1700000000000001`: 1700000000000001000,
	} {
		r := reader(text)
		kit.Equal(t, text, r.Scaled(3), want)
		kit.Must(t, r.Err())
	}
	for _, text := range []string{`"soon"`, `"NaN"`, `1e18`, `17000000000000010`, `{}`} {
		r := reader(text)
		r.Scaled(3)
		if r.Err() == nil {
			t.Errorf("%s was read", text)
		}
	}
}

func TestANumberThatWasCutIsLeftOut(t *testing.T) {
	r := reader("[10,200,30")
	kit.Equal(t, "items", jsonread.Append(r, nil, r.Int), []int64{10, 200})
	kit.Equal(t, "cut short", errors.Is(r.Err(), jsonread.ErrCutShort), true)

	r = jsonread.New(iotest.OneByteReader(strings.NewReader("[10,200,3000]")))
	kit.Equal(t, "items", jsonread.Append(r, nil, r.Int), []int64{10, 200, 3000})
	kit.Must(t, r.Err())
}

func TestUnreadValuesAreSkipped(t *testing.T) {
	r := reader(`{"a":[1,{"b":2}],"":0,"\u0063":"x\ty","d":null,"e":7}`)
	var seen []string
	for key := range r.Object() {
		seen = append(seen, key)
		if key == "c" || key == "e" {
			seen = append(seen, string(r.ID()))
		}
	}
	r.End()
	kit.Must(t, r.Err())
	kit.Equal(t, "seen", seen, []string{"a", "", "c", "x\ty", "d", "e", "7"})
}

func TestOnlyASingleValueIsLimited(t *testing.T) {
	limits := limit.Limits{Buffer: 10_000}
	r := jsonread.NewLimited(strings.NewReader("["+strings.Repeat(`"word",`, 50_000)+"1]"), limits)
	r.Skip()
	kit.Must(t, r.Err())

	r = jsonread.NewLimited(strings.NewReader(`["`+strings.Repeat("word", 50_000)+`"]`), limits)
	r.Skip()
	if refusal := new(limit.Error); !errors.As(r.Err(), &refusal) {
		t.Fatalf("got %v", r.Err())
	}
}

// drawLong repeats some items into an array that is longer than any buffer, and may then damage it.
func drawLong(t *rapid.T, item string) string {
	items := strings.Join(rapid.SliceOfN(rapid.StringMatching(item), 1, 6).Draw(t, "items"), ",")
	text := "[" + strings.Repeat(items+",", 40_000/len(items)) + items + "]"
	at := rapid.IntRange(1, len(text)).Draw(t, "at")
	switch fault := rapid.SampledFrom([]string{"", "cut", " ", ",", "0", "-", ".", "]", "e"}).Draw(t, "fault"); fault {
	case "cut":
		return text[:len(text)-at]
	default:
		return text[:len(text)-at] + fault + text[len(text)-at:]
	}
}

// sameEitherWay compares a reader that can go past the decoder with one that cannot.
func sameEitherWay[T any](t *rapid.T, text string, read func(*jsonread.Reader) T) {
	plain, fast := reader(text), jsonread.NewLimited(iotest.HalfReader(strings.NewReader(text)), limit.Default())
	got, want := fmt.Sprint(read(fast)), fmt.Sprint(read(plain))
	if got != want {
		t.Fatalf("the items differ")
	}
	// The place in an error counts only the items that the decoder saw.
	reason := func(r *jsonread.Reader) string {
		return regexp.MustCompile(`^at "/\d+`).ReplaceAllString(fmt.Sprint(r.Err()), "")
	}
	kit.Equal(t, "error", reason(fast), reason(plain))
}

func TestNumbersInBulk(t *testing.T) {
	kit.Check(t, func(t *rapid.T) {
		sameEitherWay(t, drawLong(t, `\n?-?(0|[1-9][0-9]{0,10})|null`), func(r *jsonread.Reader) []int64 {
			return jsonread.AppendNumbers(r, nil, 1000, func() int64 { return r.Scaled(3) })
		})
	})
}

func TestRowsInBulk(t *testing.T) {
	const cell = `(null|true|false|-1|(0|[1-9][0-9]{0,9})(\.[0-9]{1,12})?)`
	kit.Check(t, func(t *rapid.T) {
		sameEitherWay(t, drawLong(t, `\[(`+cell+`(,`+cell+`){0,4})?\]`), func(r *jsonread.Reader) (rows [][]float64) {
			for row := range r.Rows(4) {
				rows = append(rows, slices.Clone(row))
			}
			return rows
		})
	})
}

// The reference is exact arithmetic, which rounds halves away from 0.
func TestScaledIsExact(t *testing.T) {
	kit.Check(t, func(t *rapid.T) {
		text := rapid.StringMatching(`-?(0|[1-9][0-9]{0,17})(\.[0-9]{1,12})?(e[-+]?[0-9]{1,2})?`).Draw(t, "text")
		exact, _ := new(big.Rat).SetString(text)
		want, err := strconv.ParseInt(exact.Mul(exact, big.NewRat(1000, 1)).FloatString(0), 10, 64)
		got, ok := jsonread.ParseScaled([]byte(text), 3)
		kit.Equal(t, "fits", ok, err == nil)
		if ok {
			kit.Equal(t, text, got, want)
		}
	})
}

func TestNotices(t *testing.T) {
	const document = `{"a": 1}`
	for text, want := range map[string]string{
		"> shop@1.0 profile\r\n[info] started\n\n" + document: "<nil>",
		document + "\npod \"shop\" deleted\n":                 jsonread.ErrNoticeFollows.Error(),
		document + "\n" + document:                            "more text follows the JSON document",
		document + `, "b": 2`:                                 "more text follows the JSON document",
	} {
		r := jsonread.NewLimited(jsonread.BelowNotice(strings.NewReader(text)), limit.Default())
		kit.Equal(t, "document", string(r.Raw()), document)
		r.End()
		kit.Equal(t, text, fmt.Sprint(r.Err()), want)
	}
	for _, text := range []string{"[\n" + document, "[1,\n" + document, "{\"list\":\n" + document, "main;bake 3\n{closure} 2"} {
		kit.Equal(t, text, jsonread.NoticeAbove([]byte(text)), 0)
	}
}
