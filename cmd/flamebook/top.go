package main

import (
	"github.com/spf13/cobra"

	"flamebook/model/export"
)

func newTopCommand() *cobra.Command {
	var q question
	var out report
	cmd := &cobra.Command{
		Use:   "top PATH...",
		Short: "Print the functions of the merged working set, by self value",
		Example: `  flamebook top --demo -n 10 --hide-frame '/^runtime\./'
  flamebook top perf.data --where thread=worker --from 2s --until 3s --format json`,
		RunE: func(cmd *cobra.Command, args []string) error {
			answer, err := q.askFigures(cmd, args)
			if err != nil {
				return err
			}
			return export.Top(cmd.OutOrStdout(), answer, out.style, out.rows(cmd))
		},
	}
	out.addMost(cmd, "functions", 20)
	out.addStyle(cmd, string(export.Markdown))
	q.addFlags(cmd, q.addMean)
	return cmd
}
