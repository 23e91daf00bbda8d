package main

import (
	"os"

	"github.com/spf13/cobra"

	"flamebook/model"
	"flamebook/model/export"
	"flamebook/model/query"
)

func newSourceCommand() *cobra.Command {
	var q question
	var out report
	var function string
	var sources query.Sources
	cmd := &cobra.Command{
		Use:   "source PATH... --function PATTERN",
		Short: "Print the source of some functions, with the cost of each line",
		Example: `  flamebook source perf.data --function Oven::Heat --sources ~/src/shop
  flamebook source fleet.tar.gz --function '/^main\.serve$/' --base version=v1`,
		RunE: func(cmd *cobra.Command, args []string) error {
			pattern, err := model.ParsePattern(function)
			if err != nil {
				return usagef("--function: %w; give part of a name, or a /regular expression/", err)
			}
			for _, folder := range sources.Folders {
				if info, err := os.Stat(folder); err != nil || !info.IsDir() {
					return usagef("--sources: %s is not a folder", folder)
				}
			}
			answer, err := q.askFigures(cmd, args)
			if err != nil {
				return err
			}
			return export.Source(cmd.OutOrStdout(), answer, pattern, &sources, out.style, out.rows(cmd))
		},
	}
	cmd.Flags().StringVar(&function, "function", "", "list the functions whose names match this `PATTERN`")
	cmd.Flags().StringArrayVar(&sources.Folders, "sources", nil, "look for source files under `DIR`, by the ends of their paths; can be repeated")
	out.addMost(cmd, "functions", 10)
	out.addStyle(cmd)
	q.addFlags(cmd, q.addMean, q.addBaseline)
	return cmd
}
