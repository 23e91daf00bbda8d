//go:build ignore

// Mill hangs, with more goroutines at each dump. With an argument, it writes an execution trace of some work.
package main

import (
	"context"
	"io"
	"os"
	"runtime/pprof"
	"runtime/trace"
	"sync"
	"time"
)

var sluice sync.Mutex

func grind(until time.Time) {
	sluice.Lock()
	defer sluice.Unlock()
	for time.Now().Before(until) {
	}
}

func await(sacks chan int) { <-sacks }

func main() {
	if len(os.Args) > 1 {
		work()
		return
	}
	sluice.Lock()
	go grind(time.Now())
	for range 3 {
		go await(make(chan int))
		time.Sleep(50 * time.Millisecond)
		pprof.Lookup("goroutine").WriteTo(os.Stdout, 2)
	}
}

func work() {
	pprof.StartCPUProfile(io.Discard)
	trace.Start(os.Stdout)
	defer trace.Stop()
	var millers sync.WaitGroup
	for i := range 3 {
		millers.Go(func() {
			trace.WithRegion(context.Background(), "shift", func() { grind(time.Now().Add(time.Duration(i+1) * 60 * time.Millisecond)) })
			time.Sleep(10 * time.Millisecond)
		})
	}
	millers.Wait()
}
