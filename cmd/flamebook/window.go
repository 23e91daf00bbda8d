package main

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"slices"

	"github.com/spf13/cobra"

	"flamebook/importers"
)

func newWindowCommand() *cobra.Command {
	var q question
	cmd := &cobra.Command{
		Use:   "flamebook [PATH...]",
		Short: "View a collection of profiles as flamegraphs",
		Long: `Flamebook views many profiles at once: merged, one at a time, or compared.

Without a command it opens its window. A PATH is a file, a folder, an archive, a saved
.flamebook view, a profile's URL, a Pyroscope query, or - for standard input.

Exit status: 0 done, 1 failed, 2 wrong usage, 3 diff --fail-above found a regression.`,
		Example: `  flamebook --demo
  flamebook fleet.tar.gz --where dir1=v2 --view bottom-up
  flamebook top fleet.tar.gz`,
		Args: cobra.ArbitraryArgs,
		RunE: func(cmd *cobra.Command, args []string) error {
			if err := checkPaths(cmd, args); err != nil {
				return err
			}
			return openWindow(cmd, &q, args)
		},
		SuggestionsMinimumDistance: 2,
	}
	q.addFlags(cmd, q.addMean, q.addBaseline, q.addLook)
	return cmd
}

// checkPaths keeps a mistyped command from opening an empty window.
func checkPaths(cmd *cobra.Command, paths []string) error {
	exists := func(path string) bool {
		_, err := os.Stat(path)
		return !errors.Is(err, fs.ErrNotExist) || !importers.IsLocal(path)
	}
	if len(paths) == 0 || exists(paths[0]) {
		return nil
	}
	if near := cmd.SuggestionsFor(paths[0]); len(near) > 0 {
		return usagef("%q is neither a command nor a file; did you mean %q?", paths[0], near[0])
	}
	if !slices.ContainsFunc(paths, exists) {
		return fmt.Errorf("%s: no such file or command", paths[0])
	}
	return nil
}
