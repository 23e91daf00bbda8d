//go:build !linux

package main

import "math"

// mappableMemory is unbounded where the system does not enforce a process's own limits.
func mappableMemory() uint64 { return math.MaxUint64 }
