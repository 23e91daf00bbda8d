package main

import (
	"errors"

	"github.com/spf13/cobra"

	"flamebook/model/export"
)

const standardOutput = "-"

type exportCommand struct {
	question
	export.Options
	output, format string
}

func newExportCommand() *cobra.Command {
	var e exportCommand
	cmd := &cobra.Command{
		Use:   "export PATH... -o FILE",
		Short: "Write the merged working set, or each of its rows, as a profile, a picture, a page or a bundle",
		Example: `  flamebook export --demo --where 'dir1=cpu dir2=v2' -o default.pgo
  flamebook export --demo --base dir2=v1 -o change.html
  flamebook export perf.data --group-by process --each --to folded -o processes.zip`,
		RunE: e.run,
	}
	var names []string
	for _, format := range export.Formats {
		names = append(names, format.Name)
	}
	flags := cmd.Flags()
	flags.StringVarP(&e.output, "output", "o", "", "write to `FILE`, or with -, to standard output")
	addOneOf(cmd, &e.format, "to", "the format, if the file's extension does not say it", append(names, export.Bundle.Name)...)
	flags.BoolVar(&e.Each, "each", false, "write one file for each row, into a folder or a .zip, .tar, .tar.gz or .tar.zst")
	flags.BoolVar(&e.Separate, "separate", false, "keep the entries of one about:memory report apart, as processes")
	flags.IntVar(&e.Width, "width", 1400, "make a picture `N` units wide")
	flags.BoolVar(&e.Dark, "dark", false, "draw a picture in the dark theme")
	e.addFlags(cmd, e.addMean, e.addBaseline, e.addLook)
	return cmd
}

func (e *exportCommand) run(cmd *cobra.Command, args []string) error {
	if err := e.check(); err != nil {
		return usage(err)
	}
	c, state, err := e.state(cmd, args)
	if err != nil {
		return err
	}
	var notes []string
	e.Inputs = args
	if e.output == standardOutput {
		notes, err = export.Write(cmd.Context(), cmd.OutOrStdout(), c, state, e.Options)
	} else {
		notes, err = export.Save(cmd.Context(), e.output, c, state, e.Options)
	}
	if err == nil {
		say(cmd.ErrOrStderr(), notes...)
	}
	return err
}

func (e *exportCommand) check() error {
	const narrowest, widest = 100, 20_000
	e.Format = export.Named(e.format)
	if e.Format == nil && e.Each {
		e.Format = export.Formats[0]
	} else if e.Format == nil {
		e.Format = export.ForPath(e.output)
	}
	switch {
	case e.output == "":
		return errors.New("say where to write, with -o FILE or -o -")
	case e.Format == nil:
		return errors.New("the output's name does not tell its format; give one with --to")
	case e.Width < narrowest || e.Width > widest:
		return errors.New("--width must be from 100 to 20000")
	}
	return nil
}
