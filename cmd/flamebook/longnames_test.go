package main

import (
	"strings"
	"testing"

	"flamebook/testdata/kit"
)

func TestPeopleGetAHugeNameCutAndProgramsGetItWhole(t *testing.T) {
	t.Chdir(t.TempDir())
	name := "first" + strings.Repeat(".pärt", 20_000) + ".last"
	for _, run := range []string{"1", "2", "3"} {
		kit.WriteFile(t, "runs", "v1/"+run+".folded", []byte("main;"+name+" 10"+run+"\nmain;rest 500\n"))
		kit.WriteFile(t, "runs", "v2/"+run+".folded", []byte("main;"+name+" 90"+run+"\nmain;rest 500\n"))
	}
	for _, command := range []string{"top runs", "diff runs --base dir1=v1", "findings runs"} {
		for _, format := range []string{"table", "markdown"} {
			out := flamebook(t, command+" --format "+format, "").stdout
			if len(out) > 10_000 || !strings.Contains(out, "first.pärt") || !strings.Contains(out, "pärt.last") {
				t.Errorf("%s as %s has %d bytes: %.2000s", command, format, len(out), out)
			}
		}
		kit.Equal(t, command+" as JSON", strings.Contains(flamebook(t, command+" --format json", "").stdout, name), true)
	}
	kit.Equal(t, "CSV", strings.Contains(flamebook(t, "top runs --format csv", "").stdout, name), true)
	kit.Equal(t, "folded", strings.Contains(flamebook(t, "export runs --to folded -o -", "").stdout, name), true)
}
