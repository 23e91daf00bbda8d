package model

import (
	"cmp"
	"errors"
	"math"
	"math/big"
	"math/bits"
	"strconv"
	"strings"
)

// ErrOverflow reports a sum that does not fit in 64 bits.
var ErrOverflow = errors.New("values add up to more than 64 bits can hold")

// MaxDecimals is how many decimal places a fractional count keeps.
const MaxDecimals = 9

// Amount is the exact quantity Units/Per in a measure's base unit. Per is a power of
// ten for fractional counts, times the number of entries for a mean. 0 stands for 1.
type Amount struct{ Units, Per int64 }

// Whole returns an amount without a fraction.
func Whole(n int64) Amount { return Amount{n, 1} }

func (a Amount) per() int64 { return max(a.Per, 1) }

// Float returns the nearest float64.
func (a Amount) Float() float64 { return float64(a.Units) / float64(a.per()) }

// Int returns the amount and whether it is a whole number.
func (a Amount) Int() (int64, bool) { return a.Units / a.per(), a.Units%a.per() == 0 }

func (a Amount) rat() *big.Rat { return big.NewRat(a.Units, a.per()) }

// Compare returns -1, 0 or 1 as a is below, equal to or above b.
func (a Amount) Compare(b Amount) int {
	if a.per() == b.per() {
		return cmp.Compare(a.Units, b.Units)
	}
	if x, y := a.Float(), b.Float(); math.Abs(x-y) > 1e-9*math.Abs(x) {
		return cmp.Compare(x, y)
	}
	return a.rat().Cmp(b.rat())
}

// Plus adds two amounts whose divisors are powers of ten.
func (a Amount) Plus(b Amount) (Amount, error) {
	per := max(a.per(), b.per())
	x, okX := multiply(a.Units, per/a.per())
	y, okY := multiply(b.Units, per/b.per())
	sum, ok := add(x, y)
	if !okX || !okY || !ok {
		return Amount{}, ErrOverflow
	}
	return Amount{sum, per}, nil
}

// String writes a plain decimal, which is exact unless the amount is a mean.
func (a Amount) String() string {
	if whole, ok := a.Int(); ok {
		return strconv.FormatInt(whole, 10)
	}
	return strings.TrimSuffix(strings.TrimRight(a.rat().FloatString(MaxDecimals), "0"), ".")
}

// MarshalJSON writes a JSON number.
func (a Amount) MarshalJSON() ([]byte, error) { return []byte(a.String()), nil }

// ErrNotANumber is ParseAmount's answer to text that is no decimal number.
var ErrNotANumber = errors.New("not a number")

// ParseAmount reads a decimal such as -12, 0.125 or 1.5e6. It reports whether
// digits beyond MaxDecimals had to be rounded away.
func ParseAmount(text string) (amount Amount, rounded bool, err error) {
	if !isDecimal(text) {
		return Amount{}, false, ErrNotANumber
	}
	if whole, err := strconv.ParseInt(text, 10, 64); err == nil {
		return Whole(whole), false, nil
	}
	exact, ok := new(big.Rat).SetString(text)
	if !ok {
		return Amount{}, false, ErrNotANumber
	}
	return fromRat(exact)
}

func fromRat(exact *big.Rat) (amount Amount, rounded bool, err error) {
	digits, finite := exact.FloatPrec()
	rounded = !finite || digits > MaxDecimals
	if rounded {
		digits = MaxDecimals
	}
	units, err := strconv.ParseInt(strings.Replace(exact.FloatString(digits), ".", "", 1), 10, 64)
	if err != nil {
		return Amount{}, false, ErrOverflow
	}
	amount = Amount{units, int64(math.Pow10(digits))}
	for amount.Per > 1 && amount.Units%10 == 0 {
		amount = Amount{amount.Units / 10, amount.Per / 10}
	}
	return amount, rounded, nil
}

// isDecimal keeps out what big.Rat would also take: fractions, other bases, and
// exponents so large that expanding them would take long.
func isDecimal(text string) bool {
	const longest, longestExponent = 400, 3
	mantissa, exponent, hasExponent := text, "", false
	if at := strings.IndexAny(text, "eE"); at >= 0 {
		mantissa, exponent, hasExponent = text[:at], trimSign(text[at+1:]), true
	}
	whole, fraction, _ := strings.Cut(trimSign(mantissa), ".")
	if hasExponent && (exponent == "" || len(exponent) > longestExponent) {
		return false
	}
	return len(text) <= longest && len(whole)+len(fraction) > 0 && allDigits(whole) && allDigits(fraction) && allDigits(exponent)
}

func trimSign(text string) string {
	if text != "" && (text[0] == '-' || text[0] == '+') {
		return text[1:]
	}
	return text
}

func allDigits(text string) bool { return digitRun(text) == len(text) }

func digitRun(text string) int {
	for i := range len(text) {
		if text[i] < '0' || text[i] > '9' {
			return i
		}
	}
	return len(text)
}

func add(a, b int64) (sum int64, ok bool) {
	sum = a + b
	return sum, (sum > a) == (b > 0)
}

// multiply takes a positive factor.
func multiply(a, factor int64) (product int64, ok bool) {
	high, low := bits.Mul64(magnitude(a), uint64(factor))
	return a * factor, high == 0 && low <= math.MaxInt64
}

func magnitude(a int64) uint64 {
	if a < 0 {
		return -uint64(a)
	}
	return uint64(a)
}
