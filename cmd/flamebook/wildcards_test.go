package main

import (
	"path/filepath"
	"strings"
	"testing"

	"flamebook/testdata/kit"
)

func TestWildcardsMatchAsOnWindows(t *testing.T) {
	t.Chdir(t.TempDir())
	for _, name := range []string{"a.pb.gz", "B.PB.GZ", "axpb.gz", "run[1]/c.pb.gz", "run1/d.pb.gz"} {
		kit.WriteFile(t, ".", name, nil)
	}
	for _, c := range []struct{ args, want, said string }{
		{args: "*.pb.gz", want: "B.PB.GZ a.pb.gz"},
		{args: "a?pb.gz absent", want: "a.pb.gz axpb.gz absent"},
		{args: "run[1]/*", want: "run[1]/c.pb.gz"},
		{args: "run[?]", want: "run[1]"},
		{args: "*/d.pb.gz", want: "run1/d.pb.gz"},
		{args: "run*/", want: "run1 run[1]"},
		{args: "- http://localhost/heap?gc=1", want: "- http://localhost/heap?gc=1"},
		{args: "*.jfr", want: "*.jfr", said: "flamebook: no file matches *.jfr\n"},
	} {
		var stderr strings.Builder
		paths := expandWildcards(&stderr, strings.Fields(c.args))
		kit.Equal(t, c.args, filepath.ToSlash(strings.Join(paths, " ")), c.want)
		kit.Equal(t, "what is said of "+c.args, stderr.String(), c.said)
	}
}
