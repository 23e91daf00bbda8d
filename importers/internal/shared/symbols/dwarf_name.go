package symbols

import (
	"cmp"
	"debug/dwarf"
)

// reference is an entry in a file's DWARF, or in the supplement that dwz moved it to.
type reference struct {
	in     *debugInfo
	offset dwarf.Offset
}

// function is what DWARF says of one, gathered from its code, its abstract form and its declaration.
type function struct {
	name, systemName string
	// file and line are where it is defined. The file is empty if it is not known.
	file string
	line int64
}

// attrOldLinkageName is what compilers wrote before version 4.
const attrOldLinkageName dwarf.Attr = 0x2007

func (d *debugInfo) function(start dwarf.Offset, isCPlusPlus bool, supplement *debugInfo) *function {
	if known := d.functions[start]; known != nil {
		return known
	}
	const longestChain = 8
	f := &function{}
	d.functions[start] = f
	var mangled string
	var isExternal bool
	at := reference{d, start}
	for range longestChain {
		entries := at.in.data.Reader()
		entries.Seek(at.offset)
		entry, _ := entries.Next() // a function that cannot be read has no name
		if entry == nil {
			break
		}
		text := func(attribute dwarf.Attr) string { return textOf(entry.AttrField(attribute), supplement) }
		f.name, mangled = cmp.Or(f.name, text(dwarf.AttrName)), cmp.Or(mangled, text(dwarf.AttrLinkageName), text(attrOldLinkageName))
		isExternal = isExternal || entry.AttrField(dwarf.AttrExternal) != nil
		if line, has := entry.Val(dwarf.AttrDeclLine).(int64); has && f.line == 0 {
			f.line = line
			if file, has := entry.Val(dwarf.AttrDeclFile).(int64); has && at.in == d && d.unitOf(at.offset) == d.unitOf(start) {
				f.file = d.unitOf(at.offset).file(file)
			}
		}
		next := at.follow(cmp.Or(entry.AttrField(dwarf.AttrAbstractOrigin), entry.AttrField(dwarf.AttrSpecification)), supplement)
		if next.in == nil {
			break
		}
		at = next
	}
	if readable := Demangle(mangled); readable != mangled && IsMangled(mangled) {
		f.name, f.systemName = readable, mangled
	} else if f.name != "" && isCPlusPlus {
		if at.in != d {
			at.in.mutex.Lock()
			defer at.in.mutex.Unlock()
			supplement = nil
		}
		f.name = at.in.qualifier(at.offset, isExternal, supplement) + f.name
	}
	return f
}

func textOf(field *dwarf.Field, supplement *debugInfo) string {
	if field == nil {
		return ""
	}
	if offset, is := field.Val.(int64); is && field.Class == dwarf.ClassStringAlt && supplement != nil && uint64(offset) < uint64(len(supplement.strings)) {
		return cString(supplement.strings[offset:])
	}
	text, _ := field.Val.(string)
	return text
}

// follow returns the entry that a field of this one refers to, or the zero reference.
func (r reference) follow(field *dwarf.Field, supplement *debugInfo) reference {
	if field == nil {
		return reference{}
	}
	if offset, is := field.Val.(int64); is && field.Class == dwarf.ClassReferenceAlt {
		return reference{supplement, dwarf.Offset(offset)}
	}
	if offset, is := field.Val.(dwarf.Offset); is {
		return reference{r.in, offset}
	}
	return reference{}
}

// qualifier spells the scopes of a C++ function that GCC gave no mangled name, as it gives
// none to those that other files cannot call. Without them, all lambdas would be one operator().
func (d *debugInfo) qualifier(declaration dwarf.Offset, isExternal bool, supplement *debugInfo) (qualifier string) {
	const deepest = 32
	u := d.unitOf(declaration)
	if d.parse(u, supplement) != nil {
		return ""
	}
	at := u.scopeOf(declaration)
	if at >= 0 && isExternal && u.scopes[at].tag == dwarf.TagNamespace && u.scopes[at].name != nil {
		return "" // extern "C"
	}
	for depth := 0; at >= 0 && depth < deepest; at, depth = u.scopes[at].parent, depth+1 {
		switch s := u.scopes[at]; s.tag {
		case dwarf.TagSubprogram:
			return d.function(s.start, true, supplement).name + "::" + qualifier
		case dwarf.TagNamespace:
			qualifier = cmp.Or(textOf(s.name, supplement), "(anonymous namespace)") + "::" + qualifier
		default:
			qualifier = cmp.Or(textOf(s.name, supplement), "{lambda}") + "::" + qualifier
		}
	}
	return qualifier
}
