package pyroscope

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"flamebook/importers/internal/shared/standard"
	"flamebook/importers/internal/shared/text"
)

// A profileType names one measure. Its id is process_cpu:cpu:nanoseconds:cpu:nanoseconds or the like.
type profileType struct {
	id, name               string
	sampleType, sampleUnit string
	periodType, periodUnit string
}

func parseType(id string) (profileType, bool) {
	parts := strings.Split(id, ":")
	if len(parts) < 5 {
		return profileType{}, false
	}
	return profileType{id, parts[0], parts[1], parts[2], parts[3], parts[4]}, true
}

// isLevel is true of what there was at one moment. The server would add up such profiles like any others.
func (t profileType) isLevel() bool {
	return standard.IsLevel(t.sampleType) || t.sampleType == "live" // async-profiler's live objects
}

// mayBeCumulative is true of what Go counts from the program's start. Pyroscope's agents send differences, but not all senders do.
func (t profileType) mayBeCumulative() bool {
	return slices.Contains([]string{"alloc_space", "alloc_objects", "contentions", "delay"}, t.sampleType)
}

// companions has, for some sample types, the one without which the weight of a sample is unknown.
var companions = map[string]string{"inuse_objects": "inuse_space", "alloc_objects": "alloc_space", "delay": "contentions"}

// usualFirst puts CPU time first, and sizes and times before counts.
func usualFirst(a, b profileType) int {
	usual := []string{"cpu", "wall", "inuse_space", "alloc_space"}
	rank := func(t profileType) int {
		if at := slices.Index(usual, t.sampleType); at >= 0 {
			return at
		}
		if t.sampleUnit == "count" {
			return len(usual) + 1
		}
		return len(usual)
	}
	return cmp.Or(cmp.Compare(rank(a), rank(b)), strings.Compare(a.id, b.id))
}

// matching returns the types that a word stands for: an id, a sample type, NAME:SAMPLE_TYPE, or else a name.
func matching(word string, available []profileType) (found []profileType, byName bool) {
	for _, t := range available {
		if word == t.id || word == t.sampleType || word == t.name+":"+t.sampleType {
			found = append(found, t)
		}
	}
	if len(found) > 0 {
		return found, false
	}
	return slices.DeleteFunc(slices.Clone(available), func(t profileType) bool { return t.name != word }), true
}

// shortName is the shortest word that stands for one type alone.
func (t profileType) shortName(available []profileType) string {
	for _, word := range []string{t.sampleType, t.name + ":" + t.sampleType} {
		if found, _ := matching(word, available); len(found) == 1 {
			return word
		}
	}
	return t.id
}

func shortNames(available []profileType) (names []string) {
	for _, t := range slices.SortedFunc(slices.Values(available), usualFirst) {
		names = append(names, t.shortName(available))
	}
	return names
}

// chooseTypes returns those that the words name, in their order, and then their companions.
func chooseTypes(words []string, available []profileType) (chosen []profileType, err error) {
	add := func(t profileType) {
		if !slices.Contains(chosen, t) {
			chosen = append(chosen, t)
		}
	}
	if len(words) == 0 {
		words = []string{"cpu"}
	}
	for _, word := range words {
		found, byName := matching(word, available)
		switch {
		case len(found) == 0:
			return nil, fmt.Errorf("there is no type %q in that range; there are %s", word, listed(shortNames(available)))
		case len(found) > 1 && !byName:
			all := slices.DeleteFunc(shortNames(available), func(name string) bool { return !strings.Contains(name, ":"+found[0].sampleType) })
			return nil, fmt.Errorf("the type %q could be any of %s", word, listed(all))
		}
		for _, t := range slices.SortedFunc(slices.Values(found), usualFirst) {
			add(t)
		}
	}
	for _, t := range slices.Clone(chosen) {
		for _, other := range available {
			if other.name == t.name && other.sampleType == companions[t.sampleType] {
				add(other)
			}
		}
	}
	return chosen, nil
}

// listed words the first of many names for a message.
func listed(names []string) string {
	const most = 20
	return cmp.Or(text.List(names, most), "none")
}

// A family is the types that came from one profile, and so share a row. It opens on the first.
type family struct {
	types []profileType
	// snapshots is set if each profile stands for a moment, and not for the time since the one before.
	snapshots bool
}

func (f *family) lead() profileType { return f.types[0] }

func families(types []profileType, isSnapshot func(profileType) bool) (all []*family) {
	for _, t := range types {
		at := slices.IndexFunc(all, func(f *family) bool {
			return f.lead().name == t.name && f.lead().periodType == t.periodType && f.snapshots == isSnapshot(t)
		})
		if at < 0 {
			at, all = len(all), append(all, &family{snapshots: isSnapshot(t)})
		}
		all[at].types = append(all[at].types, t)
	}
	return all
}
