package instruments

import (
	"cmp"
	"fmt"
	"math"
	"strconv"
	"strings"

	"flamebook/importers/internal/shared/lazy"
	"flamebook/importers/internal/shared/standard"
	"flamebook/model"
)

var units = map[string]struct {
	measure model.Measure
	factor  float64
}{
	"":   {standard.Samples, 1},
	"ns": {standard.CPU, 1}, "µs": {standard.CPU, 1e3}, "μs": {standard.CPU, 1e3}, "us": {standard.CPU, 1e3}, "ms": {standard.CPU, 1e6},
	"s": {standard.CPU, 1e9}, "min": {standard.CPU, 60e9}, "h": {standard.CPU, 3600e9},
	"cycles": {standard.Cycles, 1}, "kc": {standard.Cycles, 1e3}, "mc": {standard.Cycles, 1e6}, "gc": {standard.Cycles, 1e9}, "tc": {standard.Cycles, 1e12},
	"byte": {standard.Bytes, 1}, "bytes": {standard.Bytes, 1},
	"kb": {standard.Bytes, 1 << 10}, "mb": {standard.Bytes, 1 << 20}, "gb": {standard.Bytes, 1 << 30}, "tb": {standard.Bytes, 1 << 40},
	"kib": {standard.Bytes, 1 << 10}, "mib": {standard.Bytes, 1 << 20}, "gib": {standard.Bytes, 1 << 30}, "tib": {standard.Bytes, 1 << 40},
}

// A share may follow a quantity. It is padded with figure spaces, and in some versions wrong.
var quantity = lazy.Regexp(`^\pZ*(?:-|(\d(?:[\d.,'’]|\pZ\d{3}\b)*)\pZ*(\pL*))(?:\pZ+[\d.,]+\pZ?%)?\pZ*$`)

// parseQuantity reads a cell such as "2.45 s  49.7%". Unit holds for a cell without one.
func parseQuantity(cell, unit string) (int64, model.Measure, error) {
	match := quantity().FindStringSubmatch(cell)
	if match == nil {
		return 0, model.Measure{}, fmt.Errorf("%.40q is not a number with a unit", cell)
	}
	u, known := units[strings.ToLower(cmp.Or(match[2], unit))]
	if !known {
		return 0, model.Measure{}, fmt.Errorf("%.40q has an unknown unit", cell)
	}
	value, err := strconv.ParseFloat(plainNumber(match[1]), 64)
	value *= u.factor
	if err != nil || value >= math.MaxInt64 {
		return 0, model.Measure{}, fmt.Errorf("%.40q is too large", cell)
	}
	return int64(math.Round(value)), u.measure, nil
}

// plainNumber undoes a locale. Instruments prints at most two decimals, so a mark before
// three digits groups thousands.
func plainNumber(number string) string {
	digits := func(text string) string {
		return strings.Map(func(r rune) rune {
			if r < '0' || r > '9' {
				return -1
			}
			return r
		}, text)
	}
	at := strings.LastIndexAny(number, ".,")
	if at < 0 || len(number)-at-1 == 3 && number[0] != '0' {
		return "0" + digits(number)
	}
	return digits(number[:at]) + "." + digits(number[at:])
}
