// Package nativeheap reads the heap profiles of native programs: heaptrack's, massif's and jemalloc's.
package nativeheap

import (
	"bytes"
	"regexp"

	"flamebook/importers/internal/shared/lazy"
	"flamebook/importers/internal/shared/member"
	"flamebook/model"
)

// allocator matches the functions that would be the leaf of every stack.
var allocator = lazy.Regexp(`^(operator new|(je_|_rjem_|_rjem_je_)?(malloc|calloc|realloc|mallocx|rallocx|posix_memalign|aligned_alloc|malloc_default|prof_backtrace)$)`)

// beginsWith returns a sniffer of the first line.
func beginsWith(pattern string) func(*member.Member) bool {
	first := regexp.MustCompile(pattern)
	return func(m *member.Member) bool {
		lines := m.HeadLines(1)
		return len(lines) > 0 && first.Match(bytes.TrimSpace(lines[0]))
	}
}

func size(n int64) model.Value { return model.NumberValue(model.Whole(n), model.Bytes) }
