package member

import (
	"crypto/rand"
	"os"
	"path/filepath"

	"golang.org/x/sys/windows"
)

// createVanishing leaves the removal to Windows, where a program cannot remove a file that is open.
func createVanishing() (*os.File, error) {
	path := filepath.Join(os.TempDir(), "flamebook-"+rand.Text())
	return os.OpenFile(path, os.O_RDWR|os.O_CREATE|os.O_EXCL|windows.O_FILE_FLAG_DELETE_ON_CLOSE, 0o600)
}
