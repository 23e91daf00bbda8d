package prompt

import (
	"errors"
	"strings"
	"testing"

	"flamebook/importers"
	"flamebook/model"
	"flamebook/model/heap"
	"flamebook/model/query"
	"flamebook/model/view"
	"flamebook/testdata/kit"
)

func explore(t *testing.T, path string) (*Explorer, *strings.Builder) {
	t.Helper()
	a, err := new(query.Engine).Ask(t.Context(), importers.NewLoader(importers.DefaultOptions()).Open(t.Context(), path), view.State{})
	kit.Must(t, err)
	var out strings.Builder
	return New(a.Snapshots(), &out), &out
}

var fixture = kit.Fixture("heapsnapshot/bakery.heapsnapshot")

func TestSession(t *testing.T) {
	e, out := explore(t, fixture)
	for line := range strings.Lines(`summary
classes -n 4
classes /^Detached/
find rye
show 23
refs Loaf
retainers Recipe
path Recipe
path -n 1 Loaf @17
path Stale
dominators @15
dominators
roots
detached
use
`) {
		out.WriteString("\n> " + line)
		kit.Must(t, e.run(t.Context(), line))
	}
	kit.Golden(t, "heapsnapshot/session.golden", out.String())
}

func TestMistakes(t *testing.T) {
	e, out := explore(t, fixture)
	for line, want := range map[string]struct {
		reason string
		usage  bool
	}{
		"pth Loaf":  {`unknown command "pth"; did you mean`, true},
		"path":      {"usage: path OBJECT", true},
		"roots all": {"usage: roots", true},
		"find /(/":  {"missing closing )", true},
		"new":       {"has no earlier snapshot", false},
		"use 2":     {"they go from 1 to 1", false},
		"show @2":   {"no object has the id @2", false},
		"show Loa":  {`no class or object is named "Loa"`, false},
	} {
		err := e.Script(t.Context(), strings.NewReader(line+"\nsummary\n"))
		if _, usage := errors.AsType[UsageError](err); err == nil || !strings.Contains(err.Error(), want.reason) || usage != want.usage {
			t.Errorf("%q gave %v", line, err)
		}
	}
	kit.Must(t, e.Script(t.Context(), strings.NewReader("\nexit\nsummary\n")))
	kit.Equal(t, "what was answered", out.String(), "")
}

func TestCompletion(t *testing.T) {
	e, _ := explore(t, fixture)
	kit.Equal(t, "commands", e.complete("re"), []string{"refs ", "retainers "})
	kit.Equal(t, "classes", e.complete("path Detached <"), []string{"path Detached <div>", "path Detached <span>"})
	kit.Equal(t, "after two spaces", e.complete("path  Detached <d"), []string{"path Detached <div>"})
	kit.Equal(t, "no argument", e.complete("roots L"), nil)
}

func TestNamesCannotSteerATerminal(t *testing.T) {
	const name = "a\x1b[2J\n\u202eb"
	var b heap.Builder
	holder, text := b.Add(heap.Facts{ID: 2, Class: name, Size: 1}), b.Add(heap.Facts{ID: 4, Type: heap.Type{Name: name, Kind: heap.String}, Name: name})
	b.Refer(holder, text, heap.Kind(name).Type(), name)
	b.Root(holder, name)
	g, err := b.Graph(t.Context())
	kit.Must(t, err)
	var out strings.Builder
	snapshot := query.Snapshot{Entry: &model.Entry{Label: name, Heap: heap.NewCache(0).Keep(g, nil)}}
	kit.Must(t, New([]query.Snapshot{snapshot}, &out).Script(t.Context(), strings.NewReader("summary\nclasses\nfind a\nshow 2\nshow 4\nrefs 2\nretainers 4\npath 4\ndominators 4\nroots\nuse\nstrings")))
	if strings.ContainsAny(out.String(), "\x1b\u202e") || strings.Contains(out.String(), "2J\n") {
		t.Errorf("a name came through as it is:\n%q", out.String())
	}
}
