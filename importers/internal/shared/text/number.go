package text

import "strconv"

// Int returns the value of digits that a pattern has matched. It is 0 for none, and the nearest
// int64 for too many.
func Int(digits string) int64 {
	n, _ := strconv.ParseInt(digits, 10, 64)
	return n
}

// Address is Int for hexadecimal digits after 0x.
func Address(hex string) uint64 {
	n, _ := strconv.ParseUint(hex, 0, 64)
	return n
}
