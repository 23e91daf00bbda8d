package symbols

import (
	"cmp"
	"slices"
	"sort"
)

// Table finds the function at an address. A nil table finds none.
type Table struct{ symbols []symbol }

type symbol struct {
	start, end uint64
	name       string
	// open marks a symbol without a size, which ends where the next begins.
	open bool
	// rank decides between names for one address.
	rank int
}

// newTable keeps, for each address, the last of the symbols with the highest rank.
func newTable(symbols []symbol) *Table {
	slices.Reverse(symbols)
	slices.SortStableFunc(symbols, func(a, b symbol) int {
		return cmp.Or(cmp.Compare(a.start, b.start), cmp.Compare(b.rank, a.rank))
	})
	kept := symbols[:0]
	for _, s := range symbols {
		if len(kept) > 0 {
			last := &kept[len(kept)-1]
			if s.start == last.start || s.open && !last.open && s.start < last.end {
				continue // another name, or a label inside a function
			}
			if last.open {
				last.end = min(last.end, s.start)
			}
		}
		kept = append(kept, s)
	}
	return &Table{kept}
}

// Lookup returns the name of the function that holds an address, or "".
func (t *Table) Lookup(address uint64) string {
	if t == nil {
		return ""
	}
	after := sort.Search(len(t.symbols), func(i int) bool { return t.symbols[i].start > address })
	if after == 0 || address >= t.symbols[after-1].end {
		return ""
	}
	return t.symbols[after-1].name
}
