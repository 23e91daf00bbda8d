package kit

import (
	"os"
	"path"
	"path/filepath"
	"strings"
	"testing"
)

// Shared returns the path of a file in the folder shared beside the checkout, and skips the
// test if that folder is not there.
func Shared(t testing.TB, name string) string {
	t.Helper()
	folder := Fixture("../../shared")
	if _, err := os.Stat(filepath.Join(folder, "samples")); err != nil {
		Unavailable(t, "the folder shared/samples is not beside the checkout")
	}
	return filepath.Join(folder, filepath.FromSlash(name))
}

// Sample is Shared for a file under shared/samples.
func Sample(t testing.TB, name string) string {
	t.Helper()
	return Shared(t, "samples/"+name)
}

// knownSamples returns the names in samples.list. Tests go by that list and never by
// what the folder holds, so that a file added there fails none.
func knownSamples(t testing.TB) []string {
	return strings.Split(strings.TrimSpace(string(ReadFile(t, Fixture("samples.list")))), "\n")
}

// Samples returns the paths of the known samples whose names match a pattern of path.Match.
func Samples(t testing.TB, pattern string) (paths []string) {
	t.Helper()
	for _, name := range knownSamples(t) {
		matches, err := path.Match(pattern, name)
		Must(t, err)
		if matches {
			paths = append(paths, Sample(t, name))
		}
	}
	return paths
}

// SampleFolder returns a copy of a folder of samples that holds only the known ones. "" is all of them.
func SampleFolder(t testing.TB, folder string) string {
	t.Helper()
	root := t.TempDir()
	for _, name := range knownSamples(t) {
		if folder == "" || strings.HasPrefix(name, folder+"/") {
			WriteFile(t, root, name, ReadFile(t, Sample(t, name)))
		}
	}
	return filepath.Join(root, filepath.FromSlash(folder))
}
