package awsy

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"flamebook/importers/internal/shared/processes"
	"flamebook/model"
	"flamebook/model/memreport"
)

// tree is one checkpoint. Node 0 is the checkpoint itself, and each node is followed by
// all that is below it.
type tree []node

type node struct {
	name, units string
	parent      int
	stored      int64

	hasValue, bare, hasChildren bool
}

func reserved(key string) bool { return key == "_val" || key == "_units" || key == "_sum" }

// readTree reads JSON that is known to be well formed.
func readTree(raw []byte) (tree, error) {
	in := jsontext.NewDecoder(bytes.NewBuffer(raw), jsontext.AllowDuplicateNames(true), jsontext.AllowInvalidUTF8(true))
	if in.PeekKind() != '{' {
		return nil, errors.New("it has no tree")
	}
	nodes, at := tree{{}}, 0
	for _, err := in.ReadToken(); err == nil; {
		var token jsontext.Token
		token, err = in.ReadToken()
		if errors.Is(err, io.EOF) {
			break
		} else if err != nil {
			return nil, err
		}
		if token.Kind() == '}' {
			at = nodes[at].parent
			continue
		}
		key := token.String()
		token, err = in.ReadToken()
		if err != nil {
			return nil, err
		}
		switch kind := token.Kind(); {
		case kind == 'n', key == "_sum" && kind == '0':
		case key == "_units" && kind == '"':
			nodes[at].units = token.String()
		case key == "_val" && kind == '0':
			err = nodes[at].store(token.String())
		case kind == '0' && !reserved(key):
			nodes = append(nodes, node{name: key, parent: at, bare: true})
			err = nodes[len(nodes)-1].store(token.String())
		case kind == '{' && !reserved(key):
			nodes = append(nodes, node{name: key, parent: at})
			at = len(nodes) - 1
		default:
			err = errors.New("neither a number nor a tree")
		}
		if err != nil {
			return nil, fmt.Errorf("%.60s: %w", key, err)
		}
	}
	for _, n := range nodes[1:] {
		nodes[n.parent].hasChildren = true
	}
	return nodes, nil
}

func (n *node) store(number string) error {
	amount, rounded, err := model.ParseAmount(number)
	n.stored, n.hasValue = amount.Int()
	if err != nil || rounded || !n.hasValue {
		return fmt.Errorf("%.40s is not a whole number of 64 bits", number)
	}
	return nil
}

// process is a row's memory.
type process struct {
	processes.Process
	name string
	// storedExplicit is the older layout's second measurement of the whole of explicit.
	storedExplicit model.Value
}

// processes tells the layout by the checkpoint's children: they are reports or processes.
func (t tree) processes(b *model.Builder, recorder *processes.Recorder) []process {
	single := slices.ContainsFunc(t[1:], func(n node) bool { return n.parent == 0 && (n.bare || n.name == memreport.Explicit) })
	w := walk{tree: t, builder: b, recorder: recorder, places: make([]place, len(t))}
	var found []process
	if single {
		found = append(found, process{name: "Main"})
	}
	owns := t.ownAmounts()
	for i, n := range t {
		switch {
		case i == 0:
		case n.parent == 0 && !single:
			found = append(found, process{name: n.name})
		case n.parent == 0 && n.name == memreport.Explicit && n.hasChildren:
			w.enter(i)
			if n.hasValue {
				found[0].storedExplicit = model.NumberValue(model.Whole(n.stored), model.Bytes)
			}
		default:
			w.enter(i)
			if owns[i] {
				w.report(i, &found[len(found)-1].Process)
			}
		}
	}
	return slices.DeleteFunc(found, func(p process) bool { return p.Empty() })
}

// ownAmounts tells the nodes that were reported themselves. Such a node stores only its
// own amount; any other stores the sum of those below it.
func (t tree) ownAmounts() []bool {
	owns, below := make([]bool, len(t)), make([]int64, len(t))
	for i, n := range slices.Backward(t) {
		owns[i] = n.hasValue && (!n.hasChildren || n.stored != below[i])
		if owns[i] {
			below[i] += n.stored // an overflow here is one of the tree's total too, which is refused
		}
		below[n.parent] += below[i]
	}
	return owns
}

// walk turns nodes into reports, from the top down.
type walk struct {
	tree
	builder  *model.Builder
	recorder *processes.Recorder
	places   []place
}

// place is where a node is in its process: under which root, and which child of that.
type place struct {
	root, branch int
	stack        model.StackID
}

func (w *walk) enter(i int) {
	at := w.places[w.tree[i].parent]
	if at.root == 0 {
		w.places[i] = place{root: i}
		return
	}
	w.places[i] = place{at.root, cmp.Or(at.branch, i), w.recorder.Push(at.stack, w.tree[i].name)}
}

var unitsByName = map[string]memreport.Units{"": memreport.Bytes, "cnt": memreport.Count, "pct": memreport.Percent}

func (w *walk) report(i int, p *processes.Process) {
	n, at := w.tree[i], w.places[i]
	root := memreport.Escape(w.tree[at.root].name)
	units, known := unitsByName[n.units]
	report := memreport.Report{Path: root, Kind: memreport.Other, Units: units, Amount: n.stored}
	switch {
	case !known:
		w.builder.Partialf("an amount in %s was left out: its units are %q", root, n.units)
	case units == memreport.Percent || i == at.root && !n.hasChildren:
		report.Path = w.path(i)
		p.AddStandalone(report)
	default:
		report.Kind = memreport.DefaultKind(root, units)
		p.AddLeaf(report, at.stack, w.tree[at.branch].name == memreport.Unclassified)
	}
}

func (w *walk) path(i int) string {
	names := []string{memreport.Escape(w.tree[i].name)}
	for i != w.places[i].root {
		i = w.tree[i].parent
		names = append(names, memreport.Escape(w.tree[i].name))
	}
	slices.Reverse(names)
	return strings.Join(names, "/")
}
