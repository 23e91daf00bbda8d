package main

import (
	"fmt"

	"github.com/spf13/cobra"

	"flamebook/model/compare"
	"flamebook/model/export"
)

func newOutliersCommand() *cobra.Command {
	var q question
	var out report
	cmd := &cobra.Command{
		Use:   "outliers PATH...",
		Short: "Rank entries by how unusual their shape is, and say why",
		Example: `  flamebook outliers --demo --cluster
  flamebook outliers fleet.tar.gz --group-by dir2 --format json`,
		RunE: func(cmd *cobra.Command, args []string) error {
			answer, err := q.askFigures(cmd, args)
			if err != nil {
				return err
			}
			if len(answer.Shown()) < compare.FewestRows {
				say(cmd.ErrOrStderr(), fmt.Sprintf("it takes %d entries to say what is usual", compare.FewestRows))
			}
			return export.Outliers(cmd.OutOrStdout(), answer, out.style, out.rows(cmd))
		},
	}
	out.addMost(cmd, "entries", 20)
	out.addStyle(cmd, string(export.Markdown))
	q.addFlags(cmd)
	return cmd
}
