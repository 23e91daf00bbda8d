//go:build unix

package atomicfile

import (
	"os"
	"syscall"
)

// claim marks an open file as being written, with a lock that the system drops when the process
// ends in any way. The lock outlasts the file's closing, until release is called.
func claim(file *os.File) (release func()) {
	holder, err := os.Open(file.Name())
	if err != nil {
		return func() {}
	}
	_ = syscall.Flock(int(holder.Fd()), syscall.LOCK_SH) // where there are no locks, nothing is removed either
	return func() { _ = holder.Close() }
}

func removeUnclaimed(path string) {
	// Over NFS, only a file that is open for writing can be locked like this.
	file, err := os.OpenFile(path, os.O_WRONLY|syscall.O_NOFOLLOW|syscall.O_NONBLOCK, 0)
	if err != nil {
		return
	}
	defer file.Close()
	if syscall.Flock(int(file.Fd()), syscall.LOCK_EX|syscall.LOCK_NB) == nil {
		_ = os.Remove(path)
	}
}
