package main

import (
	"errors"
	"fmt"
	"io"
	"os"
	"runtime"
	"slices"

	"github.com/spf13/cobra"
	"golang.org/x/term"

	"flamebook/assets"
	"flamebook/importers"
	"flamebook/model"
	"flamebook/model/export"
	"flamebook/model/query"
	"flamebook/model/view"
)

// input is the flags that say how paths are read.
type input struct {
	options      importers.Options
	demo, strict bool
	connect      bool
}

func (in *input) addInput(cmd *cobra.Command) {
	flags := cmd.Flags()
	flags.SortFlags, in.options = false, importers.DefaultOptions()
	flags.BoolVar(&in.demo, "demo", false, "open the built-in collection")
	flags.BoolVar(&in.strict, "strict", false, "take a skipped or partly read member for a failure")
	flags.BoolVar(&in.connect, "connect", false, "let a saved view query the Pyroscope server that it names, without asking")
	flags.StringVar(&in.options.SymFS, "symfs", "", "look for binaries by their recorded paths under `DIR`")
	flags.Var(symbolPaths{&in.options}, "symbols", "take names from this binary, debug file or source map, or from those in this folder; can be repeated")
	flags.BoolVar(&in.options.Debuginfod, "debuginfod", false, "ask the servers of DEBUGINFOD_URLS for the symbols that are missing")
	flags.VarPF(inlining{&in.options.Inline}, "inline", "", "give inlined functions frames in perf.data too; --inline=false leaves them in their callers in every format").NoOptDefVal = "true"
	flags.StringVar(&in.options.FBA, "fba", "", "name a JerryScript heap's functions from this Fitbit app `FILE`")
	flags.StringVar(&in.options.Device, "device", "", "use the build for the device with this `NAME` in that app")
	for _, limit := range in.options.Limits.Flags() {
		flags.Var(quantity{limit.Value, limit.Unit}, limit.Name, "limit: "+limit.Help)
	}
}

// open reads the paths, and names on standard error what could not be read.
func (in *input) open(cmd *cobra.Command, paths []string) (c *model.Collection, err error) {
	ctx, stderr, loader := cmd.Context(), cmd.ErrOrStderr(), importers.NewLoader(in.options)
	loader.Stdin = cmd.InOrStdin()
	if isTerminal(stderr) {
		loader.OnProgress = func(p importers.Progress) {
			if p.Downloading != "" {
				fmt.Fprint(stderr, "\r\033[KDownloading "+export.OneLine(p.Downloading))
				return
			}
			fmt.Fprintf(stderr, "\r\033[KReading: %.0f%%, %s", 100*p.Fraction, query.Counted(len(p.Collection.Entries), "entry", "entries"))
		}
	}
	if in.demo {
		loader.OpenBytes(ctx, assets.DemoName, assets.Demo)
	}
	// Fyne locks the main goroutine to its thread, which makes each wait for a worker costly.
	opened := make(chan *model.Collection)
	go func() { opened <- loader.Open(ctx, paths...) }()
	c = <-opened
	if isTerminal(stderr) {
		fmt.Fprint(stderr, "\r\033[K")
	}
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	runtime.GC() // so that the query takes the loader's memory, and not more
	for _, problem := range c.Skipped {
		say(stderr, "skipped "+problem.Path+": "+problem.Reason)
	}
	say(stderr, warningLines(c.Warnings)...)
	switch {
	case len(c.Entries) == 0:
		return nil, errors.New("no profile could be read")
	case in.strict && (len(c.Skipped) > 0 || slices.ContainsFunc(c.Entries, func(e *model.Entry) bool { return e.Partial })):
		return nil, errors.New("--strict: not every member was read whole")
	}
	return c, nil
}

// warningLines says once what many members say alike, as a fleet does of a missing binary.
func warningLines(warnings []model.Problem) (lines []string) {
	const many = 6
	counts := map[string]int{}
	for _, warning := range warnings {
		counts[warning.Reason]++
	}
	for _, warning := range warnings {
		switch count := counts[warning.Reason]; {
		case count >= many:
			lines, counts[warning.Reason] = append(lines, fmt.Sprintf("%s and %d more: %s", warning.Path, count-1, warning.Reason)), 0
		case count > 0:
			lines = append(lines, warning.Path+": "+warning.Reason)
		}
	}
	return lines
}

func isTerminal(w io.Writer) bool {
	file, is := w.(*os.File)
	return is && term.IsTerminal(int(file.Fd()))
}

// question is what most commands begin with: paths, and choices about them.
type question struct {
	input
	choices
	engine query.Engine
}

// addFlags adds the common flags, with those of the extras between the choices and the limits.
func (q *question) addFlags(cmd *cobra.Command, extras ...func()) {
	q.addRows(cmd)
	for _, add := range extras {
		add()
	}
	q.addInput(cmd)
}

// state reads the paths, and applies the flags on top of any saved view among them. The
// result is never a single row, and is a comparison only if the command can have one.
func (q *question) state(cmd *cobra.Command, args []string) (*model.Collection, view.State, error) {
	state, err := q.apply(view.State{})
	if err != nil {
		return nil, state, err
	}
	if len(args) == 0 && !q.demo {
		return nil, state, usagef("give a file, folder or archive to read, - for standard input, or --demo; see %s --help", cmd.CommandPath())
	}
	opening := view.Expand(args)
	say(cmd.ErrOrStderr(), opening.Notes...)
	if q.strict && len(opening.Notes) > 0 {
		return nil, state, errors.New("--strict: a saved view was not read whole")
	}
	if err := q.allowServers(cmd, opening.Servers); err != nil {
		return nil, state, err
	}
	c, err := q.open(cmd, opening.Paths)
	if err != nil || !opening.HasState {
		return c, state, err
	}
	saved := opening.State
	saved.Baseline.OneByOne = false
	if saved.Stepping() || cmd.Flags().Lookup("base") == nil {
		saved.Mode = view.Merge
	}
	repaired, notes, err := q.engine.AskRepaired(cmd.Context(), c, saved)
	say(cmd.ErrOrStderr(), notes...)
	if err != nil {
		return nil, state, err
	}
	if q.strict && len(notes) > 0 {
		return nil, state, errors.New("--strict: part of a saved view does not fit")
	}
	state, err = q.apply(repaired.State)
	return c, state, err
}

func (q *question) ask(cmd *cobra.Command, args []string) (*query.Answer, error) {
	c, state, err := q.state(cmd, args)
	if err != nil {
		return nil, err
	}
	return q.engine.Ask(cmd.Context(), c, state)
}

// askFigures is ask for a command that needs something to add up.
func (q *question) askFigures(cmd *cobra.Command, args []string) (*query.Answer, error) {
	c, state, err := q.state(cmd, args)
	if err != nil {
		return nil, err
	}
	return q.figures(cmd, c, state)
}

// figures fails if there is nothing to add up, and says on standard error what a reader must know.
func (q *question) figures(cmd *cobra.Command, c *model.Collection, state view.State) (*query.Answer, error) {
	answer, err := q.engine.Ask(cmd.Context(), c, state)
	if err != nil {
		return nil, err
	}
	if err := answer.Vacancy(); err != nil {
		return nil, err
	}
	say(cmd.ErrOrStderr(), answer.Caveats()...)
	return answer, nil
}
