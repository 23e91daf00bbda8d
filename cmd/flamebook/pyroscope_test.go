package main

import (
	"encoding/json"
	"fmt"
	"io/fs"
	"math"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"flamebook/model"
	"flamebook/model/export"
	"flamebook/model/view"
	"flamebook/testdata/kit"
	"flamebook/testdata/load"
	"flamebook/testdata/standin"
)

// withArguments is flamebook for arguments that have a plus in them.
func withArguments(t *testing.T, args ...string) outcome {
	var stdout, stderr strings.Builder
	status := run(t.Context(), args, strings.NewReader(""), &stdout, &stderr)
	return outcome{status, stdout.String(), stderr.String()}
}

func TestASeriesFromPyroscopeIsAsInItsArchive(t *testing.T) {
	archive, server := kit.Shared(t, "recordings/series/depot.tar.gz"), standin.Start(t)
	server.AddArchive(t, "depot", archive)
	query := server.Path("service=depot&type=cpu,memory,goroutine&from=2026-03-02T09:00:00Z&until=2026-03-02T14:00:00Z&by=host&step=10m")

	type rowID struct {
		Host  string
		Round time.Time
	}
	stacks := func(c *model.Collection, measure, hostColumn string) map[rowID]map[string]float64 {
		lens, rows := kit.Lens(t, c, measure), map[rowID]map[string]float64{}
		for _, e := range c.Entries {
			if e.Has(lens.Measure) {
				rows[rowID{e.Value(hostColumn).String(), e.Value(model.TimeColumn).Time().UTC().Truncate(10 * time.Minute)}] = kit.Stacks(t, lens, e)
			}
		}
		return rows
	}
	want, got := load.Paths(t, archive), load.Paths(t, query)
	kit.Equal(t, "rows", len(got.Entries), len(want.Entries))
	for _, measure := range []string{"cpu", "inuse_space", "inuse_objects", "alloc_space", "alloc_objects", "goroutine"} {
		kit.Equal(t, measure, stacks(got, measure, "host"), stacks(want, measure, "dir1"))
	}

	findings := func(path string) (all []finding) {
		var report struct{ Findings []finding }
		result := withArguments(t, "findings", path, "--format=json")
		kit.Must(t, json.Unmarshal([]byte(result.stdout), &report))
		for _, f := range report.Findings {
			f.Since, f.Before, f.After = f.Since[:len("2026-03-02T11:00")], math.Round(f.Before), math.Round(f.After)
			for i, key := range f.Rows {
				f.Rows[i] = key[strings.LastIndex(key, "/depot-")+1:][:len("depot-a")]
			}
			all = append(all, f)
		}
		return all
	}
	planted := findings(archive)
	kit.Equal(t, "the leak is found", slices.ContainsFunc(planted, func(f finding) bool { return f.Function == "main.noteVisitor" }), true)
	kit.Equal(t, "findings", findings(query), planted)
}

// shop has four pods that each use a tenth of a core for three hours. In the last, work takes half as much again.
func shop(t *testing.T) *standin.Server {
	server, now := standin.Start(t), time.Now()
	for age := 30 * time.Second; age < 3*time.Hour; age += time.Minute {
		for pod := range int64(4) {
			work := 4e9 + pod*1e7
			if age < time.Hour {
				work += 2e9 + pod*1e7
			}
			p := standin.Profile("cpu:nanoseconds", now.Add(-age), map[string]int64{"main;work": work, "main;rest": 2e9})
			server.Add("process_cpu", standin.Labels{"service_name": "shop", "pod": fmt.Sprint("shop-", pod)}, p)
		}
	}
	return server
}

func TestRangesOfDifferentLengthsAreComparedPerSecond(t *testing.T) {
	server := shop(t)
	before, after := server.Path("service=shop&by=pod&from=now-3h&until=now-1h"), server.Path("service=shop&by=pod")
	result := withArguments(t, "diff", before, after, "--fail-above=40")
	if result.status != exitRegression || !strings.Contains(result.stdout, "per second") || !strings.Contains(result.stdout, "+50 %") {
		t.Errorf("%+v", result)
	}
	kit.Equal(t, "with a wider gate", withArguments(t, "diff", before, after, "--fail-above=60").status, exitDone)
}

func TestASavedViewAsksBeforeItConnects(t *testing.T) {
	server, saved := shop(t), filepath.Join(t.TempDir(), "look.flamebook")
	query := server.Path(`service=shop&by=pod&selector=pod=~"shop-[0-2]"`)
	kit.Must(t, view.Saved{Sources: []string{query}, State: view.State{Rows: view.Rows{Where: "pod!=shop-0"}}}.Save(saved))
	for _, command := range []string{"list", "heap"} {
		refused := withArguments(t, command, saved)
		if calls, _ := server.Calls(); refused.status != exitUsage || !strings.Contains(refused.stderr, server.URL+"; add --connect") || len(calls) > 0 {
			t.Errorf("%s: %d calls, and %+v", command, len(calls), refused)
		}
	}
	listed := withArguments(t, "list", saved, "--connect", "--format=csv")
	kit.Equal(t, "lines", strings.Count(listed.stdout, "\n"), 1+2)
}

func TestNoCredentialOfPyroscopeIsWrittenAnywhere(t *testing.T) {
	server, other, folder := shop(t), shop(t), t.TempDir()
	server.Intercept = func(w http.ResponseWriter, r *http.Request, call standin.Call) bool {
		fails := strings.Contains(call.LabelSelector, "shop-3")
		if fails {
			standin.Refuse(w, http.StatusInternalServerError, r.Header.Get("Authorization")+" of "+r.Header.Get("X-Scope-OrgID")+" SECRETword")
		}
		return fails
	}
	server.Authorization, server.Tenant = "Basic U0VDUkVUdXNlcjpTRUNSRVR3b3Jk", "SECRETtenant"
	for name, value := range map[string]string{"URL": server.URL + "/", "TOKEN": "", "USERNAME": "SECRETuser", "PASSWORD": "SECRETword", "TENANT_ID": "SECRETtenant"} {
		t.Setenv("PROFILECLI_"+name, value)
	}
	query := server.Path("service=shop&by=pod")
	c := load.Leniently(query)
	kit.Equal(t, "rows and failures", []int{len(c.Entries), len(c.Skipped)}, []int{3, 1})
	kit.Must(t, view.Saved{Sources: []string{c.Sources[0].Location}}.Save(filepath.Join(folder, "look.flamebook")))
	_, _, err := export.Store(t.Context(), filepath.Join(folder, "store"), c, view.State{})
	kit.Must(t, err)
	seen := fmt.Sprint(withArguments(t, "list", query, "--format=json"), withArguments(t, "findings", query))
	for _, name := range []string{"a.html", "a.svg", "a.pb.gz", "a.speedscope.json"} {
		result := withArguments(t, "export", query, "-o", filepath.Join(folder, name))
		kit.Equal(t, name, result.status, exitDone)
		seen += fmt.Sprint(result)
	}

	kit.Equal(t, "another server", withArguments(t, "top", other.Path("service=shop")).status, exitDone)
	calls, _ := other.Calls()
	seen += fmt.Sprint(calls)
	t.Setenv("PROFILECLI_TOKEN", "SECRETtoken")
	host := strings.TrimPrefix(server.URL, "http://")
	for path, says := range map[string]string{
		query: "401 Unauthorized", "pyroscope+http://SECRET:SECRET@" + host: "PROFILECLI_URL", query + "&SECRET=SECRET": "unknown parameter",
		"pyroscope+http://SECRET:SE?CRET@" + host: "the query in place 1",
	} {
		result := withArguments(t, "top", path)
		if result.status != exitFailed || !strings.Contains(result.stderr, says) {
			t.Errorf("wanted %q, got %+v", says, result)
		}
		seen += fmt.Sprint(result)
	}

	kit.Must(t, filepath.WalkDir(folder, func(path string, _ fs.DirEntry, err error) error {
		content, _ := os.ReadFile(path)
		seen += path + string(content)
		return err
	}))
	seen += kit.Dump(t, load.Paths(t, filepath.Join(folder, "store"), filepath.Join(folder, "a.pb.gz")))
	for _, secret := range []string{"SECRET", "U0VDUkVU"} { // plain, and in base 64
		if at := strings.Index(seen, secret); at >= 0 {
			t.Errorf("a secret shows in %q", seen[max(0, at-80):at+len(secret)])
		}
	}
}
