package jsonread

// Outline is the places near the top of a JSON document, such as "nodes",
// "meta.version" or "[].ph". Formats are told apart by it, in any order of keys.
type Outline map[string]bool

const (
	outlineDepth  = 3
	outlinePlaces = 4096
	// outlineItems is how many items of an array are looked into.
	outlineItems = 16
)

// ReadOutline lists what it finds before the end or an error, which it also returns.
func ReadOutline(r *Reader) (Outline, error) {
	outline := Outline{}
	if kind := r.Peek(); kind == Object || kind == Array {
		outline.add(r, "", 0)
	}
	return outline, r.Err()
}

func (o Outline) add(r *Reader, place string, depth int) {
	if place != "" && (depth <= 1 || len(o) < outlinePlaces) && len(o) < 2*outlinePlaces {
		o[place] = true
	}
	switch kind := r.Peek(); {
	case depth == outlineDepth:
	case kind == Object:
		if place != "" {
			place += "."
		}
		for key := range r.Object() {
			o.add(r, place+key[:min(len(key), 100)], depth+1)
		}
	case kind == Array:
		for i := range r.Array() {
			if i < outlineItems {
				o.add(r, place+"[]", depth+1)
			}
		}
	}
}
