package jerryscript

import (
	"cmp"
	"context"
	"strconv"
	"strings"

	"flamebook/model/heap"
)

// kindOfType has the types whose name in lower case is not V8's.
var kindOfType = map[string]heap.Kind{
	"Sourcemap": "source map", "Heapnumber": "number", "Constring": heap.JoinedString, "Slicedstring": heap.SlicedString,
}

func typeOf(name string) heap.Type {
	return heap.Type{Name: name, Kind: cmp.Or(kindOfType[name], heap.Kind(strings.ToLower(name)))}
}

// graph resolves the ids, which may point forward, and guesses at the roots, which the file lacks.
func (s *snapshot) graph(ctx context.Context, app *app) (*heap.Graph, error) {
	names := make([]string, len(s.nodes))
	for i, n := range s.nodes {
		names[i] = s.nameOf(n, app)
	}
	var b heap.Builder
	heldAs := make([]string, len(s.nodes))
	for _, e := range s.edges {
		from, hasFrom := s.placed[e.from]
		to, hasTo := s.placed[e.to]
		if !hasFrom || !hasTo {
			s.dangling++
			continue
		}
		link, name := typeOf(e.kind), s.textOf(e.name, func(at int) string { return names[at] })
		b.Refer(heap.Object(from), heap.Object(to), link, name)
		// The lowest name is taken, since the order of the file follows addresses.
		if link.Kind == heap.Property && strings.Trim(name, "0123456789") != "" {
			heldAs[to] = min(cmp.Or(heldAs[to], name), name)
		}
	}
	for i, n := range s.nodes {
		kind := typeOf(n.kind)
		b.Add(heap.Facts{ID: n.id, Type: kind, Name: names[i], Class: classOf(kind.Kind, names[i], heldAs[i]), Size: n.size})
	}
	b.GuessRoots()
	return b.Graph(ctx)
}

// textOf returns a text that is given as it is, or as the id of a node.
func (s *snapshot) textOf(it item, ofNode func(at int) string) string {
	if it.form != number {
		return it.text
	}
	at, found := s.placed[it.number]
	if !found {
		s.nameless++
		return ""
	}
	return ofNode(at)
}

// nameOf adds the original file and line to the name of a function, where they are known.
func (s *snapshot) nameOf(n node, app *app) string {
	if n.repr.form != placed {
		return n.repr.text
	}
	plain := func(at int) string { return s.nodes[at].repr.text }
	p := n.repr.place
	name := s.textOf(p.Name, plain)
	source, line, mapped := app.original(s.textOf(p.Script, plain), p.Line, p.Column)
	if !mapped {
		return name
	}
	if name != "" {
		name += " - "
	}
	return name + source + ":" + strconv.Itoa(line+1)
}

// classOf names a plain object after the property that holds it, since it has no other name.
func classOf(kind heap.Kind, name, heldAs string) string {
	generic := "(" + string(kind) + ")"
	switch kind {
	case heap.RegExp:
		return "RegExp"
	case heap.Closure, heap.Code, heap.Instance, heap.Native, heap.Synthetic, heap.Hidden, heap.Store:
		if name == "" && heldAs != "" {
			return heldAs + " " + generic
		}
		return cmp.Or(name, generic)
	}
	return generic
}
