//go:build !linux

package live

// isOpenForWriting cannot be told here, so a file counts as complete once it stops changing.
func isOpenForWriting(string) bool { return false }
