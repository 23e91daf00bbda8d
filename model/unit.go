package model

import (
	"fmt"
	"math"
	"math/big"
	"strconv"
	"strings"
	"unicode"
)

// The base units. A measure in any other unit keeps that unit's name.
const (
	Nanoseconds = "nanoseconds"
	Bytes       = "bytes"
	Count       = "count"
	Percent     = "percent"
)

// Measure is a named quantity with a unit.
type Measure struct {
	Name string `json:"name"`
	Unit string `json:"unit"`
}

type conversion struct {
	base   string
	factor int64
}

var conversions = func() map[string]conversion {
	table := map[string]conversion{}
	define := func(base string, factor int64, names string) {
		for name := range strings.FieldsSeq(names) {
			table[name] = conversion{base, factor}
		}
	}
	define(Nanoseconds, 1, "ns nanosecond nanoseconds")
	define(Nanoseconds, 1e3, "us µs μs microsecond microseconds")
	define(Nanoseconds, 1e6, "ms millisecond milliseconds")
	define(Nanoseconds, 1e9, "s sec secs second seconds")
	define(Nanoseconds, 60e9, "min mins minute minutes")
	define(Nanoseconds, 3600e9, "h hr hrs hour hours")
	// pprof counts a kilobyte as 1024 bytes, and so do we.
	define(Bytes, 1, "b byte bytes")
	define(Bytes, 1<<10, "kb kib kbyte kbytes kilobyte kilobytes")
	define(Bytes, 1<<20, "mb mib mbyte mbytes megabyte megabytes")
	define(Bytes, 1<<30, "gb gib gbyte gbytes gigabyte gigabytes")
	define(Bytes, 1<<40, "tb tib tbyte tbytes terabyte terabytes")
	define(Count, 1, "count counts")
	define(Percent, 1, "% percent")
	return table
}()

func baseUnit(unit string) conversion {
	if unit == "" {
		return conversion{Count, 1}
	}
	if known, ok := conversions[strings.ToLower(unit)]; ok {
		return known
	}
	return conversion{unit, 1}
}

// ParseQuantity reads a number with an optional suffix, such as 1.5s, 20MiB or 3k,
// as an amount of the given base unit.
func ParseQuantity(text, unit string) (Amount, error) {
	number := strings.TrimRightFunc(text, func(r rune) bool { return unicode.IsLetter(r) || r == '%' })
	suffix := strings.ToLower(text[len(number):])
	amount, _, err := ParseAmount(strings.TrimSpace(number))
	if err != nil {
		return Amount{}, fmt.Errorf("%q is not a number", text)
	}
	factor, ok := suffixFactor(suffix, unit)
	if !ok {
		return Amount{}, fmt.Errorf("%q does not fit a value %s", text, unitHint(unit))
	}
	amount, _, err = fromRat(new(big.Rat).Mul(amount.rat(), big.NewRat(factor, 1)))
	if err != nil {
		return Amount{}, fmt.Errorf("%q is too large", text)
	}
	return amount, nil
}

func suffixFactor(suffix, unit string) (int64, bool) {
	known, isUnit := conversions[suffix]
	power := strings.Index("kmgt", suffix) + 1
	switch {
	case suffix == "":
		return 1, true
	case isUnit:
		return known.factor, known.base == unit
	case unit == Nanoseconds:
		return 60e9, suffix == "m"
	case len(suffix) > 1 || power == 0 || unit == Percent:
		return 0, false
	case unit == Bytes:
		return 1 << (10 * power), true
	}
	return int64(math.Pow10(3 * power)), true
}

func unitHint(unit string) string {
	switch unit {
	case Nanoseconds:
		return "that is a time: use ns, us, ms, s, m or h"
	case Bytes:
		return "that is a size: use B, KiB, MiB or GiB"
	case Percent:
		return "that is a share: use %"
	}
	return "that is a plain number: use no suffix, or k, M or G"
}

// Human writes an amount for people: 5.12 s, 1.50 MiB, 140,113. An empty unit is
// for identifiers and scores, which stay plain.
func (a Amount) Human(unit string) string {
	switch unit {
	case "":
		return a.String()
	case Count:
		return humanCount(a)
	case Nanoseconds, Bytes, Percent:
		return HumanFloat(a.Float(), unit)
	}
	return humanCount(a) + " " + unit
}

// HumanFloat is Human for a derived figure, such as a median or a difference.
func HumanFloat(value float64, unit string) string {
	if value < 0 {
		return "-" + HumanFloat(-value, unit)
	}
	switch unit {
	case Nanoseconds:
		return humanDuration(value)
	case Bytes:
		return scaled(value, 1024, "B", "KiB", "MiB", "GiB", "TiB", "PiB", "EiB")
	case Percent:
		if value > 0 && value < 0.05 {
			return "<0.1 %"
		}
		return strconv.FormatFloat(value, 'f', 1, 64) + " %"
	}
	if value >= 1e15 {
		return strconv.FormatFloat(value, 'g', 3, 64)
	}
	return Amount{int64(math.Round(value * 1000)), 1000}.Human(unit)
}

func humanDuration(nanos float64) string {
	seconds := int64(math.Round(nanos / 1e9))
	switch {
	case nanos == 0:
		return "0 s"
	case seconds >= 3600:
		minutes := (seconds + 30) / 60
		return fmt.Sprintf("%d h %02d m", minutes/60, minutes%60)
	case seconds >= 100:
		return fmt.Sprintf("%d m %02d s", seconds/60, seconds%60)
	}
	return scaled(nanos, 1000, "ns", "µs", "ms", "s")
}

// scaled keeps three significant digits.
func scaled(value, step float64, names ...string) string {
	level := 0
	for ; value >= step-0.5 && level < len(names)-1; level++ {
		value /= step
	}
	decimals := 2
	switch {
	case value >= 99.95, level == 0 && value == math.Trunc(value):
		decimals = 0
	case value >= 9.995:
		decimals = 1
	}
	return strconv.FormatFloat(value, 'f', decimals, 64) + " " + names[level]
}

func humanCount(a Amount) string {
	const decimals = 3
	text := a.String()
	if _, fraction, _ := strings.Cut(text, "."); len(fraction) > decimals && math.Abs(a.Float()) >= 0.001 {
		text = strings.TrimSuffix(strings.TrimRight(a.rat().FloatString(decimals), "0"), ".")
	}
	digits := trimSign(text)
	sign := text[:len(text)-len(digits)]
	for at := digitRun(digits) - 3; at > 0; at -= 3 {
		digits = digits[:at] + "," + digits[at:]
	}
	return sign + digits
}
