//go:build unix

package importers

import (
	"fmt"
	"os"
	"syscall"
	"testing"

	"flamebook/testdata/kit"
)

func TestLinksAndPipesInAFolder(t *testing.T) {
	t.Chdir(folderOf(t, "root", file("in/d/a", "a;b 1\n"), file("outside/b", "a;b 2\n")))
	for link, target := range map[string]string{"in/d/up": "..", "in/e": "../outside", "in/same": "d/a", "in/self": "self", "in/void": "absent"} {
		kit.Must(t, os.Symlink(target, link))
	}
	kit.Must(t, syscall.Mkfifo("in/pipe", 0o600))
	l := NewLoader(DefaultOptions())
	for range 2 {
		gives(t, l.Open(t.Context(), "in"), "in/d/a 1", "in/e/b 2", "in/d/up: "+errLinkLoop.Error(),
			"in/pipe: not a regular file", "in/self: "+syscall.ELOOP.Error(), "in/void: "+syscall.ENOENT.Error())
	}
}

func TestLinksDoNotMultiplyTheWalk(t *testing.T) {
	const levels = 40
	t.Chdir(folderOf(t, "root", file(fmt.Sprint(levels, "/a"), "a;b 1\n")))
	for level := range levels {
		kit.Must(t, os.Mkdir(fmt.Sprint(level), 0o755))
		for _, name := range []string{"/left", "/right"} {
			kit.Must(t, os.Symlink(fmt.Sprint("../", level+1), fmt.Sprint(level, name)))
		}
	}
	kit.Equal(t, "entries", len(openPaths(t, "0").Entries), 1)
}

func TestAPipeThatIsNamedIsRead(t *testing.T) {
	t.Chdir(t.TempDir())
	kit.Must(t, syscall.Mkfifo("pipe", 0o600))
	data, written := zipOf(t, threeFiles[0]), make(chan error)
	go func() { written <- os.WriteFile("pipe", data, 0o600) }()
	gives(t, openPaths(t, "pipe"), "pipe/a 1")
	kit.Must(t, <-written)
}
