//go:build cgo && !nogui

package main

import (
	"github.com/spf13/cobra"

	"flamebook/model/view"
	"flamebook/ui"
)

// Cobra would otherwise end a program that Windows' Explorer started, with the advice to use a console.
func init() { cobra.MousetrapHelpText = "" }

func openWindow(cmd *cobra.Command, q *question, paths []string) error {
	if _, err := q.apply(view.State{}); err != nil {
		return err
	}
	launch := ui.Launch{Paths: paths, Demo: q.demo, Options: q.options, Stdin: cmd.InOrStdin(), Strict: q.strict, Connect: q.connect}
	if q.given() {
		launch.Adjust = func(state view.State) view.State {
			state, _ = q.apply(state) // the flags were checked above, and the window repairs the rest
			return state
		}
	}
	windUpInOwnTime(cmd.Context())
	return ui.Run(cmd.Context(), launch)
}
