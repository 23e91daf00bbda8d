// Flamebook views collections of profiles as flamegraphs, in a window or on the command line.
package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"runtime/debug"
	"strings"

	"flamebook/model/export"
	"flamebook/model/grid"
	"flamebook/model/query"
)

// The exit statuses. Scripts depend on them.
const (
	exitDone = iota
	exitFailed
	exitUsage
	exitRegression
)

// exitError gives a failure another status than exitFailed.
type exitError struct {
	error
	status int
}

func (e exitError) Unwrap() error { return e.error }

func usage(err error) error { return exitError{err, exitUsage} }

func usagef(format string, args ...any) error { return usage(fmt.Errorf(format, args...)) }

func main() {
	if os.Getenv("GOGC") == "" {
		debug.SetGCPercent(35) // the model holds few pointers, so collecting often costs little
	}
	os.Exit(run(interruptible(os.Stderr), os.Args[1:], os.Stdin, os.Stdout, os.Stderr))
}

func run(ctx context.Context, args []string, stdin io.Reader, stdout, stderr io.Writer) int {
	root := newRoot()
	root.SetArgs(args)
	root.SetIn(stdin)
	root.SetOut(stdout)
	root.SetErr(stderr)
	err := root.ExecuteContext(ctx)
	if err == nil {
		return exitDone
	}
	if errors.Is(err, context.Canceled) {
		err = errors.New(interrupted)
	}
	say(stderr, err.Error())
	if syntax, is := errors.AsType[*grid.SyntaxError](err); is {
		fmt.Fprintf(stderr, "  %s\n  %s^\n", export.OneLine(syntax.Expression), strings.Repeat(" ", syntax.At))
	}
	if exit, is := errors.AsType[exitError](err); is {
		return exit.status
	}
	if _, is := errors.AsType[*query.UsageError](err); is {
		return exitUsage
	}
	return exitFailed
}

// say writes remarks to standard error, one to a line.
func say(stderr io.Writer, remarks ...string) {
	for _, remark := range remarks {
		fmt.Fprintln(stderr, "flamebook:", export.OneLine(remark))
	}
}
