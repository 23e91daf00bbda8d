//go:build !linux || !cgo || !libdeflate

package gunzip

// Whole leaves every file to the streaming reader.
func Whole(_, _ []byte) (size int, ok bool) { return 0, false }
