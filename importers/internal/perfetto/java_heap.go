package perfetto

import (
	"cmp"
	"iter"
	"strings"

	"flamebook/model/heap"
)

// javaHeap follows the ids of a dump.
type javaHeap struct {
	*graph
	names      obfuscation
	positions  map[uint64]int // of objects
	classes    map[uint64]*javaClass
	fieldNames map[fieldKey]string
}

type fieldKey struct {
	id  uint64
	app string
}

// javaClass is a type with its real name, and the fields of its superclasses after its own.
type javaClass struct {
	name, app string
	size      int64
	fields    []uint64
	weak      bool
}

func newJavaHeap(g *graph, names obfuscation) *javaHeap {
	j := &javaHeap{g, names, make(map[uint64]int, len(g.objects)), map[uint64]*javaClass{}, map[fieldKey]string{}}
	for i, o := range g.objects {
		define(j.positions, o.id, i)
	}
	return j
}

func (j *javaHeap) class(kind uint64) *javaClass {
	const weakKind, phantomKind = 9, 11
	const mostSuperclasses, mostFields = 200, 1 << 16 // a damaged dump can have a cycle of them
	if j.classes[kind] != nil {
		return j.classes[kind]
	}
	c := &javaClass{name: "(unknown class)"}
	if own := j.types[kind]; own != nil {
		c.app, c.size, c.weak = appOf(j.locations[own.location]), own.size, weakKind <= own.kind && own.kind <= phantomKind
		c.name = cmp.Or(j.className(own.name, c.app), c.name)
		for depth := 0; own != nil && depth < mostSuperclasses && len(c.fields) < mostFields; depth++ {
			c.fields = append(c.fields, own.fields...)
			if own.super == 0 {
				break
			}
			own = j.types[own.super]
		}
	}
	j.classes[kind] = c
	return c
}

// className also renames the class inside a[] and java.lang.Class<a>.
func (j *javaHeap) className(name, app string) string {
	start := strings.IndexByte(name, '<') + 1
	short := strings.TrimRight(name[start:], "[]>")
	if c := j.names.find(short, app, anyApp); c != nil {
		return name[:start] + c.name + name[start+len(short):]
	}
	return name
}

// fieldName makes "count" of "int com.example.Cart.count".
func (j *javaHeap) fieldName(key fieldKey) string {
	name, known := j.fieldNames[key]
	if known {
		return name
	}
	name = j.fields[key.id]
	name = name[strings.LastIndexByte(name, ' ')+1:]
	if dot := strings.LastIndexByte(name, '.'); dot >= 0 {
		c := j.names.find(name[:dot], key.app, anyApp)
		name = name[dot+1:]
		if c != nil && len(c.fields[name]) > 0 {
			name = c.fields[name][0].name
			name = name[strings.LastIndexByte(name, '.')+1:]
		}
	}
	j.fieldNames[key] = name
	return name
}

type reference struct {
	target int
	link   heap.Kind
	name   string
	index  uint32
}

func (j *javaHeap) references(position int) iter.Seq[reference] {
	return func(yield func(reference) bool) {
		var before javaObject
		if position > 0 {
			before = j.objects[position-1]
		}
		o := j.objects[position]
		class, fields := j.class(o.kind), j.fieldIDs[before.fieldsEnd:o.fieldsEnd]
		if len(fields) == 0 && !strings.HasSuffix(class.name, "[]") {
			fields = class.fields
		}
		for i, id := range j.targets[before.targetsEnd:o.targetsEnd] {
			target, known := j.positions[id]
			if id == 0 || !known {
				continue
			}
			r := reference{target: target, link: heap.Element, index: uint32(i)}
			if before.targetsEnd+uint32(i) >= o.internalAt {
				r.link, r.name = heap.Internal, "runtime"
			} else if i < len(fields) {
				r.link, r.name = heap.Property, j.fieldName(fieldKey{fields[i], class.app})
				if class.weak && strings.HasSuffix(j.fields[fields[i]], "java.lang.ref.Reference.referent") {
					r.link = heap.Weak
				}
			}
			if !yield(r) {
				return
			}
		}
	}
}

func (j *javaHeap) reachable() []bool {
	alive := make([]bool, len(j.objects))
	var pending []int
	reach := func(position int) {
		if !alive[position] {
			alive[position], pending = true, append(pending, position)
		}
	}
	for _, root := range j.roots {
		if position, known := j.positions[root]; known {
			reach(position)
		}
	}
	for len(pending) > 0 {
		position := pending[len(pending)-1]
		pending = pending[:len(pending)-1]
		for r := range j.references(position) {
			if r.link != heap.Weak {
				reach(r.target)
			}
		}
	}
	return alive
}
