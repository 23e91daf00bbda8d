package jfr

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"flamebook/importers/internal/shared/text"
	"flamebook/model"
)

// losses is what the recorder dropped, and what has no measure here.
type losses struct {
	samples, bytes int64
	// unread counts events that have a stack, by type.
	unread map[string]int
}

// unreadTypes lists the commonest first.
func (l *losses) unreadTypes() string {
	const listed = 5
	names := slices.SortedFunc(maps.Keys(l.unread), func(a, b string) int { return cmp.Or(l.unread[b]-l.unread[a], strings.Compare(a, b)) })
	var parts []string
	for _, name := range names {
		parts = append(parts, fmt.Sprintf("%.100s (%d)", name, l.unread[name]))
	}
	return text.List(parts, listed)
}

func (l *losses) warn(b *model.Builder) {
	if l.samples > 0 {
		b.Warnf("the recorder lost %d CPU-time samples, which cpu lacks; record with a longer period", l.samples)
	}
	if l.bytes > 0 {
		b.Warnf("the recorder lost %s of events; record with a larger memorysize", model.Whole(l.bytes).Human(model.Bytes))
	}
	if len(l.unread) > 0 {
		b.Warnf("events of these types have stacks but no measure, and are left out: %s", l.unreadTypes())
	}
}
