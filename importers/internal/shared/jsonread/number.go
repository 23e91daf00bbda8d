package jsonread

import (
	"io"
	"math"
	"strconv"
	"strings"

	"flamebook/model"
)

// number returns the text of the next number, and nil for null.
func (r *Reader) number() []byte {
	raw := r.Raw()
	switch {
	case len(raw) == 0, raw[0] == 'n':
		return nil
	case raw[0] != '-' && !isDigit(raw[0]):
		r.Failf("expected a number")
		return nil
	case len(r.decoder.UnreadBuffer()) == 0 && r.decoder.StackDepth() > 0:
		// The number runs to the end of the input, so it may have lost digits.
		r.check(io.ErrUnexpectedEOF)
		return nil
	}
	return raw
}

func isDigit(c byte) bool { return c-'0' <= 9 }

// safeDigits always fit in 64 bits.
const safeDigits = 18

var powersOfTen = func() (powers [safeDigits + 1]int64) {
	for i := range powers {
		powers[i] = int64(math.Pow10(i))
	}
	return powers
}()

// plainDecimal reads the usual short number without an exponent, as units/10^places.
func plainDecimal(raw []byte) (units int64, places int, ok bool) {
	negative := len(raw) > 0 && raw[0] == '-'
	if negative {
		raw = raw[1:]
	}
	digits := len(raw)
	for i, c := range raw {
		switch {
		case isDigit(c):
			units = units*10 + int64(c-'0')
		case c == '.' && digits == len(raw):
			places, digits = len(raw)-i-1, digits-1
		default:
			return 0, 0, false
		}
	}
	if negative {
		units = -units
	}
	return units, places, digits <= safeDigits
}

// Int returns the next number, which must be whole, though it may be spelled 1.0 or 1e3.
func (r *Reader) Int() int64 {
	raw := r.number()
	if n, places, ok := plainDecimal(raw); ok && places == 0 {
		return n
	}
	amount, rounded, err := model.ParseAmount(string(raw))
	n, whole := amount.Int()
	if err != nil || rounded || !whole {
		r.Failf("%.40s is not a whole number of 64 bits", raw)
	}
	return n
}

// Float returns the next number.
func (r *Reader) Float() float64 { return r.float(r.number()) }

func (r *Reader) float(raw []byte) float64 {
	if units, places, ok := plainDecimal(raw); ok {
		return decimalFloat(raw, units, places)
	}
	value, err := strconv.ParseFloat(string(raw), 64)
	if err != nil || math.IsInf(value, 0) || math.IsNaN(value) {
		r.Failf("%.40s is not a number that fits in 64 bits", raw)
		return 0
	}
	return value
}

// decimalFloat returns the float nearest to a text that is units/10^places.
func decimalFloat(text []byte, units int64, places int) float64 {
	if max(units, -units) <= 1<<53 {
		return float64(units) / float64(powersOfTen[places]) // both are exact
	}
	value, _ := strconv.ParseFloat(string(text), 64)
	return value
}

// Amount returns the next number as an exact decimal, and whether it had to be rounded.
func (r *Reader) Amount() (amount model.Amount, rounded bool) {
	raw := r.number()
	if units, places, ok := plainDecimal(raw); ok && places <= model.MaxDecimals {
		for ; places > 0 && units%10 == 0; places-- {
			units /= 10
		}
		return model.Amount{Units: units, Per: powersOfTen[places]}, false
	}
	amount, rounded, err := model.ParseAmount(string(raw))
	if err != nil {
		r.Failf("%.40s is too large", raw)
	}
	return amount, rounded
}

// Scaled returns the next number times 10^places, rounded: with 3 it reads microseconds
// as nanoseconds. The number may be written as a string.
func (r *Reader) Scaled(places int) int64 {
	raw := r.ID()
	scaled, ok := ParseScaled(raw, places)
	if !ok && len(raw) > 0 {
		r.Failf("%.40s is not a number that fits in 64 bits", raw)
	}
	return scaled
}

// ParseScaled is Scaled for the text of a number. It is exact: microseconds since 1970 with
// three decimals have more digits than a float holds.
func ParseScaled(text []byte, places int) (scaled int64, ok bool) {
	units, has, plain := plainDecimal(text)
	switch {
	case len(text) == 0 || !isDigit(text[len(text)-1]):
		return 0, false
	case !plain:
		return parseLong(string(text), places)
	case has > places:
		divisor := powersOfTen[has-places]
		return units/divisor + units%divisor*2/divisor, true
	case float64(max(units, -units))*float64(powersOfTen[places-has]) >= math.MaxInt64:
		return 0, false
	}
	return units * powersOfTen[places-has], true
}

// parseLong reads a number with many digits or an exponent, by moving its point.
func parseLong(text string, places int) (int64, bool) {
	if at := strings.IndexAny(text, "eE"); at >= 0 {
		exponent, err := strconv.ParseInt(text[at+1:], 10, 10)
		if err != nil {
			return 0, false
		}
		text, places = text[:at], places+int(exponent)
	}
	text, negative := strings.CutPrefix(text, "-")
	whole, fraction, _ := strings.Cut(text, ".")
	digits, point := whole+fraction, len(whole)+places
	if digits == "" || strings.Trim(digits, "0123456789") != "" {
		return 0, false
	}
	if point < 0 {
		return 0, true
	}
	digits += strings.Repeat("0", max(0, point+1-len(digits)))
	scaled, err := strconv.ParseInt("0"+digits[:point], 10, 64)
	if err != nil || scaled == math.MaxInt64 {
		return 0, false
	}
	if digits[point] >= '5' {
		scaled++
	}
	if negative {
		return -scaled, true
	}
	return scaled, true
}
