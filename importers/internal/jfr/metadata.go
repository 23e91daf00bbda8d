package jfr

import (
	"errors"
	"fmt"
	"strconv"
)

// class is the layout of an event, a constant or a primitive.
type class struct {
	name      string
	form      form
	fields    []field
	constants map[int64]int // positions in the chunk, by key
}

type field struct {
	name            string
	classID         int64
	class           *class
	pooled, isArray bool
}

// form is how a class's values are written.
type form int

const (
	structForm form = iota
	stringForm
	varintForm
	byteForm
	floatForm
	doubleForm
)

var forms = map[string]form{
	"java.lang.String": stringForm, "long": varintForm, "int": varintForm, "short": varintForm, "char": varintForm,
	"boolean": byteForm, "byte": byteForm, "float": floatForm, "double": doubleForm,
}

// openElement is an element of the metadata whose children are being read.
type openElement struct {
	children int
	class    *class
}

func (c *chunk) readMetadata(r *cursor) error {
	for range 3 { // start, duration and id
		r.varint()
	}
	var texts []string
	for n := r.count(); len(texts) < n && r.Err() == nil; {
		texts = append(texts, r.string())
	}
	text := func() string {
		index := r.varint()
		if uint64(index) < uint64(len(texts)) {
			return texts[index]
		}
		r.Fail(errors.New("a name is missing"))
		return ""
	}
	c.classes = map[int64]*class{}
	attributes := map[string]string{}
	for open := []openElement{{children: 1}}; len(open) > 0 && r.Err() == nil; {
		parent := &open[len(open)-1]
		parent.children--
		if parent.children < 0 {
			open = open[:len(open)-1]
			continue
		}
		name := text()
		clear(attributes)
		for range r.count() {
			key := text()
			attributes[key] = text()
		}
		open = append(open, openElement{r.count(), c.describe(name, attributes, parent.class)})
	}
	if r.Err() != nil {
		return r.Err()
	}
	return c.linkFields()
}

// describe takes in one element, and returns the class that it begins, if any.
func (c *chunk) describe(element string, attributes map[string]string, parent *class) *class {
	number := func(attribute string) int64 {
		n, err := strconv.ParseInt(attributes[attribute], 10, 64)
		if err != nil {
			return -1
		}
		return n
	}
	switch name := attributes["name"]; {
	case element == "class":
		c.classes[number("id")] = &class{name: name, form: forms[name]}
		return c.classes[number("id")]
	case element == "field" && parent != nil:
		parent.fields = append(parent.fields, field{
			name: name, classID: number("class"), pooled: attributes["constantPool"] == "true", isArray: number("dimension") > 0,
		})
	}
	return nil
}

func (c *chunk) linkFields() error {
	missing := 0
	for _, owner := range c.classes {
		for i := range owner.fields {
			f := &owner.fields[i]
			f.class = c.classes[f.classID]
			if f.class == nil {
				missing++
			}
		}
	}
	if missing > 0 {
		return fmt.Errorf("%d fields are of a class that is not described", missing)
	}
	return nil
}

// deepest is far more levels of values inside values than any writer uses.
const deepest = 16

var errLayout = errors.New("a class contains itself, or a class without fields")

// skip passes over a value. Every value inside another takes at least a byte, so the
// work is bounded by the data.
func (c *class) skip(r *cursor, depth int) {
	switch c.form {
	case stringForm:
		r.skipString()
	case varintForm:
		r.varint()
	case byteForm:
		r.Byte()
	case floatForm:
		r.Take(4)
	case doubleForm:
		r.Take(8)
	case structForm:
		if depth > deepest || depth > 0 && len(c.fields) == 0 {
			r.Fail(errLayout)
		}
		for i := 0; i < len(c.fields) && r.Err() == nil; i++ {
			c.fields[i].skip(r, depth)
		}
	}
}

func (f *field) skip(r *cursor, depth int) {
	n := 1
	if f.isArray {
		n = r.count()
	}
	for ; n > 0 && r.Err() == nil; n-- {
		f.skipItem(r, depth)
	}
}

func (f *field) skipItem(r *cursor, depth int) {
	if f.pooled {
		r.varint()
	} else {
		f.class.skip(r, depth+1)
	}
}
