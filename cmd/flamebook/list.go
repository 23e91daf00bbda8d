package main

import (
	"github.com/spf13/cobra"

	"flamebook/model/export"
	"flamebook/model/view"
)

func newListCommand() *cobra.Command {
	var q question
	var out report
	cmd := &cobra.Command{
		Use:   "list PATH...",
		Short: "Print the grid: one row for each entry, with its totals",
		Example: `  flamebook list --demo --where 'dir2=v2 cpu>2s' --sort -cpu
  flamebook list fleet.tar.gz --group-by dir2 --pin-share gcDrain --format csv`,
		RunE: func(cmd *cobra.Command, args []string) error {
			answer, err := q.ask(cmd, args)
			if err != nil {
				return err
			}
			return export.ListFirst(cmd.OutOrStdout(), answer, out.style, int(out.most))
		},
	}
	cmd.Flags().UintVarP(&out.most, "rows", "n", 0, "write at most `N` rows; 0 is all")
	out.addStyle(cmd, string(export.Markdown))
	q.addFlags(cmd, func() {
		q.toggle("unusual", "add the column of outlier scores", func(s *view.State) *bool { return &s.Unusual })
	})
	return cmd
}
