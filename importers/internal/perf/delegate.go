package perf

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strings"

	"flamebook/importers/internal/shared/member"
	"flamebook/importers/internal/shared/symbols"
	"flamebook/importers/internal/shared/text"
	"flamebook/model"
)

// scriptFields also names some that are printed anyway: once any is named, perf leaves
// these out for tracepoints.
const scriptFields = "+pid,+period,+ip,+sym,+dso"

const scriptAdvice = "perf script -F " + scriptFields + " --ns, run on the recorded machine"

// perfFailure is why perf gave no samples. The builder then has no entries yet.
type perfFailure struct{ reason string }

func (f perfFailure) Error() string { return f.reason + "; open the output of " + scriptAdvice }

// readThroughPerf has an installed perf unwind the stacks, and reads its text as it comes.
func readThroughPerf(m *member.Member, b *model.Builder, in source, file *dataFile) error {
	program, err := exec.LookPath("perf")
	if err != nil {
		return perfFailure{"perf is not installed"}
	}
	path, remove, err := in.onDisk()
	if err != nil {
		return perfFailure{"no copy could be made for it: " + err.Error()}
	}
	defer remove()
	arguments := []string{"script", "-i", path, "-F", scriptFields, "--ns", "--show-task-events", "--show-lost-events", "--show-switch-events"}
	if m.Inline != member.InlineByFormat {
		arguments = append(arguments, "--no-inline")
	}
	if m.SymFS != "" {
		arguments = append(arguments, "--symfs", m.SymFS)
	}
	ctx, stop := context.WithCancel(m.Context)
	defer stop()
	command := exec.CommandContext(ctx, program, arguments...)
	command.Env = append(os.Environ(), "DEBUGINFOD_URLS=") // or perf would fetch symbols over the network
	var said complaint
	command.Stderr = &said
	output, err := command.StdoutPipe()
	if err == nil {
		err = command.Start()
	}
	if err != nil {
		return perfFailure{"perf did not start: " + err.Error()}
	}

	s := newScript(b, layout{anchor: byTime})
	file.describe(s.recording)
	s.places.binaries = newBinaries(m, b, file)
	for _, a := range file.attributes {
		s.recording.Event(a.name, true)
	}
	err = s.read(text.NewLines(output, m.Limits))
	if err != nil {
		stop()
	}
	if exit := command.Wait(); m.Context.Err() != nil {
		return m.Context.Err()
	} else if err == nil && exit != nil {
		err = errors.New("perf failed: " + said.or(exit.Error()))
	}
	if s.recording.Samples() == 0 && b.Err() == nil {
		return perfFailure{"perf gave no samples: " + said.or("it did not say why")}
	}
	if err := m.Salvage(b, cmp.Or(file.damage, err, file.checkCount(m, s.recording.Samples())), true); err != nil {
		return err
	}
	s.finish("their callers can be missing too; " + symbols.Advice)
	return nil
}

// checkCount finds what perf passes over in silence, such as the cut end of a pipe's recording.
func (f *dataFile) checkCount(m *member.Member, printed int) error {
	recorded := 0
	err := f.eachRecord(m, func(r record) error {
		if r.kind == sampleRecord {
			recorded++
		}
		return nil
	})
	if err == nil && printed < recorded {
		return fmt.Errorf("perf printed only %d of the %d samples", printed, recorded)
	}
	return err
}

// onDisk returns a path that perf can read, and how to clean up after it.
func (s source) onDisk() (path string, remove func(), err error) {
	if s.path != "" {
		path, err = filepath.Abs(s.path)
		return path, func() {}, err
	}
	file, err := os.CreateTemp("", "flamebook-")
	if err != nil {
		return "", nil, err
	}
	remove = func() { os.Remove(file.Name()) }
	_, err = io.Copy(file, io.NewSectionReader(s, 0, s.Size()))
	err = errors.Join(err, file.Close())
	if err != nil {
		remove()
	}
	return file.Name(), remove, err
}

// complaint keeps the start of what perf writes to standard error.
type complaint struct{ start []byte }

func (c *complaint) Write(p []byte) (int, error) {
	const longest = 400
	c.start = append(c.start, p[:min(len(p), longest-len(c.start))]...)
	return len(p), nil
}

func (c *complaint) or(fallback string) string {
	if words := strings.Fields(string(c.start)); len(words) > 0 {
		return strings.Join(words, " ")
	}
	return fallback
}
