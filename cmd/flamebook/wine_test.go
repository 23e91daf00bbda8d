//go:build wine

// These tests run what make windows built. make wine runs them.

package main

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"net/http/httptest"
	"net/http/pprof"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"flamebook/testdata/desktop"
	"flamebook/testdata/kit"
	"flamebook/testdata/load"
)

func built(name string) string { return kit.Fixture("../build/" + name) }

// onDrive returns the path that Wine has for an absolute one.
func onDrive(path string) string { return "Z:" + strings.ReplaceAll(path, "/", `\`) }

// startWine gives the test a Wine server, which ends with it.
func startWine(t *testing.T) {
	t.Setenv("WINEPREFIX", built("wine"))
	t.Setenv("WINEDEBUG", "-all")
	t.Setenv("WINEDLLOVERRIDES", "mscoree,mshtml,winemenubuilder.exe=") // no Mono, no Gecko, and nothing in the user's menus
	t.Setenv("LC_ALL", "C.UTF-8")
	t.Setenv("DISPLAY", "")
	kit.Must(t, os.MkdirAll(built("wine"), 0o755))
	kit.Must(t, exec.Command("wineserver", "--persistent").Run())
	t.Cleanup(func() {
		kit.Must(t, exec.Command("wineserver", "--kill").Run())
		kit.Must(t, exec.Command("wineserver", "--wait").Run())
	})
	kit.Must(t, exec.Command("wine", "wineboot").Run())
	library := built("wine/drive_c/windows/system32/bcryptprimitives.dll")
	if _, err := os.Stat(library); err != nil {
		kit.Run(t, ".", "x86_64-w64-mingw32-gcc", "-shared", "-o", library, kit.Fixture("wine/bcryptprimitives.def"))
	}
}

func underWine(t *testing.T, args ...string) outcome {
	var stdout, stderr bytes.Buffer
	command := exec.CommandContext(t.Context(), "wine", append([]string{built("windows/flamebook.exe")}, args...)...)
	command.Stdout, command.Stderr = &stdout, &stderr
	if err := command.Run(); !errors.As(err, new(*exec.ExitError)) {
		kit.Must(t, err)
	}
	return outcome{command.ProcessState.ExitCode(), stdout.String(), stderr.String()}
}

// expectAlike fails unless both builds end with the status, and write the same.
func expectAlike(t *testing.T, status int, windowsLine, nativeLine string) {
	t.Helper()
	got, want := underWine(t, strings.Fields(windowsLine)...), withArguments(t, strings.Fields(nativeLine)...)
	if got.status != status || want.status != status {
		t.Fatalf("%s: the statuses are %d and natively %d, not %d\n%s%s", windowsLine, got.status, want.status, status, got.stderr, want.stderr)
	}
	kit.Equal(t, windowsLine, got.stdout, want.stdout)
}

func TestCommandsUnderWine(t *testing.T) {
	startWine(t)
	for name, test := range map[string]func(*testing.T){
		"released runs": releasedRunsAgree, "formats": formatsAgree, "analyses": analysesAgree, "exports": exportsAgree,
		"wildcards": wildcardsAreExpanded, "spooling": noSpooledFileStays, "loops": aLoopIsNamed, "servers": serversAreRead,
	} {
		t.Run(name, test)
	}
}

func releasedRunsAgree(t *testing.T) {
	t.Chdir(kit.Fixture(""))
	var runs []releasedRun
	kit.Must(t, json.Unmarshal(kit.ReadFile(t, "release/runs.golden"), &runs))
	for _, released := range runs {
		line := strings.Join(released.Args, " ")
		got := underWine(t, released.Args...)
		kit.Equal(t, "the status of "+line, got.status, released.Status)
		if released.JSON != nil {
			kit.Equal(t, "breaks of "+line, jsonBreaks(t, released.Args[0], released.JSON, []byte(got.stdout)), nil)
		}
	}
}

// formatsAgree reads each fixture that has a golden result.
func formatsAgree(t *testing.T) {
	t.Chdir(kit.Fixture(""))
	goldens, err := filepath.Glob("*/*.*.golden")
	kit.Must(t, err)
	read := 0
	for _, golden := range goldens {
		fixture := strings.TrimSuffix(golden, ".golden")
		if _, err := os.Stat(fixture); err == nil {
			line := "export --each --to folded -o - --symfs perf/symfs "
			expectAlike(t, exitDone, line+strings.ReplaceAll(fixture, "/", `\`), line+fixture)
			read++
		}
	}
	if read < 30 {
		t.Fatalf("only %d fixtures were found", read)
	}
}

func analysesAgree(t *testing.T) {
	t.Chdir(kit.Fixture(""))
	for line, status := range map[string]int{
		"list --demo":                                         exitDone,
		"top --demo":                                          exitDone,
		"findings --demo":                                     exitDone,
		"outliers --demo --cluster":                           exitDone,
		"trend --demo --measure goroutine":                    exitDone,
		"diff --demo --base version=v1 --fail-above 10":       exitRegression,
		"list store/v1":                                       exitDone,
		"heap heapsnapshot/bakery.heapsnapshot -c classes":    exitDone,
		"top perf/bakery.perf.data --symfs perf/symfs -n 100": exitDone,
		"top absent":                                          exitFailed,
		"top --absent":                                        exitUsage,
	} {
		expectAlike(t, status, line, line)
	}
}

func exportsAgree(t *testing.T) {
	inFleet(t)
	for _, name := range []string{"a.pb.gz", "a.folded", "a.speedscope.json", "a.svg", "a.png", "a.html", "a.md", "a.functions.csv"} {
		kit.Equal(t, "the native status", flamebook(t, "export fleet -o "+name, "").status, exitDone)
		want := kit.ReadFile(t, name)
		kit.WriteFile(t, ".", name, []byte("to be replaced"))
		kit.Equal(t, "the status of "+name, underWine(t, "export", "fleet", "-o", name).status, exitDone)
		kit.Equal(t, name, kit.ReadFile(t, name), want)
	}
	for _, output := range []string{"größe 日本 --each", "each.zip --each", "all.flamebook"} {
		name, each := strings.CutSuffix(output, " --each")
		kit.Equal(t, "the status of "+output, underWine(t, "export", "fleet", "-o", name, fmt.Sprint("--each=", each)).status, exitDone)
		kit.Equal(t, "what "+name+" holds", underWine(t, "export", name, "--to", "folded", "-o", "-").stdout, "main;idle 300\nmain;work 900\n")
	}
	kit.Equal(t, "writing over an input", underWine(t, "export", "fleet", "-o", `FLEET\old\0.FOLDED`).status, exitFailed)
	kit.Equal(t, "that input", string(kit.ReadFile(t, "fleet/old/0.folded")), "main;work 99\nmain;idle 50\n")
}

func wildcardsAreExpanded(t *testing.T) {
	inFleet(t)
	here, err := os.Getwd()
	kit.Must(t, err)
	expectAlike(t, exitDone, `list fleet\old\*.FOLDED`, "list fleet/old/0.folded fleet/old/1.folded fleet/old/2.folded")
	expectAlike(t, exitDone, "list "+onDrive(here)+`\fleet\*\1.folded`, "list fleet/new/1.folded fleet/old/1.folded")
	expectAlike(t, exitRegression, `diff fleet\o* fleet/n?w --fail-above 10`, "diff fleet/old fleet/new --fail-above 10")
	expectAlike(t, exitFailed, `list *.jfr`, "list *.jfr")
}

func noSpooledFileStays(t *testing.T) {
	temporary := t.TempDir()
	command := exec.Command("wine", "cmd", "/c", "set TMP="+onDrive(temporary)+"&&", onDrive(built("windows/flamebook.exe")), "export", "-", "--to", "folded", "-o", "-")
	var stdout bytes.Buffer
	command.Stdout = &stdout
	stdin, err := command.StdinPipe()
	kit.Must(t, err)
	kit.Must(t, command.Start())
	spooled := func() int {
		files, err := os.ReadDir(temporary)
		kit.Must(t, err)
		return len(files)
	}
	_, err = stdin.Write(bytes.Repeat([]byte("main;work 1\n"), 500_000))
	kit.Must(t, err)
	kit.Equal(t, "files while it reads", spooled(), 1)
	kit.Must(t, errors.Join(stdin.Close(), command.Wait()))
	kit.Equal(t, "the output", stdout.String(), "main;work 500000\n")
	kit.Equal(t, "files afterwards", spooled(), 0)
}

// aLoopIsNamed uses a link of the host's, since Wine 8 has no junctions. Go sees the same in both: an irregular folder that it cannot resolve.
func aLoopIsNamed(t *testing.T) {
	inFleet(t)
	kit.Must(t, os.Symlink("..", "fleet/old/up"))
	expectAlike(t, exitDone, "list fleet", "list fleet")
	kit.Equal(t, "what is said", underWine(t, "list", "fleet").stderr, flamebook(t, "list fleet", "").stderr)
}

func serversAreRead(t *testing.T) {
	t.Chdir(t.TempDir())
	program := httptest.NewServer(pprof.Handler("heap"))
	defer program.Close()
	recorded := underWine(t, "record", program.URL, "--profile", "heap", "--store", "reports")
	kit.Equal(t, "the status after "+recorded.stderr, recorded.status, exitDone)
	expectAlike(t, exitDone, "list reports", "list reports")

	line := "top " + shop(t).Path("service=shop&type=cpu&from=now-4h&until=now&by=pod")
	expectAlike(t, exitDone, line, line)
}

// onWinesDesktop starts a desktop whose user has no settings yet.
func onWinesDesktop(t *testing.T) *desktop.Desktop {
	startWine(t)
	settings, err := filepath.Glob(built("wine/drive_c/users/*/AppData/Roaming/flamebook"))
	kit.Must(t, err)
	for _, folder := range settings {
		kit.Must(t, os.RemoveAll(folder))
	}
	d := desktop.Start(t, t.TempDir())
	t.Cleanup(d.Stop)
	return d
}

func TestTheWindowUnderWine(t *testing.T) {
	d := onWinesDesktop(t)
	inFleet(t)
	here, err := os.Getwd()
	kit.Must(t, err)
	program := built("windows/flamebook-desktop.exe")

	w := d.Open("wine", program)
	w.Keys("ctrl+o")
	answer(d, "^Open File$", onDrive(kit.Fixture(load.ShopFile)))
	w.Expect("shop.tar.gz · merged 16 of 32")
	w.Focus()
	w.Keys("ctrl+w")
	w.Expect("Flamebook")
	w.Keys("ctrl+k")
	w.Type("open folder")
	w.Keys("Return")
	d.Activate("^Browse for Folder$")
	d.Keys("Escape")
	w.Focus()
	w.Quit()

	w = d.Open("wine", program, `fle*`)
	w.Expect("fleet · merged 6 of 6")
	w.Keys("ctrl+l")
	w.Type("dir1=old")
	w.Keys("Return")
	w.Expect("fleet · merged 3 of 6")
	w.Keys("ctrl+e")
	answer(d, "^Save File$", onDrive(here)+`\old.folded`)
	d.Until("the export is written", func() bool { _, err := os.Stat("old.folded"); return err == nil })
	kit.Equal(t, "the export", string(kit.ReadFile(t, "old.folded")), flamebook(t, "export fleet/old --to folded -o -", "").stdout)
	w.Focus()
	w.Quit()

	// A desktop named root is the display itself. The title shows that the view was remembered.
	w = d.Open("wine", "explorer", "/desktop=root", onDrive(program), onDrive(here)+`\fleet`)
	w.Expect("fleet · merged 3 of 6")
	w.Quit()
}

// answer types a path into one of Windows' file dialogs.
func answer(d *desktop.Desktop, title, path string) {
	d.Activate(title)
	d.Type(path)
	d.Keys("Return")
}
