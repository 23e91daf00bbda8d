//go:build !windows

package member

import "os"

// createVanishing returns a private temporary file that is gone once it is closed, or the process ends in any way.
func createVanishing() (*os.File, error) {
	file, err := os.CreateTemp("", "flamebook-")
	if err == nil {
		_ = os.Remove(file.Name()) // the file serves even if its name stays
	}
	return file, err
}
