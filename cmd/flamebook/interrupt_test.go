//go:build unix

package main

import (
	"bytes"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"flamebook/testdata/kit"
)

const commandLineVariable = "FLAMEBOOK_TEST_COMMAND_LINE"

// asProgram makes the test's own process the program, if it was started for that.
func asProgram() {
	if line := os.Getenv(commandLineVariable); line != "" {
		os.Args = append(os.Args[:1], strings.Fields(line)...)
		main()
	}
}

// A pipe that nobody reads stands for any work that does not look at its context.
func TestAnInterruptEndsACommandThatIsStuck(t *testing.T) {
	asProgram()
	folder := t.TempDir()
	var folded bytes.Buffer
	for i := range 5000 {
		fmt.Fprintf(&folded, "main;%s%d 1\n", strings.Repeat("work", 20), i)
	}
	profile := kit.WriteFile(t, folder, "wide.folded", folded.Bytes())
	for _, line := range []string{"top -n 0", "export --to folded -o -"} {
		command := exec.Command(os.Args[0], "-test.run=^"+t.Name()+"$")
		var stderr bytes.Buffer
		command.Env, command.Stderr = append(os.Environ(), commandLineVariable+"="+line+" "+filepath.Base(profile)), &stderr
		command.Dir = folder
		stdout, err := command.StdoutPipe()
		kit.Must(t, err)
		kit.Must(t, command.Start())
		_, err = stdout.Read(make([]byte, 1))
		kit.Must(t, err)
		kit.Must(t, command.Process.Signal(os.Interrupt))
		hung := time.AfterFunc(30*time.Second, func() { _ = command.Process.Kill() })
		_ = command.Wait() // its status is looked at below
		hung.Stop()
		kit.Equal(t, line+": status", command.ProcessState.ExitCode(), exitFailed)
		kit.Equal(t, line+": complaint", stderr.String(), "flamebook: interrupted\n")
	}
}

func TestAnExportClearsWhatAKilledOneLeft(t *testing.T) {
	inFleet(t)
	for _, c := range []struct{ flags, folder string }{{"-o out/all.svg", "out"}, {"--each -o each", "each/old"}} {
		leftover := kit.WriteFile(t, c.folder, ".flamebook-part-ABCDEFG234", []byte("<svg"))
		kit.Equal(t, "status", flamebook(t, "export fleet "+c.flags, "").status, exitDone)
		_, err := os.Stat(leftover)
		kit.Equal(t, c.flags+": it is gone", os.IsNotExist(err), true)
	}
}
