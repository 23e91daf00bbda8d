package main

import (
	"errors"
	"fmt"
	"io"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"

	"flamebook/importers"
	"flamebook/importers/live"
	"flamebook/model"
	"flamebook/model/export"
	"flamebook/model/query"
)

type recordCommand struct {
	live.Plan
	targetFiles []string
	strict      bool
}

func newRecordCommand() *cobra.Command {
	r := recordCommand{Plan: live.DefaultPlan()}
	cmd := &cobra.Command{
		Use:   "record [NAME=]URL... --store DIR",
		Short: "Collect profiles from running Go programs into a report store",
		Long: `Record asks the /debug/pprof endpoints of all the URLs at once, and prints the folder of each
report as it is stored. A target that fails is named on standard error and stops no other.
NAME is stored in place of the URL's host. A URL's user, password and query are never stored.`,
		Example: `  flamebook record :6060 --store reports
  flamebook record web=10.0.0.5:6060 db=10.0.0.6:6060 --profile cpu,heap --seconds 10 --every 1m --count 30 --store reports`,
		RunE: r.run,
	}
	flags := cmd.Flags()
	flags.SortFlags = false
	flags.StringArrayVar(&r.Stores, "store", nil, "write the reports under `DIR`; repeat it for more copies")
	flags.StringArrayVar(&r.targetFiles, "targets", nil, "record the URLs in this `FILE` too, one to a line; - is standard input")
	flags.StringSliceVar(&r.Profiles, "profile", nil, "record this `LIST` of "+strings.Join(live.Profiles(), ", ")+" (default cpu, or the URL's own)")
	flags.IntVar(&r.Seconds, "seconds", r.Seconds, "cover `N` seconds with each profile but heap and goroutine, which are snapshots; a URL's own seconds stand")
	flags.BoolVar(&r.GC, "gc", false, "make the program collect garbage for each heap and allocs profile, so that it is up to date")
	flags.DurationVar(&r.Every, "every", 0, "begin a round every `TIME`, such as 5m; without --count, until interrupted")
	flags.IntVar(&r.Count, "count", 0, "record `N` rounds; without --every, one every --seconds")
	flags.BoolVar(&r.strict, "strict", false, "take any profile that was not recorded for a failure")
	flags.DurationVar(&r.Timeout, "timeout", r.Timeout, "give up on a target that is silent for `TIME` beyond --seconds")
	flags.Var(quantity{&r.MaxReply, model.Bytes}, "max-reply", "limit: the size of one profile, packed or unpacked")
	return cmd
}

func readTargets(path string, stdin io.Reader) ([]string, error) {
	if path == importers.StdinPath {
		return live.ReadTargets(stdin)
	}
	return live.ReadTargetFile(path)
}

func (r *recordCommand) run(cmd *cobra.Command, args []string) error {
	r.Targets = args
	for _, file := range r.targetFiles {
		listed, err := readTargets(file, cmd.InOrStdin())
		if err != nil {
			return fmt.Errorf("--targets: %w", err)
		}
		r.Targets = append(r.Targets, listed...)
	}
	recording, err := live.Prepare(r.Plan)
	switch {
	case err != nil:
		return usage(err)
	case len(r.Stores) == 0:
		return usagef("say where to keep the profiles, with --store DIR")
	case r.Count == 0 && cmd.Flags().Changed("count"):
		return usagef("--count must be at least 1")
	}
	windUpInOwnTime(cmd.Context())
	var stored, failed, unstored int
	stderr := cmd.ErrOrStderr()
	progress := func(text string) {
		if isTerminal(stderr) {
			fmt.Fprint(stderr, "\r\033[K", text)
		}
	}
	progress(recording.Progress(0))
	err = recording.Run(cmd.Context(), func(result live.Result) {
		progress("")
		for _, folder := range result.Stores {
			fmt.Fprintln(cmd.OutOrStdout(), export.OneLine(filepath.Join(folder, filepath.FromSlash(result.Report.Folder()))))
		}
		switch {
		case result.Err == nil:
			stored++
		case result.Report == nil:
			failed++
		default:
			unstored++
		}
		if result.Err != nil {
			say(stderr, result.Err.Error())
		}
		if result.Stale != "" {
			say(stderr, result.Stale+"; --gc makes it do so")
		}
		progress(recording.Progress(stored + failed + unstored))
	})
	progress("")
	switch {
	case err != nil:
		return err
	case unstored > 0:
		return errors.New(query.Counted(unstored, "profile", "profiles") + " could not be written to every store")
	case cmd.Context().Err() != nil && (stored == 0 || r.Every == 0 || r.Count > 0): // an endless series ends no other way
		return cmd.Context().Err()
	case stored == 0:
		return errors.New("no profile could be recorded")
	case r.strict && failed > 0:
		return errors.New("--strict: not every profile was recorded")
	}
	return nil
}
