package main

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"flamebook/cmd/internal/prompt"
	"flamebook/importers"
	"flamebook/model/view"
)

type heapCommand struct {
	question
	commands []string
}

func newHeapCommand() *cobra.Command {
	var h heapCommand
	cmd := &cobra.Command{
		Use:   "heap PATH... [-c COMMAND]",
		Short: "Explore and compare the objects of heap snapshots at a prompt",
		Long:  "Explore and compare the objects of heap snapshots at a prompt. Its commands are:\n\n" + prompt.Help(),
		Example: `  flamebook heap after.heapsnapshot
  flamebook heap after.heapsnapshot -c 'classes -n 5' -c 'path Order'
  flamebook heap snapshots -c survivors
  flamebook heap js-heap.bin app.fba atlas
  flamebook heap snapshots.zip --where 'file=*.003.*' -c summary`,
		RunE: func(cmd *cobra.Command, args []string) error {
			err := h.run(cmd, args)
			if _, is := errors.AsType[prompt.UsageError](err); is {
				return usage(err)
			}
			return err
		},
	}
	cmd.Flags().StringArrayVarP(&h.commands, "command", "c", nil, "run `COMMAND` and leave; can be repeated")
	h.addSelection(cmd)
	h.addInput(cmd)
	return cmd
}

func (h *heapCommand) run(cmd *cobra.Command, args []string) error {
	for _, command := range h.commands {
		if err := prompt.Check(command); err != nil {
			return err
		}
	}
	if len(h.commands) == 0 && slices.Contains(args, importers.StdinPath) {
		return usagef("standard input holds the snapshot, so give the commands with -c")
	}
	answer, err := h.ask(cmd, h.fitbitArguments(args))
	if err != nil {
		return err
	}
	snapshots := answer.Snapshots()
	if len(snapshots) == 0 {
		return errors.New("the working set holds no heap snapshot")
	}
	if len(snapshots) > 1 {
		say(cmd.ErrOrStderr(), fmt.Sprintf("of %d snapshots, commands are about %s until you use another", len(snapshots), snapshots[len(snapshots)-1].Label))
	}
	explorer := prompt.New(snapshots, cmd.OutOrStdout())
	switch {
	case len(h.commands) > 0:
		return explorer.Script(cmd.Context(), strings.NewReader(strings.Join(h.commands, "\n")))
	case cmd.InOrStdin() != os.Stdin || !isTerminal(os.Stdin) || !isTerminal(cmd.OutOrStdout()):
		return explorer.Script(cmd.Context(), cmd.InOrStdin())
	}
	history := ""
	if shelf := view.UserShelf(); shelf != "" {
		history = filepath.Join(string(shelf), "heap-history")
	}
	windUpInOwnTime(cmd.Context())
	return explorer.Interact(cmd.Context(), cmd.ErrOrStderr(), history)
}

// fitbitArguments takes the order of Fitbit's own tool, SNAPSHOT... APP.fba DEVICE, and returns the snapshots.
func (h *heapCommand) fitbitArguments(args []string) []string {
	at := slices.IndexFunc(args, func(arg string) bool { return strings.EqualFold(filepath.Ext(arg), ".fba") })
	if at < 1 || at < len(args)-2 || h.options.FBA != "" {
		return args
	}
	if last := args[len(args)-1]; at == len(args)-2 {
		if info, err := os.Stat(last); err == nil && !info.IsDir() || strings.ContainsAny(last, `./\`) || h.options.Device != "" {
			return args
		}
		h.options.Device = last
	}
	h.options.FBA = args[at]
	return args[:at]
}
