package kit

import (
	"os"
	"os/exec"
	"slices"
	"strings"
	"testing"

	"flamebook/testdata/skips"
)

// Unavailable skips a test for want of something that this machine cannot have, such as
// another kernel. Any other skip fails .ci/run, so never use it for what .ci/need can install.
func Unavailable(t testing.TB, reason string) {
	t.Helper()
	t.Skip(skips.Excuse + reason)
}

// Program returns the path of a program, and skips the test if it is not installed.
// That fails .ci/run, unless .ci/need has no way to install the program here.
func Program(t testing.TB, name string) string {
	t.Helper()
	path, err := exec.LookPath(name)
	if err == nil {
		return path
	}
	if !installable(name) {
		Unavailable(t, name+" is not installed, and .ci/need cannot install it on this system")
	}
	t.Skipf("%s is not installed; .ci/need should install it", name)
	return ""
}

func installable(program string) bool {
	if _, err := exec.LookPath("dpkg-query"); err != nil {
		return false
	}
	isBrowser := program == "chromium" || program == "firefox-esr"
	return isDebian() || !isBrowser // Ubuntu has its browsers only as snaps
}

func isDebian() bool {
	release, _ := os.ReadFile("/etc/os-release") // other systems have none
	return slices.Contains(strings.Split(string(release), "\n"), "ID=debian")
}

// Perf is Program for perf. Ubuntu's is a wrapper that runs only under a kernel of Ubuntu's own.
func Perf(t testing.TB) string {
	t.Helper()
	path := Program(t, "perf")
	output, err := exec.CommandContext(t.Context(), path, "--version").CombinedOutput()
	if err != nil && strings.Contains(string(output), "perf not found for kernel") {
		Unavailable(t, "there is no perf for the running kernel")
	}
	if err != nil {
		t.Fatalf("perf --version: %v\n%s", err, output)
	}
	return path
}
