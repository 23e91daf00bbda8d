//go:build !unix

package atomicfile

import (
	"os"
	"time"
)

// claim has nothing to do, since Windows removes no file that is open.
func claim(*os.File) (release func()) { return func() {} }

// removeUnclaimed spares a fresh file, whose writer may have just closed it to rename it.
func removeUnclaimed(path string) {
	if info, err := os.Stat(path); err == nil && time.Since(info.ModTime()) > time.Minute {
		_ = os.Remove(path)
	}
}
