package heap

import (
	"cmp"
	"iter"
	"strconv"
	"strings"
)

// DetachedPrefix begins the name of a DOM node that is no longer in a document.
const DetachedPrefix = "Detached "

// Detached visits the DOM nodes, and other native objects, that only a detached tree leads to.
func (g *Graph) Detached() iter.Seq[Object] {
	return g.Where(func(o Object) bool { return g.Type(o).Kind == Native && strings.HasPrefix(g.Name(o), DetachedPrefix) })
}

// A Repeat is a text that several strings hold, each in its own copy.
type Repeat struct {
	// Text is quoted, and cut short for display.
	Text    string
	Copies  int
	Example Object
	// Wasted is the size of all copies but one.
	Wasted int64
}

// longestText is about where V8 cuts the text of a string, in bytes.
const longestText = 1024

// Repeats returns up to n of them, the most wasteful first, and how many there are. Strings that
// the source has cut short are taken for copies if they begin alike and have the same size.
// A concatenated or sliced string has no text of its own, so only its parts count.
func (g *Graph) Repeats(n int) (repeats []Repeat, count int) {
	type content struct {
		text string
		size int64
	}
	type copies struct {
		first Object
		count uint32
		size  int64
	}
	var all []copies
	positions := map[content]int{}
	for o := range g.Where(func(o Object) bool { return g.Type(o).Kind == String && g.Size(o) > 0 && g.Name(o) != "" }) {
		key := content{text: g.Name(o)}
		if len(key.text) >= longestText {
			key.size = g.Size(o)
		}
		at, known := positions[key]
		if !known {
			at, all = len(all), append(all, copies{first: o})
			positions[key] = at
		}
		all[at].count, all[at].size = all[at].count+1, all[at].size+g.Size(o)
	}
	repeated := func(yield func(Repeat) bool) {
		for _, c := range all {
			if c.count > 1 && !yield(Repeat{Copies: int(c.count), Example: c.first, Wasted: c.size - g.Size(c.first)}) {
				return
			}
		}
	}
	repeats, count = topN(repeated, n, func(a, b Repeat) int { return cmp.Compare(b.Wasted, a.Wasted) })
	for i, r := range repeats {
		repeats[i].Text = strconv.Quote(shorten(g.Name(r.Example)))
	}
	return repeats, count
}
