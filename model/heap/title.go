package heap

import (
	"strconv"
	"strings"
	"unicode"
)

// maxNameLength is how many characters of a name or a string's content are shown.
const maxNameLength = 80

// Title names an object for people, on one line and with its id.
func (g *Graph) Title(o Object) string {
	name, class, kind := g.Name(o), g.Class(o), g.Type(o).Kind
	switch {
	case kind.isString():
		name = strconv.Quote(shorten(g.content(o)))
	case name == "" || name == "Object" && kind == Instance:
		name = printable(class)
	case name == class || kind == Instance || kind == Native:
		name = printable(name)
	default:
		name = printable(class + " " + name)
	}
	return name + " @" + strconv.FormatUint(g.ID(o), 10)
}

// content returns the beginning of a string object. V8 keeps a concatenated string as a tree of its parts.
func (g *Graph) content(o Object) string {
	const maxParts = 10_000 // a damaged tree can have a cycle
	var text strings.Builder
	pending := []Object{o}
	for range maxParts {
		if len(pending) == 0 || text.Len() > 4*maxNameLength {
			return text.String()
		}
		part, before := pending[len(pending)-1], len(pending)-1
		pending = pending[:before]
		if g.Type(part).Kind == JoinedString {
			pending = g.appendNamed(g.appendNamed(pending, part, "second"), part, "first")
		}
		if len(pending) == before {
			text.WriteString(g.Name(part))
		}
	}
	return text.String() + "…"
}

func (g *Graph) appendNamed(objects []Object, holder Object, name string) []Object {
	for r := range g.References(holder) {
		if r.Name == name {
			return append(objects, r.To)
		}
	}
	return objects
}

// Label describes a reference as a program would follow it, or else with its type: .name,
// [3], "context cache" or "weak [3]".
func (r Reference) Label() string {
	label, kind := printable(r.Name), r.Type.Kind
	if r.Numbered {
		label = "[" + strconv.FormatUint(uint64(r.Index), 10) + "]"
	}
	switch {
	case r.Numbered && (kind == Element || kind == Property):
		return label
	case kind == Property && label != "":
		return "." + label
	case strings.Contains(r.Name, " pair in WeakMap "):
		return "WeakMap value"
	}
	return strings.TrimSpace(printable(r.Type.Name) + " " + label)
}

// DistanceText says how far an object is from a root, given its Distance.
func DistanceText(distance int) string {
	switch {
	case distance == NoDistance:
		return "none"
	case distance >= systemDistance:
		return "system+" + strconv.Itoa(distance-systemDistance)
	}
	return strconv.Itoa(distance)
}

func shorten(text string) string {
	count := 0
	for at := range text {
		count++
		if count > maxNameLength {
			return text[:at] + "…"
		}
	}
	return text
}

// printable shortens a text, and turns its control characters into spaces.
func printable(text string) string {
	return strings.Map(func(r rune) rune {
		if !unicode.IsGraphic(r) {
			return ' '
		}
		return r
	}, shorten(text))
}
