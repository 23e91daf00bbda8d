package formattest

import (
	"testing"

	"flamebook/model"
	"flamebook/model/heap"
	"flamebook/testdata/kit"
)

// Graph returns the objects of an entry that must have some.
func Graph(t testing.TB, e *model.Entry) *heap.Graph {
	t.Helper()
	if e.Heap == nil {
		t.Fatalf("%s has no object graph", e.Key)
	}
	g, err := e.Heap.Graph(t.Context())
	kit.Must(t, err)
	return g
}

// Object describes an object as DevTools does.
func Object(g *heap.Graph, o heap.Object) kit.HeapObject {
	return kit.HeapObject{
		ID: g.ID(o), DominatorID: g.ID(g.Dominator(o)), SelfSize: g.Size(o), RetainedSize: g.Retained(o), Distance: g.Distance(o),
	}
}

// SameObjects checks a graph against what DevTools said of some of its objects, by name.
func SameObjects(t testing.TB, g *heap.Graph, expected map[string][]kit.HeapObject) {
	t.Helper()
	for name, objects := range expected {
		for _, want := range objects {
			o, _ := g.WithID(want.ID)
			kit.Equal(t, "name", g.Name(o), name)
			kit.Equal(t, name, Object(g, o), want)
		}
	}
}
