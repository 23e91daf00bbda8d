package instruments

import (
	"cmp"
	"fmt"
	"math"
	"regexp"
	"strconv"
	"strings"

	"flamebook/model"
)

var units = map[string]struct {
	measure model.Measure
	factor  float64
}{
	"":   {samplesMeasure, 1},
	"ns": {cpuMeasure, 1}, "µs": {cpuMeasure, 1e3}, "μs": {cpuMeasure, 1e3}, "us": {cpuMeasure, 1e3}, "ms": {cpuMeasure, 1e6},
	"s": {cpuMeasure, 1e9}, "min": {cpuMeasure, 60e9}, "h": {cpuMeasure, 3600e9},
	"cycles": {cyclesMeasure, 1}, "kc": {cyclesMeasure, 1e3}, "mc": {cyclesMeasure, 1e6}, "gc": {cyclesMeasure, 1e9}, "tc": {cyclesMeasure, 1e12},
	"byte": {bytesMeasure, 1}, "bytes": {bytesMeasure, 1},
	"kb": {bytesMeasure, 1 << 10}, "mb": {bytesMeasure, 1 << 20}, "gb": {bytesMeasure, 1 << 30}, "tb": {bytesMeasure, 1 << 40},
	"kib": {bytesMeasure, 1 << 10}, "mib": {bytesMeasure, 1 << 20}, "gib": {bytesMeasure, 1 << 30}, "tib": {bytesMeasure, 1 << 40},
}

// A share may follow a quantity. It is padded with figure spaces, and in some versions wrong.
var quantity = regexp.MustCompile(`^\pZ*(?:-|(\d(?:[\d.,'’]|\pZ\d{3}\b)*)\pZ*(\pL*))(?:\pZ+[\d.,]+\pZ?%)?\pZ*$`)

// parseQuantity reads a cell such as "2.45 s  49.7%". Unit holds for a cell without one.
func parseQuantity(cell, unit string) (int64, model.Measure, error) {
	match := quantity.FindStringSubmatch(cell)
	if match == nil {
		return 0, model.Measure{}, fmt.Errorf("%.40q is not a number with a unit", cell)
	}
	u, known := units[strings.ToLower(cmp.Or(match[2], unit))]
	if !known {
		return 0, model.Measure{}, fmt.Errorf("%.40q has an unknown unit", cell)
	}
	value, err := strconv.ParseFloat(plainNumber(match[1]), 64)
	if value *= u.factor; err != nil || value >= math.MaxInt64 {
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
