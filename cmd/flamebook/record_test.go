package main

import (
	"net/http"
	"net/http/httptest"
	"net/http/pprof"
	"strings"
	"testing"

	"flamebook/testdata/kit"
	"flamebook/testdata/load"
)

func TestRecordCommand(t *testing.T) {
	good, bad := httptest.NewServer(http.HandlerFunc(pprof.Index)), httptest.NewServer(http.NotFoundHandler())
	defer good.Close()
	defer bad.Close()
	store, file := "--store="+t.TempDir(), kit.WriteFile(t, t.TempDir(), "file", nil)
	for _, c := range []struct {
		args            []string
		status, reports int
		says            string
	}{
		{[]string{good.URL, store, "--store", t.TempDir(), "--every=10ms", "--count=2"}, exitDone, 4, ""},
		{[]string{good.URL, "gone=" + bad.URL, store}, exitDone, 1, "gone heap: the server answered 404"},
		{[]string{good.URL, bad.URL, store, "--strict"}, exitFailed, 1, "--strict"},
		{[]string{bad.URL, store}, exitFailed, 0, "no profile could be recorded"},
		{[]string{good.URL, "--store", file}, exitFailed, 0, "cannot make the store"},
		{[]string{"--targets", kit.WriteFile(t, t.TempDir(), "list", []byte("# two\n"+good.URL+"\n"+bad.URL)), "--gc", store}, exitDone, 1, "404"},
		{[]string{"--targets", file, store}, exitFailed, 0, "lists no URL"},
		{[]string{good.URL}, exitUsage, 0, "--store"},
		{[]string{store}, exitUsage, 0, "give the URL"},
		{[]string{good.URL, store, "--count=0"}, exitUsage, 0, "--count"},
	} {
		var stdout, stderr strings.Builder
		status := run(t.Context(), append([]string{"record", "--profile=heap"}, c.args...), nil, &stdout, &stderr)
		if status != c.status || strings.Count(stdout.String(), "\n") != c.reports || !strings.Contains(stderr.String(), c.says) {
			t.Errorf("%v: status %d\n%s%s", c.args, status, &stdout, &stderr)
		}
		for folder := range strings.Lines(stdout.String()) {
			kit.Equal(t, "type", load.Paths(t, strings.TrimSpace(folder)).Entries[0].Value("type").String(), "pprof-heap")
		}
	}
}
