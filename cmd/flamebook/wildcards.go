package main

import (
	"io"
	"os"
	"path/filepath"
	"regexp"
	"strings"

	"github.com/spf13/cobra"

	"flamebook/importers"
)

// expandWildcardsFor does for a command that takes paths, and for those under it, what Windows' shells leave to the program.
func expandWildcardsFor(cmd *cobra.Command) {
	if run := cmd.RunE; strings.Contains(cmd.Use, "PATH") {
		cmd.RunE = func(cmd *cobra.Command, args []string) error {
			return run(cmd, expandWildcards(cmd.ErrOrStderr(), args))
		}
	}
	for _, sub := range cmd.Commands() {
		expandWildcardsFor(sub)
	}
}

// expandWildcards keeps a pattern that matches nothing, so that it counts as a missing file.
func expandWildcards(stderr io.Writer, args []string) (paths []string) {
	for _, arg := range args {
		matches := []string{arg}
		if importers.IsLocal(arg) {
			matches = matchingPaths(arg)
		}
		if len(matches) == 0 {
			say(stderr, "no file matches "+arg)
			matches = []string{arg}
		}
		paths = append(paths, matches...)
	}
	return paths
}

// matchingPaths returns a path without wildcards as it is. It differs from filepath.Glob as Windows
// does: case is ignored, and brackets are ordinary characters.
func matchingPaths(pattern string) (paths []string) {
	const wildcards = "*?"
	if !strings.ContainsAny(pattern[len(filepath.VolumeName(pattern)):], wildcards) { // a volume can be \\?\C:
		return []string{pattern}
	}
	pattern = filepath.Clean(pattern)
	expression := strings.NewReplacer(`\*`, ".*", `\?`, ".").Replace(regexp.QuoteMeta(strings.ToValidUTF8(filepath.Base(pattern), "?")))
	name := regexp.MustCompile("(?is)^" + expression + "$")
	for _, folder := range matchingPaths(filepath.Dir(pattern)) {
		children, _ := os.ReadDir(folder) // as in a shell, what cannot be listed has no matches
		for _, child := range children {
			if name.MatchString(child.Name()) {
				paths = append(paths, filepath.Join(folder, child.Name()))
			}
		}
	}
	return paths
}
