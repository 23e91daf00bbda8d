package main

import (
	"bufio"
	"errors"
	"fmt"
	"os"
	"strings"

	"github.com/spf13/cobra"

	"flamebook/model/export"
)

// allowServers fails unless the user agrees to the servers that a saved view names. Anyone may have written that file.
func (in *input) allowServers(cmd *cobra.Command, servers []string) error {
	if len(servers) == 0 || in.connect {
		return nil
	}
	named := export.OneLine(strings.Join(servers, " and "))
	keyboard, isFile := cmd.InOrStdin().(*os.File)
	if !isFile || !isTerminal(keyboard) || !isTerminal(cmd.ErrOrStderr()) {
		return usagef("the saved view queries %s; add --connect to allow that", named)
	}
	fmt.Fprintf(cmd.ErrOrStderr(), "The saved view queries %s. Connect? [y/N] ", named)
	answers := make(chan string, 1)
	go func() {
		line, _ := bufio.NewReader(keyboard).ReadString('\n') // no answer is a no
		answers <- strings.ToLower(strings.TrimSpace(line))
	}()
	select {
	case <-cmd.Context().Done():
		return cmd.Context().Err()
	case answer := <-answers:
		if answer != "y" && answer != "yes" {
			return errors.New("the saved view was not opened")
		}
		return nil
	}
}
