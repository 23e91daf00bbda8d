package model

import (
	"path"
	"slices"
)

// Withdraw takes back the entries and problems of members, and of all that is inside them,
// so that a newer version can be committed under the same keys.
func (c *Collector) Withdraw(members ...Member) {
	type place struct {
		source SourceID
		path   string
	}
	keys, places := map[string]bool{}, map[place]bool{}
	for _, member := range members {
		keys[validPath(member.Key)], places[place{member.Source, validPath(member.Path)}] = true, true
	}
	isStale := func(p Problem) bool { return isUnder(p.Path, func(key string) bool { return keys[key] }) }
	// Snapshots share these slices.
	c.growing.Skipped = slices.DeleteFunc(slices.Clone(c.growing.Skipped), isStale)
	c.growing.Warnings = slices.DeleteFunc(slices.Clone(c.growing.Warnings), isStale)
	c.growing.Entries = slices.DeleteFunc(slices.Clone(c.growing.Entries), func(e *Entry) bool {
		stale := isUnder(e.Value(PathColumn).String(), func(path string) bool { return places[place{e.source, path}] })
		if stale {
			delete(c.repeats, e.Key)
			delete(c.copies, e.Identity)
		}
		return stale
	})
}

// isUnder reports whether a slash-separated name, or a folder above it, is one of some.
func isUnder(name string, isOne func(string) bool) bool {
	for ; name != "" && name != "." && name != "/"; name = path.Dir(name) {
		if isOne(name) {
			return true
		}
	}
	return false
}
