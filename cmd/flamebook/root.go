package main

import (
	"runtime"

	"github.com/spf13/cobra"

	"flamebook/assets"
)

func newRoot() *cobra.Command {
	root := newWindowCommand()
	root.Version = assets.Version
	root.SilenceErrors, root.SilenceUsage = true, true
	root.SetFlagErrorFunc(func(cmd *cobra.Command, err error) error {
		return usagef("%w; see %s --help", err, cmd.CommandPath())
	})
	root.AddCommand(
		newFindingsCommand(),
		newListCommand(),
		newTopCommand(),
		newSourceCommand(),
		newExportCommand(),
		newDiffCommand(),
		newOutliersCommand(),
		newTrendCommand(),
		newHeapCommand(),
		newRecordCommand(),
	)
	if runtime.GOOS == "windows" {
		expandWildcardsFor(root)
	}
	return root
}
