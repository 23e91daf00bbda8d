package heapsnapshot

import (
	"cmp"
	"encoding/binary"
	"hash/maphash"
	"slices"
	"strconv"
	"strings"
	"unicode/utf16"

	"flamebook/model/heap"
)

const (
	plainClass = "Object"
	// longestShape is about how many characters the name of a shape has at most.
	longestShape = 120
	// rarestShape is how many plain objects there may be for each one of a shape that is kept.
	rarestShape = 1000
)

// layout is the plain objects that have the same properties in the same order.
type layout struct {
	example heap.Object
	count   int
}

// shape is a common run of properties, which names the objects that have them all.
type shape struct {
	name       string
	properties []uint64 // as hashesOf gives them
	count      int
}

// classifyByShape gives plain objects classes like {id, price}.
func (s *snapshot) classifyByShape(number func(class string) uint32) {
	plain, instance := number(plainClass), ofKind(s.ObjectTypes, heap.Instance)
	property := ofKind(s.ReferenceTypes, heap.Property)
	var objects []heap.Object
	var layouts []layout
	var key []byte
	positions := map[string]uint32{}
	for o := range heap.Object(len(s.IDs)) {
		if s.Classes[o] != plain || !instance[s.Types[o]] {
			continue
		}
		key = key[:0]
		for r := s.Starts[o]; r < s.Starts[o+1]; r++ {
			if property[s.Links[r]] {
				key = binary.LittleEndian.AppendUint32(key, s.Labels[r])
			}
		}
		at, known := positions[string(key)]
		if !known {
			at, layouts = uint32(len(layouts)), append(layouts, layout{example: o})
			positions[string(key)] = at
		}
		layouts[at].count++
		s.Classes[o], objects = at, append(objects, o) // its layout, until that has a class
	}
	propertiesOf := func(l layout) (names []string) {
		for r := s.Starts[l.example]; r < s.Starts[l.example+1]; r++ {
			if property[s.Links[r]] && s.Texts.At(s.Labels[r]) != "__proto__" {
				names = append(names, s.Texts.At(s.Labels[r]))
			}
		}
		return names
	}
	best := bestShape(commonShapes(layouts, len(objects), propertiesOf))
	s.Shapes = heap.Shapes{Layouts: make([][]uint64, len(layouts)), LayoutOf: make([]uint32, len(s.IDs)), ClassOf: best}
	classes := make([]uint32, len(layouts))
	for i, l := range layouts {
		s.Shapes.Layouts[i] = hashesOf(propertiesOf(l))
		classes[i] = number(best(s.Shapes.Layouts[i]))
	}
	for _, o := range objects {
		s.Classes[o], s.Shapes.LayoutOf[o] = classes[s.Classes[o]], s.Classes[o]+1
	}
}

var propertySeed = maphash.MakeSeed()

// hashesOf stands for the names of properties, sorted, in a form that can outlast a snapshot's texts.
func hashesOf(properties []string) []uint64 {
	hashes := make([]uint64, len(properties))
	for i, name := range properties {
		hashes[i] = maphash.String(propertySeed, name)
	}
	slices.Sort(hashes)
	return hashes
}

// commonShapes returns those that are worth a class, the longest first, then the commonest.
func commonShapes(layouts []layout, plainObjects int, propertiesOf func(layout) []string) []*shape {
	var shapes []*shape
	byName := map[string]*shape{}
	for _, l := range layouts {
		found := shapeOf(propertiesOf(l))
		if byName[found.name] == nil {
			byName[found.name], shapes = found, append(shapes, found)
		}
		byName[found.name].count += l.count
	}
	shapes = slices.DeleteFunc(shapes, func(s *shape) bool {
		return len(s.properties) == 0 || s.count < 2 || s.count*rarestShape < plainObjects
	})
	slices.SortStableFunc(shapes, func(a, b *shape) int {
		return cmp.Or(cmp.Compare(len(b.properties), len(a.properties)), cmp.Compare(b.count, a.count))
	})
	return shapes
}

func shapeOf(properties []string) *shape {
	var shown []string
	length := len("{")
	for i, name := range properties {
		if strings.ContainsAny(name, `,'"{}`) {
			name = strconv.Quote(name)
		}
		for _, r := range name {
			length += utf16.RuneLen(r)
		}
		if i > 0 && length > longestShape {
			break
		}
		shown = append(shown, name)
		if i > 0 {
			length += len(", ")
		}
	}
	return &shape{name: "{" + strings.Join(shown, ", ") + "}", properties: hashesOf(properties[:len(shown)])}
}

// bestShape returns a function that names the first shape which some properties cover.
func bestShape(shapes []*shape) func(properties []uint64) string {
	endingIn := map[uint64][]int{}
	for i, s := range shapes {
		last := s.properties[len(s.properties)-1]
		endingIn[last] = append(endingIn[last], i)
	}
	return func(properties []uint64) string {
		best := len(shapes)
		for _, name := range slices.Compact(slices.Clone(properties)) {
			for _, i := range endingIn[name] {
				if i < best && covers(properties, shapes[i].properties) {
					best = i
				}
			}
		}
		if best == len(shapes) {
			return plainClass
		}
		return shapes[best].name
	}
}

// covers reports whether one sorted list has all of another, repeats included.
func covers(all, wanted []uint64) bool {
	for _, name := range wanted {
		at, found := slices.BinarySearch(all, name)
		if !found {
			return false
		}
		all = all[at+1:]
	}
	return true
}
