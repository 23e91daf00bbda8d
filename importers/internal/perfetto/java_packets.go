package perfetto

import "flamebook/importers/internal/shared/wire"

// graph is a Java heap dump as its packets give it. Its types and names come last.
type graph struct {
	process task
	at      moment
	packets packetCount
	// whole means that its last packet came, and none is missing.
	whole, gap bool

	objects []javaObject
	// The references of all objects, end to end. A target of 0 is null.
	targets, fieldIDs []uint64
	roots             []uint64
	types             map[uint64]*javaType
	fields, locations texts
}

type javaObject struct {
	id, kind uint64
	size     int64
	// Where its references end. Those from internalAt on are the runtime's own.
	internalAt, targetsEnd, fieldsEnd uint32
}

type javaType struct {
	name                  string
	size                  int64
	location, super, kind uint64
	fields                []uint64
}

func (t *trace) heapGraph(s *sequence, at moment, data []byte) error {
	if s.graph == nil {
		s.graph = &graph{process: processTask(s.key.machine, 0), at: at, types: map[uint64]*javaType{}, fields: texts{}, locations: texts{}}
		t.graphs = append(t.graphs, s.graph)
	}
	g, continued := s.graph, false
	var index uint64
	err := eachIn(data, func(m *wire.Message) {
		switch m.Number {
		case 1:
			g.process.pid = id(m)
		case 2:
			g.addObject(m)
		case 4:
			g.fields.add(m)
		case 5:
			continued = m.Bool()
		case 6:
			index = m.Uint()
		case 7:
			each(m, func(m *wire.Message) {
				if m.Number == 1 {
					g.roots = m.Uints(g.roots)
				}
			})
		case 8:
			g.locations.add(m)
		case 9:
			g.addType(m)
		}
	})
	g.gap = !g.packets.follows(index) || g.gap
	if err == nil && !continued {
		g.whole, s.graph = !g.gap, nil
	}
	return err
}

func (g *graph) addObject(parent *wire.Message) {
	var o javaObject
	var base uint64
	var internal []uint64
	first := len(g.targets)
	each(parent, func(m *wire.Message) {
		switch m.Number {
		case 1:
			o.id = m.Uint()
		case 2:
			o.kind = m.Uint()
		case 3:
			o.size = m.Int()
		case 4:
			g.fieldIDs = m.Uints(g.fieldIDs)
		case 5:
			g.targets = m.Uints(g.targets)
		case 6:
			base = m.Uint()
		case 7:
			o.id = m.Uint()
			if len(g.objects) > 0 {
				o.id += g.objects[len(g.objects)-1].id
			}
		case 10:
			internal = m.Uints(internal)
		}
	})
	for i := first; i < len(g.targets); i++ {
		if g.targets[i] != 0 {
			g.targets[i] += base
		}
	}
	o.internalAt, g.targets = uint32(len(g.targets)), append(g.targets, internal...)
	o.targetsEnd, o.fieldsEnd = uint32(len(g.targets)), uint32(len(g.fieldIDs))
	g.objects = append(g.objects, o)
}

func (g *graph) addType(parent *wire.Message) {
	var iid uint64
	kind := &javaType{}
	each(parent, func(m *wire.Message) {
		switch m.Number {
		case 1:
			iid = m.Uint()
		case 2:
			kind.location = m.Uint()
		case 3:
			kind.name = text(m)
		case 4:
			kind.size = m.Int()
		case 5:
			kind.super = m.Uint()
		case 6:
			kind.fields = m.Uints(kind.fields)
		case 7:
			kind.kind = m.Uint()
		}
	})
	define(g.types, iid, kind)
}
