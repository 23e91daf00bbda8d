// Package words writes counts and lists for people.
package words

import (
	"strings"

	"flamebook/model"
)

// Count writes a number with its thousands set apart.
func Count[N int | int32 | int64](n N) string { return model.Whole(int64(n)).Human(model.Count) }

// Counted writes a number with its noun.
func Counted(n int, one, many string) string {
	if n == 1 {
		return "1 " + one
	}
	return Count(n) + " " + many
}

// Listed writes "a, b and c".
func Listed(names []string) string {
	if len(names) < 2 {
		return strings.Join(names, "")
	}
	return strings.Join(names[:len(names)-1], ", ") + " and " + names[len(names)-1]
}
