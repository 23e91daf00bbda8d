package main

import (
	"errors"

	"github.com/spf13/cobra"

	"flamebook/model/export"
	"flamebook/model/query"
)

func newFindingsCommand() *cobra.Command {
	var q question
	style := export.Table
	cmd := &cobra.Command{
		Use:   "findings PATH...",
		Short: "Say what is odd, what changed and when, in every kind and measure",
		Example: `  flamebook findings --demo
  flamebook findings fleet.tar.gz --format markdown`,
		RunE: func(cmd *cobra.Command, args []string) error {
			answer, err := q.askEntries(cmd, args)
			if err != nil {
				return err
			}
			measure, _ := cmd.Flags().GetString("measure") // the flag exists
			report, err := answer.Findings(measure)
			if err != nil {
				return err
			}
			return export.Findings(cmd.OutOrStdout(), answer, measure, report, style)
		},
	}
	q.addFindingsFlags(cmd, &style)
	return cmd
}

func newTrendCommand() *cobra.Command {
	var q question
	var seriesBy []string
	style := export.Table
	cmd := &cobra.Command{
		Use:   "trend PATH...",
		Short: "Find the functions that step, ramp or level off over time, in one measure",
		Example: `  flamebook trend --demo --measure goroutine
  flamebook trend profiles/ --series-by service,pod`,
		RunE: func(cmd *cobra.Command, args []string) error {
			answer, err := q.askEntries(cmd, args)
			if err != nil {
				return err
			}
			if err := answer.Vacancy(); err != nil {
				return err
			}
			report, err := answer.Trends(seriesBy)
			if err != nil {
				return err
			}
			return export.Trends(cmd.OutOrStdout(), answer, report, style)
		},
	}
	cmd.Flags().StringSliceVar(&seriesBy, "series-by", nil, "take the runs that agree in these `COLUMNS` for one series, and do not guess")
	q.addFindingsFlags(cmd, &style)
	return cmd
}

// unusedByFindings are the common flags that make rows or views. Findings make their own.
var unusedByFindings = []string{"sort", "group-by", "split", "delta", "per-second", "view", "pivot"}

func (q *question) addFindingsFlags(cmd *cobra.Command, style *export.Style) {
	addOneOf(cmd, style, "format", "how to write the result", string(export.Table), string(export.Markdown), string(export.JSON))
	q.addFlags(cmd)
	for _, name := range unusedByFindings {
		_ = cmd.Flags().MarkHidden(name) // the flag exists
	}
}

// askEntries is ask for a command that needs entries, of whatever measures.
func (q *question) askEntries(cmd *cobra.Command, args []string) (*query.Answer, error) {
	for _, name := range unusedByFindings {
		// Running totals are always read as --delta reads them.
		if cmd.Flags().Changed(name) && name != "delta" {
			return nil, usagef("--%s does not go with %s, which takes the entries as they were recorded", name, cmd.Name())
		}
	}
	answer, err := q.ask(cmd, args)
	if err == nil && len(answer.Table.Working) == 0 {
		return nil, errors.New("no entry matches the filter")
	}
	return answer, err
}
