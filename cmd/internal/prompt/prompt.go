// Package prompt explores object graphs by typed commands.
package prompt

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"

	"github.com/peterh/liner"

	"flamebook/model/export"
	"flamebook/model/heap"
	"flamebook/model/query"
)

// Explorer answers commands about one snapshot at a time.
type Explorer struct {
	snapshots []query.Snapshot
	current   int
	// graph is the current snapshot's, or nil until a command needs it.
	graph *heap.Graph
	out   *bufio.Writer
}

// New returns an explorer that begins at the last of some snapshots, and writes its answers to out.
func New(snapshots []query.Snapshot, out io.Writer) *Explorer {
	return &Explorer{snapshots: snapshots, current: len(snapshots) - 1, out: bufio.NewWriter(out)}
}

// Script runs one command for each line, until the first that fails.
func (e *Explorer) Script(ctx context.Context, commands io.Reader) error {
	lines := bufio.NewScanner(commands)
	for lines.Scan() && ctx.Err() == nil {
		if err := e.run(ctx, lines.Text()); errors.Is(err, errQuit) {
			return nil
		} else if err != nil {
			return err
		}
	}
	return errors.Join(lines.Err(), ctx.Err())
}

// Interact reads commands from the terminal until the user leaves. History is the file
// that keeps them between sessions, or empty.
func (e *Explorer) Interact(ctx context.Context, complaints io.Writer, history string) error {
	terminal := liner.NewLiner()
	defer func() { _ = terminal.Close() }() // it only restores the terminal's mode
	terminal.SetCtrlCAborts(true)
	terminal.SetTabCompletionStyle(liner.TabPrints)
	terminal.SetCompleter(e.complete)
	if file, err := os.Open(history); err == nil {
		_, _ = terminal.ReadHistory(file) // a damaged history is only shorter
		_ = file.Close()
	}
	defer func() {
		if err := saveHistory(terminal, history); err != nil {
			fmt.Fprintln(complaints, "the history was not saved:", err)
		}
	}()
	fmt.Fprintln(complaints, "Type help for the commands, Tab to complete, and Ctrl+D to leave.")
	for {
		line, err := readLine(ctx, terminal)
		switch {
		case errors.Is(err, liner.ErrPromptAborted), err == nil && strings.TrimSpace(line) == "":
			continue
		case errors.Is(err, io.EOF):
			fmt.Fprintln(complaints)
			return nil
		case err != nil:
			return err
		}
		terminal.AppendHistory(line)
		if err := e.run(ctx, line); errors.Is(err, errQuit) {
			return nil
		} else if err != nil {
			fmt.Fprintln(complaints, export.OneLine(err.Error()))
		}
	}
}

// readLine returns early on a signal, so that the terminal's mode is restored before the program ends.
func readLine(ctx context.Context, terminal *liner.State) (string, error) {
	type typed struct {
		line string
		err  error
	}
	done := make(chan typed, 1)
	go func() {
		line, err := terminal.Prompt("heap> ")
		done <- typed{line, err}
	}()
	select {
	case t := <-done:
		return t.line, t.err
	case <-ctx.Done():
		return "", ctx.Err()
	}
}

// saveHistory keeps the file private, since what is searched for in a heap may be a secret.
func saveHistory(terminal *liner.State, path string) error {
	if path == "" {
		return nil
	}
	var lines strings.Builder
	if _, err := terminal.WriteHistory(&lines); err != nil {
		return err
	}
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return err
	}
	return os.WriteFile(path, []byte(lines.String()), 0o600)
}
