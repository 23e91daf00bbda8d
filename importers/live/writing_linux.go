package live

import "syscall"

// isOpenForWriting asks for a read lease, which Linux refuses while any program may still
// write to the file. It cannot tell for another user's file, or for a writer on another machine.
func isOpenForWriting(path string) bool {
	file, err := syscall.Open(path, syscall.O_RDONLY|syscall.O_NONBLOCK|syscall.O_CLOEXEC, 0)
	if err != nil {
		return false
	}
	defer func() { _ = syscall.Close(file) }() // which ends the lease
	var system syscall.Statfs_t
	if syscall.Fstatfs(file, &system) != nil || remote[uint32(system.Type)] {
		return false
	}
	_, _, refusal := syscall.Syscall(syscall.SYS_FCNTL, uintptr(file), syscall.F_SETLEASE, syscall.F_RDLCK)
	return refusal == syscall.EAGAIN
}

// remote has the magic numbers of NFS, CIFS and SMB2, which also refuse leases on files at rest.
var remote = map[uint32]bool{0x6969: true, 0xff534d42: true, 0xfe534d42: true}
