package main

import (
	"context"
	"io"
	"os"
	"os/signal"
	"syscall"
	"time"
)

// windUpTime is how long an interrupted command has to remove its temporary files.
const windUpTime = 250 * time.Millisecond

const interrupted = "interrupted"

type keepRunningKey struct{}

// interruptible returns a context that a signal cancels. The program then ends within a moment,
// even in a sort, a read or a write that no context reaches. A second signal ends it at once.
func interruptible(stderr io.Writer) context.Context {
	signalled, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	context.AfterFunc(signalled, stop)
	keepRunning := context.AfterFunc(signalled, func() {
		time.Sleep(windUpTime)
		time.AfterFunc(windUpTime, func() { os.Exit(exitFailed) }) // standard error may be a full pipe
		say(stderr, interrupted)
		os.Exit(exitFailed)
	})
	return context.WithValue(signalled, keepRunningKey{}, keepRunning)
}

// windUpInOwnTime is for a command that has something to save, or a terminal to restore, when it is interrupted.
func windUpInOwnTime(ctx context.Context) {
	if keepRunning, is := ctx.Value(keepRunningKey{}).(func() bool); is {
		keepRunning()
	}
}
