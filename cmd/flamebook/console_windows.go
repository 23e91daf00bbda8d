package main

import "golang.org/x/sys/windows"

// The line of progress is erased by an escape sequence, which a console prints as text unless it is told otherwise.
func init() {
	var mode uint32
	if windows.GetConsoleMode(windows.Stderr, &mode) == nil {
		_ = windows.SetConsoleMode(windows.Stderr, mode|windows.ENABLE_VIRTUAL_TERMINAL_PROCESSING) // every Windows that Go runs on has it
	}
}
