package main

import (
	"fmt"
	"math"
	"os"
	"syscall"
)

// mappableMemory returns how many more bytes the process's own limits let it map.
func mappableMemory() uint64 {
	var all, data, other uint64 // in pages
	if usage, err := os.ReadFile("/proc/self/statm"); err == nil {
		_, _ = fmt.Sscan(string(usage), &all, &other, &other, &other, &other, &data) // what is not read counts as nothing
	}
	room := uint64(math.MaxUint64)
	for resource, pages := range map[int]uint64{syscall.RLIMIT_AS: all, syscall.RLIMIT_DATA: data} {
		var limit syscall.Rlimit
		if err := syscall.Getrlimit(resource, &limit); err == nil {
			room = min(room, limit.Cur-min(limit.Cur, pages*uint64(os.Getpagesize())))
		}
	}
	return room
}
