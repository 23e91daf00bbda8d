// Package desktop runs the real window on a display of its own, and works it as a user
// would. It needs Xvfb, openbox and xdotool.
package desktop

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"time"

	"flamebook/testdata/kit"
)

// patience is generous, since it is only ever used up when something is wrong.
const patience = 90 * time.Second

// Desktop is a display with a window manager, and a user's folders.
type Desktop struct {
	t       kit.Failer
	env     []string
	started []*exec.Cmd
}

// Start starts a desktop whose user keeps their settings under the given folder.
func Start(t kit.Failer, home string) *Desktop {
	t.Helper()
	d := &Desktop{t: t, env: append(os.Environ(),
		"GSETTINGS_BACKEND=memory", "NO_AT_BRIDGE=1", "GTK_USE_PORTAL=0", "FLAMEBOOK_CHECK_THREADS=1", "FYNE_SCALE=1", "DBUS_SESSION_BUS_ADDRESS=disabled:",
		"XDG_CONFIG_HOME="+filepath.Join(home, "config"), "XDG_DATA_HOME="+filepath.Join(home, "data"), "XDG_CACHE_HOME="+filepath.Join(home, "cache"))}
	server := exec.Command("Xvfb", "-displayfd", "1", "-screen", "0", "1700x1100x24", "-dpi", "96", "-nolisten", "tcp", "-noreset")
	announced, err := server.StdoutPipe()
	kit.Must(t, err)
	d.start(server)
	number, err := bufio.NewReader(announced).ReadString('\n')
	kit.Must(t, err)
	d.env = append(d.env, "DISPLAY=:"+strings.TrimSpace(number))
	d.start(exec.Command("openbox"))
	d.Until("the window manager runs", func() bool { _, err := d.try("xdotool", "get_num_desktops"); return err == nil })
	return d
}

func (d *Desktop) start(command *exec.Cmd) {
	d.t.Helper()
	command.Env = d.env
	kit.Must(d.t, command.Start())
	d.started = append(d.started, command)
}

// Stop ends all that was started.
func (d *Desktop) Stop() {
	for _, command := range d.started[1:] {
		_ = command.Process.Kill() // it may have ended by itself
	}
	_ = d.started[0].Process.Signal(os.Interrupt) // so that the server removes its socket
	_ = d.started[0].Wait()
}

func (d *Desktop) try(program string, args ...string) (string, error) {
	command := exec.Command(program, args...)
	command.Env = d.env
	out, err := command.CombinedOutput()
	if err != nil {
		err = fmt.Errorf("%s %q: %w: %s", program, args, err, out)
	}
	return strings.TrimSpace(string(out)), err
}

// Do runs xdotool.
func (d *Desktop) Do(args ...string) {
	d.t.Helper()
	_, err := d.try("xdotool", args...)
	kit.Must(d.t, err)
}

// Keys presses keys one after another.
func (d *Desktop) Keys(keys ...string) { d.Do(append([]string{"key", "--delay", "60"}, keys...)...) }

// Type types a text.
func (d *Desktop) Type(text string) { d.Do("type", "--delay", "30", text) }

// Until waits for something to hold.
func (d *Desktop) Until(what string, holds func() bool) {
	d.t.Helper()
	for deadline := time.Now().Add(patience); !holds(); time.Sleep(50 * time.Millisecond) {
		if time.Now().After(deadline) {
			active, _ := d.try("xdotool", "getactivewindow", "getwindowname")
			d.t.Fatalf("it never came to pass that %s; the active window is %q", what, active)
		}
	}
}

// Windows returns the ids of the visible windows whose titles match a regular expression.
func (d *Desktop) Windows(title string) []string {
	found, err := d.try("xdotool", "search", "--onlyvisible", "--name", title)
	if err != nil {
		return nil
	}
	return strings.Fields(found)
}

// Activate waits for a window, gives it the keyboard, and returns its id.
func (d *Desktop) Activate(title string) (id string) {
	d.t.Helper()
	d.Until("a window "+title+" has the keyboard", func() bool {
		ids := d.Windows(title)
		if len(ids) == 0 {
			return false
		}
		id = ids[0]
		active, _ := d.try("xdotool", "windowactivate", id, "getwindowfocus")
		return active == id
	})
	return id
}

// Answer types a path into a native file dialog.
func (d *Desktop) Answer(title, path string) {
	d.t.Helper()
	d.Activate(title)
	time.Sleep(time.Second) // GTK fills the dialog after showing it
	d.Keys("ctrl+l", "ctrl+a")
	d.Type(path)
	d.Until("the dialog closes", func() bool {
		time.Sleep(time.Second)
		if len(d.Windows(title)) == 0 {
			return true
		}
		d.Keys("Return")
		return false
	})
}

// Window is a running Flamebook.
type Window struct {
	*Desktop
	Command *exec.Cmd

	id     string
	output bytes.Buffer
}

// Open starts a program, and waits for its window.
func (d *Desktop) Open(program string, args ...string) *Window {
	d.t.Helper()
	w := &Window{Desktop: d, Command: exec.Command(program, args...)}
	w.Command.Stdout, w.Command.Stderr = &w.output, &w.output
	d.start(w.Command)
	w.Focus()
	return w
}

// Focus gives the window the keyboard.
func (w *Window) Focus() { w.id = w.Activate("Flamebook$") }

// Title returns the window's title.
func (w *Window) Title() string {
	title, _ := w.try("xdotool", "getwindowname", w.id)
	return title
}

// Expect waits for the title, without the program's name at its end.
func (w *Window) Expect(title string) {
	w.t.Helper()
	w.Until("the title is "+title, func() bool { return strings.TrimSuffix(w.Title(), " · Flamebook") == title })
}

// Click clicks a point of the window some times.
func (w *Window) Click(x, y, times int) {
	w.Do("mousemove", "--window", w.id, fmt.Sprint(x), fmt.Sprint(y), "sleep", "0.3", "click", "--repeat", fmt.Sprint(times), "--delay", "40", "1")
}

// Drop drops files on the window, as a file manager does.
func (w *Window) Drop(paths ...string) {
	w.t.Helper()
	_, err := w.try("env", append([]string{"DROP_FILES_TIMEOUT=90", "/usr/bin/python3", kit.Fixture("tools/drop-files"), "Flamebook"}, paths...)...)
	kit.Must(w.t, err)
}

// Quit presses Ctrl+Q, and fails unless the program ends well and without complaint.
func (w *Window) Quit() {
	w.t.Helper()
	w.Keys("ctrl+q")
	w.ExpectExit(0)
}

// Signal sends the program a signal.
func (w *Window) Signal(signal os.Signal) {
	w.t.Helper()
	kit.Must(w.t, w.Command.Process.Signal(signal))
}

// Output returns what the program wrote. Call it only after the program has ended.
func (w *Window) Output() string { return w.output.String() }

// ExpectExit waits for the program to end, and fails unless it has the given status and no complaint.
func (w *Window) ExpectExit(status int) {
	w.t.Helper()
	defer time.AfterFunc(patience, func() { _ = w.Command.Process.Kill() }).Stop()
	waitErr := w.Command.Wait()
	var err error
	if got := w.Command.ProcessState.ExitCode(); got != status {
		err = errors.Join(fmt.Errorf("the exit status is %d, not %d", got, status), waitErr)
	}
	for _, complaint := range []string{"DATA RACE", "Fyne call thread", "Preferences", "panic"} {
		if strings.Contains(w.output.String(), complaint) {
			err = errors.Join(err, errors.New(complaint))
		}
	}
	if err != nil {
		w.t.Fatalf("%v\n%s", err, &w.output)
	}
}
