//go:build cgo && !nogui

package ui

import (
	"context"
	"log"
	"os"
	"os/signal"
	"syscall"
	"time"
)

const (
	// quitLimit is how long quitting may take. It usually takes a fraction of a second.
	quitLimit = 10 * time.Second
	// hurriedQuitLimit is what is left after a second signal: enough to remember the view.
	hurriedQuitLimit = time.Second
)

// guardExit sees to it that quitting ends the process, whatever hangs: a graphics driver, a
// disk or Fyne. Quitting begins when ctx is done, and a signal calls beginQuit. Fyne takes
// these signals too and never lets go of them, so a second one would not kill by itself.
func guardExit(ctx context.Context, beginQuit func()) (stop func()) {
	signals, stopped := make(chan os.Signal, 2), make(chan struct{})
	signal.Notify(signals, os.Interrupt, syscall.SIGTERM)
	go func() {
		quitting, received := ctx.Done(), 0
		var limit, hurriedLimit <-chan time.Time
		for {
			select {
			case <-stopped:
				return
			case <-quitting:
				quitting, limit = nil, time.After(quitLimit)
			case <-signals:
				beginQuit()
				received++
				if received == 2 {
					hurriedLimit = time.After(hurriedQuitLimit)
				}
			case <-limit:
				log.Fatal("flamebook: gave up waiting for the window to close")
			case <-hurriedLimit:
				log.Fatal("flamebook: interrupted while the window was closing")
			}
		}
	}()
	return func() {
		signal.Stop(signals)
		close(stopped)
	}
}
