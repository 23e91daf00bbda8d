// Package lazy puts off compiling patterns, of which most runs of the program need only a few.
package lazy

import (
	"regexp"
	"sync"
	"testing"
)

// Regexp is regexp.MustCompile on first use. In a test it compiles at once, so that a bad pattern cannot hide.
func Regexp(expression string) func() *regexp.Regexp {
	compiled := sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(expression) })
	if testing.Testing() {
		compiled()
	}
	return compiled
}
