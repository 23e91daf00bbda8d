package main

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"flamebook/model"
	"flamebook/model/compare"
	"flamebook/model/paint"
	"flamebook/model/query"
	"flamebook/model/view"
)

// A gate makes diff fail on a regression.
type gate struct {
	aboveText, minText string

	enabled bool
	// above is a part of each function's own base, and min a part of the baseline's total.
	above, min float64
}

func (g *gate) addFlags(cmd *cobra.Command) {
	cmd.Flags().StringVar(&g.aboveText, "fail-above", "", "exit with 3 if a total or a function is really up by more than `PERCENT` of its base")
	cmd.Flags().StringVar(&g.minText, "fail-min", "", "pass over a rise that is less than `PERCENT` of the baseline's total")
}

func (g *gate) parse(cmd *cobra.Command) (err error) {
	g.enabled = cmd.Flags().Changed("fail-above")
	if !g.enabled && cmd.Flags().Changed("fail-min") {
		return usagef("--fail-min goes with --fail-above")
	}
	g.above, err = fractionFlag(cmd, "fail-above", g.aboveText)
	if err != nil {
		return err
	}
	g.min, err = fractionFlag(cmd, "fail-min", g.minText)
	return err
}

// fractionFlag returns 0 for a flag that was not given.
func fractionFlag(cmd *cobra.Command, flag, text string) (float64, error) {
	if !cmd.Flags().Changed(flag) {
		return 0, nil
	}
	percent, err := model.ParseQuantity(strings.TrimSpace(text), model.Percent)
	if err != nil || percent.Units < 0 {
		return 0, usagef("--%s needs a percentage, such as 10", flag)
	}
	return percent.Float() / 100, nil
}

// check tests the comparison that was printed. Unless a measure was chosen, it also tests the
// default measure of each other kind.
func (g *gate) check(cmd *cobra.Command, engine *query.Engine, printed *query.Answer, asked view.State) error {
	answers := []*query.Answer{printed}
	if kinds := printed.Kinds(); asked.Measure == "" && asked.Kind == "" && len(kinds) > 1 {
		for _, kind := range kinds {
			asked.Kind = kind
			answer, err := engine.Ask(cmd.Context(), printed.Lens.Collection, asked)
			if err != nil {
				return err
			}
			if vacancy := answer.Vacancy(); vacancy != nil {
				say(cmd.ErrOrStderr(), fmt.Sprintf("the gate leaves out the kind %s: %v", kind, vacancy))
			} else if answer.State.Measure != printed.State.Measure || len(answer.Shown()) != len(printed.Shown()) {
				answers = append(answers, answer)
			}
		}
	}
	var regressions []string
	for _, answer := range answers {
		diff, err := answer.Diff()
		if err != nil {
			return err
		}
		if answer != printed {
			for _, caveat := range answer.Caveats() {
				say(cmd.ErrOrStderr(), answer.State.Measure+": "+caveat)
			}
		}
		if why := whyUnfailable(answer, diff); why != "" {
			say(cmd.ErrOrStderr(), fmt.Sprintf("the gate could not have failed on %s: %s", answer.State.Measure, why))
		}
		if found := g.regression(answer, diff); found != "" {
			regressions = append(regressions, found)
		}
	}
	if len(regressions) == 0 {
		return nil
	}
	return exitError{fmt.Errorf("regression: %s", strings.Join(regressions, "; ")), exitRegression}
}

func whyUnfailable(answer *query.Answer, diff *compare.Diff) string {
	switch {
	case !diff.Tested:
		return fmt.Sprintf("a test takes %d observations on each side, paired if there is pairing, and the sides have %d and %d; record more, or for counts without noise, add --assume-exact",
			compare.FewestRows, len(answer.Base()), len(answer.Shown()))
	case diff.Total.Base == 0 && diff.Total.New == 0:
		return "neither side has any samples"
	}
	return ""
}

// regression describes what is really up by more than the limits, or returns "".
func (g *gate) regression(answer *query.Answer, diff *compare.Diff) string {
	passes := func(c compare.Change) bool {
		return !c.Regressed(g.above) || c.New-c.Base < g.min*math.Abs(diff.Total.Base)
	}
	limit := fmt.Sprintf("up by more than %.6g%% in %s", 100*g.above, answer.State.Measure)
	switch found := slices.DeleteFunc(slices.Clone(diff.Changes), passes); {
	case len(found) > 0:
		return fmt.Sprintf("%s %s, first %s (%s)", query.Counted(len(found), "function is", "functions are"),
			limit, answer.Lens.Collection.Name(found[0].ID), paint.Growth(found[0].Base, found[0].New))
	case !passes(diff.Total):
		return fmt.Sprintf("the total is %s (%s)", limit, paint.Growth(diff.Total.Base, diff.Total.New))
	}
	return ""
}
