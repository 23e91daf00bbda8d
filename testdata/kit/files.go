// Package kit is what the tests of several packages share: where files are, and plain
// views of a collection to compare with expected values.
package kit

import (
	"os"
	"path/filepath"
	"runtime"
	"testing"

	"github.com/google/go-cmp/cmp"
)

// Fixture returns the path of a file under testdata.
func Fixture(name string) string {
	_, here, _, _ := runtime.Caller(0)
	return filepath.Join(filepath.Dir(here), "..", filepath.FromSlash(name))
}

// ReadFile returns a file's bytes.
func ReadFile(t Failer, path string) []byte {
	t.Helper()
	data, err := os.ReadFile(path)
	Must(t, err)
	return data
}

// WriteFile writes a file and the folders above it, and returns its path.
func WriteFile(t Failer, folder, name string, data []byte) string {
	t.Helper()
	path := filepath.Join(folder, filepath.FromSlash(name))
	Must(t, os.MkdirAll(filepath.Dir(path), 0o755))
	Must(t, os.WriteFile(path, data, 0o644))
	return path
}

// A Failer is what testing.T and rapid.T have in common.
type Failer interface {
	Helper()
	Fatalf(format string, args ...any)
}

// Must ends the test on an error.
func Must(t Failer, err error) {
	t.Helper()
	if err != nil {
		t.Fatalf("%v", err)
	}
}

// Equal ends the test if two values differ.
func Equal[T any](t Failer, what string, got, want T, options ...cmp.Option) {
	t.Helper()
	if difference := cmp.Diff(want, got, options...); difference != "" {
		t.Fatalf("%s (-want +got):\n%s", what, difference)
	}
}

// Golden compares text with a file under testdata. With UPDATE_GOLDEN=1 it writes that
// file, which must then be checked against an independent source.
func Golden(t testing.TB, name, got string) {
	t.Helper()
	if os.Getenv("UPDATE_GOLDEN") != "" {
		WriteFile(t, Fixture(""), name, []byte(got))
	}
	Equal(t, name, got, string(ReadFile(t, Fixture(name))))
}
