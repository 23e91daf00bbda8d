package main

import (
	"runtime"

	"github.com/spf13/cobra"

	"flamebook/assets"
	"flamebook/model"
)

func newRoot() *cobra.Command {
	root := newWindowCommand()
	root.Version = assets.Version
	root.SilenceErrors, root.SilenceUsage = true, true
	var maxMemory int64
	root.PersistentFlags().Var(quantity{&maxMemory, model.Bytes}, "max-memory", "limit: the memory in use; by default half of what the machine or container has")
	root.PersistentFlags().Lookup("max-memory").DefValue = "0"
	root.PersistentPreRun = func(*cobra.Command, []string) { limitMemory(maxMemory) }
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
