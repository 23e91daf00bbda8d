package heapsnapshot

import (
	"cmp"
	"encoding/binary"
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
	properties []string // sorted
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
	classes := make([]uint32, len(layouts))
	for i, l := range layouts {
		classes[i] = number(best(propertiesOf(l)))
	}
	for _, o := range objects {
		s.Classes[o] = classes[s.Classes[o]]
	}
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
	return &shape{name: "{" + strings.Join(shown, ", ") + "}", properties: slices.Sorted(slices.Values(properties[:len(shown)]))}
}

// bestShape returns a function that names the first shape which some properties cover.
func bestShape(shapes []*shape) func(properties []string) string {
	endingIn := map[string][]int{}
	for i, s := range shapes {
		last := s.properties[len(s.properties)-1]
		endingIn[last] = append(endingIn[last], i)
	}
	return func(properties []string) string {
		slices.Sort(properties)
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
func covers(all, wanted []string) bool {
	for _, name := range wanted {
		at, found := slices.BinarySearch(all, name)
		if !found {
			return false
		}
		all = all[at+1:]
	}
	return true
}
