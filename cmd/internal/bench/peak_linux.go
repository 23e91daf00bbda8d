package main

import (
	"os"
	"syscall"
)

func peakMemory(ended *os.ProcessState) float64 {
	return 1024 * float64(ended.SysUsage().(*syscall.Rusage).Maxrss)
}
