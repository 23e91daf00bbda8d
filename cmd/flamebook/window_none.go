//go:build !cgo || nogui

package main

import (
	"errors"

	"github.com/spf13/cobra"
)

func openWindow(*cobra.Command, *question, []string) error {
	return errors.New("this build has no window; use a command such as list or top, and see flamebook --help")
}
