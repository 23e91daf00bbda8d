// Package quiet silences the standard logger while packages are initialized. Fyne complains
// there about the C locale, which would end up in the output of every command.
//
// Go initializes packages in the order of their paths where imports leave a choice, so this
// one comes before Fyne's as long as it imports nothing that they do not.
package quiet

import (
	"io"
	"log"
	"os"
)

func init() { log.SetOutput(io.Discard) }

// End lets the logger write again.
func End() { log.SetOutput(os.Stderr) }
