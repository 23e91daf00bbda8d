package export_test

import (
	"errors"
	"os"
	"os/exec"
	"syscall"
	"testing"

	"flamebook/model/export"
	"flamebook/model/view"
	"flamebook/testdata/kit"
	"flamebook/testdata/load"
)

// A limit on the size of files makes a write fail halfway, as a full disk does.
func TestAFullDiskLeavesTheOldFile(t *testing.T) {
	const inChild = "FLAMEBOOK_TEST_FULL_DISK"
	if os.Getenv(inChild) == "" { // the limit would also stop go test's own log
		child := exec.Command(os.Args[0], "-test.run=^"+t.Name()+"$")
		child.Env = append(os.Environ(), inChild+"=1")
		if out, err := child.CombinedOutput(); err != nil {
			t.Fatalf("%v\n%s", err, out)
		}
		return
	}
	c, folder := load.Shop(t), t.TempDir()
	path := kit.WriteFile(t, folder, "out", []byte("old"))
	var usual syscall.Rlimit
	kit.Must(t, syscall.Getrlimit(syscall.RLIMIT_FSIZE, &usual))
	for _, name := range []string{"pprof", "aboutmemory", "folded", "speedscope", "png", "svg", "html", "functions-csv", "grid-csv"} {
		kit.Must(t, syscall.Setrlimit(syscall.RLIMIT_FSIZE, &syscall.Rlimit{Cur: 1000, Max: usual.Max}))
		_, err := export.Save(t.Context(), path, c, view.State{}, export.Options{Format: export.Named(name)})
		kit.Must(t, syscall.Setrlimit(syscall.RLIMIT_FSIZE, &usual))
		if !errors.Is(err, syscall.EFBIG) {
			t.Errorf("%s gave %v", name, err)
		}
	}
	left, err := os.ReadDir(folder)
	kit.Must(t, err)
	kit.Equal(t, "files", len(left), 1)
	kit.Equal(t, "the old file", string(kit.ReadFile(t, path)), "old")
}
