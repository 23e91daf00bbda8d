package main

import (
	"bytes"
	"encoding/json"
	"regexp"
	"strings"
	"testing"

	"flamebook/testdata/kit"
)

func TestHeapCommand(t *testing.T) {
	v8, watch := kit.Fixture("heapsnapshot/bakery.heapsnapshot"), kit.Fixture("jerryscript")
	for _, test := range []struct {
		args        []string
		stdin, want string
		status      int
	}{
		{[]string{v8, "-c", "show Recipe", "-c", "path Key"}, "", ".key: Key @29", exitDone},
		{[]string{v8}, "show Recipe\n", "dominator   Key @29", exitDone},
		{[]string{"-", "-c", "summary"}, string(kit.ReadFile(t, v8)), "objects      31", exitDone},
		{[]string{v8, watch, "--where", "device=vulcan", "-c", "classes onLap"}, "", "onLap - app/laps.js:21", exitDone},
		{[]string{v8, watch, "-c", "summary"}, "", "of 2 snapshots, commands are about", exitDone},
		{[]string{v8, "-c", "totals"}, "", "unknown command", exitUsage},
		{[]string{"-"}, "", "give the commands with -c", exitUsage},
		{[]string{v8, "-c", "show @2"}, "", "no object has the id @2", exitFailed},
		{[]string{kit.Fixture("folded/mixed.folded"), "-c", "summary"}, "", "holds no heap snapshot", exitFailed},
	} {
		var out bytes.Buffer
		status := run(t.Context(), append([]string{"heap"}, test.args...), strings.NewReader(test.stdin), &out, &out)
		if status != test.status || !strings.Contains(out.String(), test.want) {
			t.Errorf("%q ended with %d:\n%s", test.args, status, &out)
		}
	}
}

func TestFindingTheLeakInTheSamples(t *testing.T) {
	before, after := kit.Sample(t, "v8/leak-before.heapsnapshot.gz"), kit.Sample(t, "v8/leak-after.heapsnapshot.gz")
	output := func(args ...string) []byte {
		var out, complaints bytes.Buffer
		kit.Equal(t, "status", run(t.Context(), args, nil, &out, &complaints), exitDone)
		return out.Bytes()
	}
	var diff struct{ Functions []struct{ Name string } }
	kit.Must(t, json.Unmarshal(output("diff", before, after, "--base", "file=*before*", "-n", "4", "--format", "json"), &diff))
	kit.Equal(t, "what grew most", diff.Functions, []struct{ Name string }{{"global"}, {"OrderCache"}, {"Map"}, {"Order"}})
	if path := output("heap", after, "-c", "path Order"); !regexp.MustCompile(`(?s)global @.*\.cache: OrderCache @50537.*\.byId: Map @.*: Order @`).Match(path) {
		t.Errorf("the path is\n%s", path)
	}
}
