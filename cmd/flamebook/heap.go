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
	"flamebook/model"
	"flamebook/model/grid"
	"flamebook/model/heap"
	"flamebook/model/view"
)

type heapCommand struct {
	question
	commands []string
}

func newHeapCommand() *cobra.Command {
	var h heapCommand
	cmd := &cobra.Command{
		Use:   "heap PATH [-c COMMAND]",
		Short: "Explore the objects of a heap snapshot at a prompt",
		Long:  "Explore the objects of a heap snapshot at a prompt. Its commands are:\n\n" + prompt.Help(),
		Example: `  flamebook heap after.heapsnapshot
  flamebook heap after.heapsnapshot -c 'classes -n 5' -c 'path Order'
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
	g, err := h.graph(cmd, args)
	if err != nil {
		return err
	}
	explorer := prompt.New(g, cmd.OutOrStdout())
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

// graph returns that of the one heap snapshot in the working set.
func (h *heapCommand) graph(cmd *cobra.Command, args []string) (*heap.Graph, error) {
	const mostNamed = 10
	answer, err := h.ask(cmd, args)
	if err != nil {
		return nil, err
	}
	snapshots := slices.DeleteFunc(grid.Entries(answer.Table.Working), func(e *model.Entry) bool { return e.Heap == nil })
	switch len(snapshots) {
	case 0:
		return nil, errors.New("the working set holds no heap snapshot")
	case 1:
		return snapshots[0].Heap.Graph(cmd.Context())
	}
	var keys []string
	for _, e := range snapshots[:min(len(snapshots), mostNamed)] {
		keys = append(keys, fmt.Sprintf("%q", e.Key))
	}
	return nil, usagef("there are %d heap snapshots; choose one with --where, or with --entry and a key such as %s", len(snapshots), strings.Join(keys, ", "))
}
