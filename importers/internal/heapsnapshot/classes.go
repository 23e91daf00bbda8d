package heapsnapshot

import (
	"cmp"
	"regexp"
	"strings"

	"flamebook/model/heap"
)

var classOfKind = map[heap.Kind]string{
	heap.Hidden: "(system)", heap.Code: "(compiled code)", heap.Closure: "Function", heap.RegExp: "RegExp",
}

// classify gives each object the class that DevTools shows, except that a group of roots
// keeps its name and no class holds an id.
func (s *snapshot) classify() {
	numbers := map[string]uint32{}
	number := func(class string) uint32 {
		if _, known := numbers[class]; !known {
			numbers[class], s.ClassNames = uint32(len(s.ClassNames)), append(s.ClassNames, class)
		}
		return numbers[class]
	}
	byType := make([]uint32, len(s.ObjectTypes))
	for i, kind := range s.ObjectTypes {
		byType[i] = number(cmp.Or(classOfKind[kind.Kind], "("+kind.Name+")"))
	}
	named := ofKind(s.ObjectTypes, heap.Instance, heap.Native, heap.Synthetic)
	byName := make([]uint32, s.Texts.Len()) // the class, plus one
	s.Classes = make([]uint32, len(s.IDs))
	for o, name := range s.Names {
		s.Classes[o] = byType[s.Types[o]]
		if named[s.Types[o]] && s.Texts.At(name) != "" {
			if byName[name] == 0 {
				byName[name] = 1 + number(classOfName(s.Texts.At(name)))
			}
			s.Classes[o] = byName[name] - 1
		}
	}
	s.classifyByShape(number)
	if s.kind(s.Root) == heap.Synthetic {
		s.Classes[s.Root] = number(heap.RootClass)
	}
}

var scopeID = regexp.MustCompile(` / scope @\d+$`)

// classOfName cuts <div id="a"> to <div>, and the id off a scope.
func classOfName(name string) string {
	element := strings.TrimPrefix(name, heap.DetachedPrefix)
	if space := strings.IndexByte(element, ' '); space > 0 && element[0] == '<' {
		return name[:len(name)-len(element)+space] + ">"
	}
	if strings.Contains(name, "@") {
		return scopeID.ReplaceAllString(name, "")
	}
	return name
}
