package kit

import (
	"encoding/json"
	"fmt"
	"path/filepath"
	"strconv"
	"strings"
	"testing"
)

// Instance is one object of a made-up heap snapshot, held by a property of the one whose id is Holder.
type Instance struct {
	ID, Holder      int
	Property, Class string
	Size            int
}

// Global is the id of the object that a made-up snapshot's root holds.
const Global = 3

// HeapSnapshot writes some objects in V8's format. Their ids must be odd, and above Global.
func HeapSnapshot(objects ...Instance) []byte {
	const width = 5
	objects = append([]Instance{{ID: 1}, {ID: Global, Holder: 1, Property: "global", Class: "global", Size: 100}}, objects...)
	texts, edges := make([]string, 0, 2*len(objects)), map[int][]string{}
	for i, o := range objects {
		texts = append(texts, o.Class, o.Property)
		edges[o.Holder] = append(edges[o.Holder], fmt.Sprintf("0,%d,%d", 2*i+1, width*i))
	}
	var nodes, allEdges []string
	for i, o := range objects {
		nodes = append(nodes, fmt.Sprintf("%d,%d,%d,%d,%d", min(i, 1), 2*i, o.ID, o.Size, len(edges[o.ID])))
		allEdges = append(allEdges, edges[o.ID]...)
	}
	quoted, _ := json.Marshal(texts) // strings cannot fail
	return fmt.Appendf(nil, `{"snapshot":{"meta":{"node_fields":["type","name","id","self_size","edge_count"],"node_types":[["synthetic","object"]],
		"edge_fields":["type","name_or_index","to_node"],"edge_types":[["property"]]}},"nodes":[%s],"edges":[%s],"strings":%s}`,
		strings.Join(nodes, ","), strings.Join(allEdges, ","), quoted)
}

// ShopSnapshots runs heapsnapshot/shop.js in a process of its own, and returns its snapshots' paths.
func ShopSnapshots(t testing.TB, rounds, leaks int) (paths []string) {
	t.Helper()
	folder := t.TempDir()
	Run(t, folder, "node", Fixture("heapsnapshot/shop.js"), folder, strconv.Itoa(rounds), strconv.Itoa(leaks))
	for round := range rounds {
		paths = append(paths, filepath.Join(folder, fmt.Sprintf("round-%d.heapsnapshot", round+1)))
	}
	return paths
}
