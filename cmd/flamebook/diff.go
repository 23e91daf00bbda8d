package main

import (
	"github.com/spf13/cobra"

	"flamebook/model"
	"flamebook/model/export"
	"flamebook/model/grid"
	"flamebook/model/view"
)

func newDiffCommand() *cobra.Command {
	var q question
	var out report
	var g gate
	cmd := &cobra.Command{
		Use:   "diff BEFORE AFTER | diff PATH... --base EXPR",
		Short: "Compare a baseline with the rest, and say which changes are real",
		Example: `  flamebook diff --demo --base version=v1
  flamebook diff before/ after/ --fail-above 10
  flamebook diff snapshots/ --against first`,
		RunE: func(cmd *cobra.Command, args []string) error {
			if err := g.parse(cmd); err != nil {
				return err
			}
			c, state, err := q.state(cmd, args)
			if err != nil {
				return err
			}
			if state.Mode != view.Compare {
				if len(args) != 2 || len(c.Sources) != 2 || q.demo {
					return usagef("give two paths, or say which entries are the baseline, as in --base dir1=v1")
				}
				state = state.CompareWith(view.Baseline{Where: grid.Term(model.SourceColumn, "=", model.TextValue(c.Sources[0].Name))})
			}
			answer, err := q.figures(cmd, c, state)
			if err != nil {
				return err
			}
			if err := export.Diff(cmd.OutOrStdout(), answer, out.style, out.rows(cmd)); err != nil || !g.enabled {
				return err
			}
			return g.check(cmd, &q.engine, answer, state)
		},
	}
	g.addFlags(cmd)
	out.addMost(cmd, "functions", 20)
	out.addStyle(cmd, string(export.Markdown))
	q.addFlags(cmd, q.addBaseline)
	return cmd
}
