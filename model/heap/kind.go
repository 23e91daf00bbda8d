package heap

// Kind classifies an object or a reference in V8's terms, which the analysis and the
// writers depend on. Any other value means an ordinary object, or a strong and named reference.
type Kind string

// The kinds of object.
const (
	Instance     Kind = "object"
	Closure      Kind = "closure"
	Code         Kind = "code"
	Native       Kind = "native"
	RegExp       Kind = "regexp"
	String       Kind = "string"
	JoinedString Kind = "concatenated string"
	SlicedString Kind = "sliced string"
	// Store is an engine's internal array, not one of the language.
	Store Kind = "array"
	// Synthetic is the root, or a group of roots.
	Synthetic Kind = "synthetic"
	// Hidden is an engine's own object or reference.
	Hidden Kind = "hidden"
)

// The kinds of reference.
const (
	Property Kind = "property"
	Element  Kind = "element"
	Internal Kind = "internal"
	// Shortcut repeats a longer path, so it owns nothing unless it comes from the root.
	Shortcut Kind = "shortcut"
	// Weak does not keep its target alive.
	Weak Kind = "weak"
)

// isString reports whether the names of such objects are a program's data.
func (k Kind) isString() bool { return k == String || k == JoinedString || k == SlicedString }

func (k Kind) isEngineInternal() bool { return k == Store || k == Hidden }

// Type is a kind with its source's own word for it.
type Type struct {
	Name string
	Kind Kind
}

// Type returns the type of a source that has no word of its own.
func (k Kind) Type() Type { return Type{string(k), k} }

// The names of roots and of their groups.
const (
	// GCRoots is the usual group of roots.
	GCRoots = "(GC roots)"
	// DocumentTrees is the one group that belongs to a web page and not to its engine.
	DocumentTrees = "(Document DOM trees)"
	// RootClass is the class of the root.
	RootClass = "(root)"
)
