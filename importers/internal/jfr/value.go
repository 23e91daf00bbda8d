package jfr

// value is an event, a constant or a field where it lies in a chunk, which has been
// checked to hold all of it. Without a class it is null, and so are its fields.
type value struct {
	chunk *chunk
	class *class
	at    int
}

func (v value) isNull() bool { return v.class == nil }

func (v value) cursor() cursor { return cursorAt(v.chunk.data, v.at) }

// seek goes by name, because writers differ in their fields and in the order of them.
func (v value) seek(name string) (*field, cursor) {
	if v.isNull() || v.class.form != structForm {
		return nil, cursor{}
	}
	r := v.cursor()
	for i := range v.class.fields {
		f := &v.class.fields[i]
		if f.name == name {
			return f, r
		}
		f.skip(&r, 0)
	}
	return nil, cursor{}
}

// field returns a field that is no array.
func (v value) field(name string) value {
	f, r := v.seek(name)
	if f == nil || f.isArray {
		return value{}
	}
	return v.chunk.item(f, r)
}

// appendItems adds the items of a field that is an array.
func (v value) appendItems(items []value, name string) []value {
	if f, r := v.seek(name); f != nil && f.isArray {
		for range r.count() {
			items = append(items, v.chunk.item(f, r))
			f.skipItem(&r, 0)
		}
	}
	return items
}

func (c *chunk) item(f *field, r cursor) value {
	if f.pooled {
		return c.constant(f.class, r.varint())
	}
	return value{c, f.class, r.At()}
}

func (c *chunk) constant(pool *class, key int64) value {
	if at, has := pool.constants[key]; has {
		return value{c, pool, at}
	}
	return value{}
}

// number returns an integer or a boolean, and 0 for anything else.
func (v value) number() int64 {
	if v.isNull() {
		return 0
	}
	switch r := v.cursor(); v.class.form {
	case byteForm:
		return int64(r.Byte())
	case varintForm:
		if v.class.name == "int" {
			return int64(int32(r.varint()))
		}
		return r.varint()
	}
	return 0
}

// text returns a string, also from inside a wrapper with one field, such as a symbol.
func (v value) text() string {
	// A bound, since constants can refer to each other in a circle.
	for range deepest {
		switch {
		case v.isNull():
			return ""
		case v.class.form == structForm && len(v.class.fields) == 1:
			v = v.field(v.class.fields[0].name)
		case v.class.form != stringForm:
			return ""
		default:
			r := v.cursor()
			if tag := r; tag.Byte() == pooledString {
				v = v.chunk.constant(v.class, tag.varint())
				continue
			}
			return r.string()
		}
	}
	return ""
}
