package main

import (
	"math"
	"runtime/debug"

	"github.com/KimMachineGun/automemlimit/memlimit"

	"flamebook/model"
)

// limitMemory sets the program's memory limit. With 0, it takes a safe part of what there is.
func limitMemory(limit int64) {
	if limit == 0 {
		limit = safeMemory()
	}
	model.SetMemoryLimit(limit)
	// Past this the collector works harder, and gives freed memory back at once. GOMEMLIMIT may ask for less.
	debug.SetMemoryLimit(min(debug.SetMemoryLimit(-1), limit+limit/4))
}

// safeMemory leaves room for work that is stopped only a moment after it passes the limit. A cap on the
// process's address space needs more, since Go never unmaps the holes that growing tables leave behind.
func safeMemory() int64 {
	safe := uint64(math.MaxInt64 / 2)
	for _, available := range []memlimit.Provider{memlimit.FromSystem, memlimit.FromCgroup} {
		if bytes, err := available(); err == nil && bytes > 0 {
			safe = min(safe, bytes/2)
		}
	}
	const least = 32 << 20
	return int64(max(least, min(safe, mappableMemory()/4)))
}
