package gt

import (
	"bytes"
	"path"
	"strconv"
	"strings"
	"time"

	"flamebook/importers/internal/shared/jsonread"
	"flamebook/importers/internal/shared/member"
)

const typeKey = "__type"

// typeOf returns the outermost __type, if the head has it.
func typeOf(m *member.Member) string {
	if m.HasJSON(typeKey) {
		r := jsonread.New(bytes.NewReader(m.TextHead()))
		for key := range r.Object() {
			if key == typeKey {
				return readText(r)
			}
		}
	}
	return ""
}

func siblingName(m *member.Member, extension string) string {
	name := path.Base(m.Path)
	return strings.TrimSuffix(name, path.Ext(name)) + extension
}

// readText and its kin take a value of another shape for a missing one, since the format is young.
func readText(r *jsonread.Reader) string {
	if kind := r.Peek(); kind == jsonread.String || kind == jsonread.Number {
		return string(r.ID())
	}
	return ""
}

func readFigure(r *jsonread.Reader) figure {
	value, err := strconv.ParseInt(readText(r), 10, 64)
	return figure{value, err == nil}
}

func readFlag(r *jsonread.Reader) bool { return r.Peek() == jsonread.Bool && r.Bool() }

// readWrapped returns the text under one key of an object, or a bare text.
func readWrapped(r *jsonread.Reader, wanted string) (text string) {
	if r.Peek() != jsonread.Object {
		return readText(r)
	}
	for key := range r.Object() {
		if key == wanted {
			text = readText(r)
		}
	}
	return text
}

func readTime(r *jsonread.Reader) time.Time { return parseTime(readWrapped(r, "dateAndTimeString")) }

func parseTime(text string) time.Time {
	moment, _ := time.Parse(time.RFC3339Nano, text) // the zero time is an empty cell
	return moment
}

// readItems visits a list, which may be wrapped in a group.
func readItems(r *jsonread.Reader, visit func()) {
	list := func() {
		for range r.Array() {
			visit()
		}
	}
	if r.Peek() != jsonread.Object {
		list()
		return
	}
	for key := range r.Object() {
		if key == "items" {
			list()
		}
	}
}

// read takes the value of a key at the top of a report, if that is about its origin.
func (o *origin) read(r *jsonread.Reader, key string) {
	switch {
	case key == "reportUid":
		o.uid = readWrapped(r, "uuid")
	case key == "imageData" && r.Peek() == jsonread.Object:
		o.image = map[string]string{}
		for name := range r.Object() {
			o.image[name] = readText(r)
		}
	}
}
