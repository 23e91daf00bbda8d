// Package lists has what package slices lacks.
package lists

// GroupBy returns the items of each key, with groups and items in the order in which they come.
func GroupBy[T any, K comparable](items []T, keyOf func(T) K) (groups [][]T) {
	places := map[K]int{}
	for _, item := range items {
		key := keyOf(item)
		if _, known := places[key]; !known {
			places[key], groups = len(groups), append(groups, nil)
		}
		groups[places[key]] = append(groups[places[key]], item)
	}
	return groups
}

// Spread returns at most so many items, evenly spread over a list. That must be two or more.
func Spread[T any](items []T, most int) []T {
	if len(items) <= most {
		return items
	}
	picked := make([]T, most)
	for i := range picked {
		picked[i] = items[i*(len(items)-1)/(most-1)]
	}
	return picked
}
