package formattest

import (
	"strings"
	"testing"

	"flamebook/model"
)

// Warnings returns a collection's warnings as one text.
func Warnings(c *model.Collection) string {
	var reasons []string
	for _, warning := range c.Warnings {
		reasons = append(reasons, warning.Reason)
	}
	return strings.Join(reasons, "\n")
}

// Mentions ends the test unless a text holds the given words.
func Mentions(t testing.TB, text, words string) {
	t.Helper()
	if !strings.Contains(text, words) {
		t.Fatalf("%q is not in %q", words, text)
	}
}
