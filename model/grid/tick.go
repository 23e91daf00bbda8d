package grid

import (
	"slices"

	"flamebook/model/view"
)

// wholeKey returns the key that a row had before it was split off.
func (r *Row) wholeKey() string {
	if r.IsGroup() {
		return r.Key
	}
	return r.Entries[0].Whole().Key
}

// TickedOff reports whether a row is left out of the working set. The parts of an entry that
// is ticked off are so too.
func (t *Table) TickedOff(row *Row) bool {
	return len(t.off) > 0 && (t.off[row.Key] || t.off[row.wholeKey()])
}

// Tick returns the state in which some rows are ticked on, or off if all of them are on.
func Tick(state view.State, rows ...*Row) view.State {
	keys := map[string]bool{}
	for _, row := range rows {
		keys[row.Key], keys[row.wholeKey()] = true, true
	}
	others := slices.DeleteFunc(slices.Clone(state.TickedOff), func(key string) bool { return keys[key] })
	if len(others) == len(state.TickedOff) {
		for _, row := range rows {
			others = append(others, row.Key)
		}
	}
	state.TickedOff = append([]string(nil), others...) // nil if empty, so that equal choices are equal states
	return state
}

// StrayTicks counts the keys that are ticked off but belong to no entry and no group.
func (t *Table) StrayTicks() int {
	if len(t.off) == 0 {
		return 0
	}
	known := map[string]bool{}
	for _, row := range t.sheet.rows {
		for _, key := range t.keysOf(row) {
			if t.off[key] {
				known[key] = true
			}
		}
	}
	return len(t.off) - len(known)
}

// keysOf returns all the keys by which a row of the sheet can be meant.
func (t *Table) keysOf(row *Row) [3]string {
	return [...]string{row.Key, row.wholeKey(), t.groupKey(row)}
}
