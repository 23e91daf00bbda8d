package sampled

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"flamebook/importers/internal/shared/text"
	"flamebook/model"
)

// Unnamed counts frames without a symbol by their module, to tell the user about them.
type Unnamed map[string]int

// Add counts frames in a module. Those in none are stray addresses that nothing would name.
func (u Unnamed) Add(module string, frames int) {
	if module != "" && frames > 0 {
		u[module] += frames
	}
}

// Warn names the modules with the most such frames. The advice says what would resolve them.
func (u Unnamed) Warn(b *model.Builder, advice string) {
	const listed = 5
	if len(u) == 0 {
		return
	}
	modules := slices.SortedFunc(maps.Keys(u), func(x, y string) int { return cmp.Or(u[y]-u[x], strings.Compare(x, y)) })
	b.Warnf("frames in %s have no name and show an offset; %s", text.List(modules, listed), advice)
}
