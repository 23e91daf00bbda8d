package main

import (
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"flamebook/model"
	"flamebook/model/export"
	"flamebook/model/paint"
	"flamebook/model/query"
)

func newDiffCommand() *cobra.Command {
	var q question
	var out report
	var failAbove string
	cmd := &cobra.Command{
		Use:   "diff PATH... --base EXPR",
		Short: "Compare the entries that match an expression with the rest, and say which changes are real",
		Example: `  flamebook diff --demo --base dir2=v1
  flamebook diff before/ after/ --base source=before --fail-above 10`,
		RunE: func(cmd *cobra.Command, args []string) error {
			guards := cmd.Flags().Changed("fail-above")
			limit, err := model.ParseQuantity(strings.TrimSpace(failAbove), model.Percent)
			if guards && (err != nil || limit.Units < 0) {
				return usagef("--fail-above needs a percentage, such as 10")
			}
			answer, err := q.askFigures(cmd, args)
			if err != nil {
				return err
			}
			if !answer.Comparing() {
				return usagef("say which entries are the baseline, as in --base dir1=v1")
			}
			if err := export.Diff(cmd.OutOrStdout(), answer, out.style, out.rows(cmd)); err != nil || !guards {
				return err
			}
			return regression(answer, limit.Float())
		},
	}
	cmd.Flags().StringVar(&failAbove, "fail-above", "", "exit with 3 if a function is really up by more than `PERCENT` of its base")
	out.addMost(cmd, "functions", 20)
	out.addStyle(cmd)
	q.addFlags(cmd, q.addBaseline)
	return cmd
}

func regression(answer *query.Answer, percent float64) error {
	diff, err := answer.Diff()
	if err != nil {
		return err
	}
	found := diff.Regressions(percent / 100)
	if len(found) == 0 {
		return nil
	}
	return exitError{fmt.Errorf("regression: %s up by more than %g%%, first %s (%s)", query.Counted(len(found), "function is", "functions are"),
		percent, answer.Lens.Collection.Name(found[0].ID), paint.Growth(found[0].Base, found[0].New)), exitRegression}
}
