package heapsnapshot

import (
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"flamebook/importers/internal/formattest"
	"flamebook/model/heap"
	"flamebook/testdata/kit"
)

// sameAsDevTools compares every object's sizes, distance, dominator and class.
func sameAsDevTools(t *testing.T, file string) {
	t.Helper()
	dump := filepath.Join(t.TempDir(), "dump.tsv")
	summary := kit.DevTools(t, "--dump", dump, file)
	c := formattest.File(t, Format, file)
	sameTotals(t, c, summary)
	g, o := formattest.Graph(t, c.Entries[0]), heap.Object(0)
	for line := range strings.Lines(string(kit.ReadFile(t, dump))) {
		at := strings.LastIndexByte(line, '\t')
		var class string
		kit.Must(t, json.Unmarshal([]byte(line[at:]), &class))
		figures := fmt.Sprintf("%d\t%d\t%d\t%d\t%d", g.ID(o), g.Size(o), g.Retained(o), g.Distance(o), g.ID(g.Dominator(o)))
		renamed := g.Type(o).Kind == heap.Synthetic || class == "" || scopeID.MatchString(class)
		renamed = renamed || class == plainClass && o < g.Root() // DevTools looks for shapes only from the root on
		if figures != line[:at] || g.Class(o) != class && !renamed {
			t.Fatalf("got %s\t%q, but DevTools has %s", figures, g.Class(o), line)
		}
		o++
	}
	kit.Equal(t, "objects compared", int(o), g.Len())
}

func TestTheFixtureInDevTools(t *testing.T) { sameAsDevTools(t, kit.Fixture(fixture)) }

// With SNAPSHOT set, this checks that file in place of a new one.
func TestAFreshSnapshotInDevTools(t *testing.T) {
	file := os.Getenv("SNAPSHOT")
	if file == "" {
		file = filepath.Join(t.TempDir(), "fresh.heapsnapshot")
		kit.Must(t, exec.Command(kit.Program(t, "node"), kit.Fixture("large/heap.js"), "6", file).Run())
	}
	sameAsDevTools(t, file)
}

func TestRandomSnapshotsInDevTools(t *testing.T) {
	rounds := uint64(4)
	if os.Getenv("THOROUGH") != "" {
		rounds *= 20
	}
	for seed := range rounds {
		sameAsDevTools(t, kit.WriteFile(t, t.TempDir(), "random.heapsnapshot", randomSnapshot(seed)))
	}
}

// randomSnapshot is full of the names and types that DevTools has a rule for.
func randomSnapshot(seed uint64) []byte {
	const count, width = 2000, 6
	random := rand.New(rand.NewPCG(seed, 1))
	texts := []string{
		"Object", "Object", "A", "system / NativeContext", "(map descriptors)", "system / ExternalStringData", `<p id="a">`,
		heap.DocumentTrees, "sloppy_function_map", "4", "5", "a,b", "x", "__proto__",
	}
	names := len(texts)
	const synthetic, internal = 0, 0
	edges, inPair := make([][]int, count), map[int]bool{}
	refer := func(from, kind, label, to int) { edges[from] = append(edges[from], kind, label, width*to) }
	root := int(seed%2) * (count - 1)
	for range count * int(2+seed%4) / 2 {
		if from := random.IntN(count); from != root {
			refer(from, min(random.IntN(9), 5), 8+random.IntN(names-8), (from+1+random.IntN(1+random.IntN(count)))%count)
		}
	}
	for i := range 6 { // DevTools walks a repeated root twice, which V8 gives it no cause to
		refer(root, 1+random.IntN(4), 9, 1+i+6*random.IntN(count/7))
	}
	for range 100 {
		key, value, table := 1+random.IntN(count-2), random.IntN(count), 1+random.IntN(count-2)
		for i, from := range []int{key, table} {
			refer(from, internal, len(texts), value)
			inPair[from] = true
			texts = append(texts, fmt.Sprintf("%d / part of key (K @%d) -> value (V @%d) pair in WeakMap (table @%d)", i, key+1, value+1, table+1))
		}
	}
	var nodes, allEdges []int
	for o := range count {
		kind, name := min(random.IntN(8), 5), random.IntN(8)
		if inPair[o] && texts[name] == "(map descriptors)" {
			name = 0 // which is never a WeakMap's key or table
		}
		if o == root {
			kind = synthetic
		}
		nodes = append(nodes, kind, name, o+1, random.IntN(100), len(edges[o])/3, max(0, random.IntN(8)-5))
		allEdges = append(allEdges, edges[o]...)
	}
	list := func(numbers []int) string { return strings.ReplaceAll(fmt.Sprint(numbers), " ", ",") }
	quoted, _ := json.Marshal(texts)
	return fmt.Appendf(nil, `{"snapshot":{"meta":{"node_fields":["type","name","id","self_size","edge_count","detachedness"],
		"node_types":[["synthetic","hidden","array","native","string","object"]],"edge_fields":["type","name_or_index","to_node"],
		"edge_types":[["internal","weak","shortcut","element","hidden","property"]]},"node_count":%d,"edge_count":%d,"root_index":%d},
		"nodes":%s,"edges":%s,"strings":%s}`, count, len(allEdges)/3, width*root, list(nodes), list(allEdges), quoted)
}
