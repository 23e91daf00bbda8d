package perfetto

import (
	"slices"
	"strings"

	"flamebook/importers/internal/shared/wire"
)

// obfuscation is the real names of Java classes, by their short name and then their app.
type obfuscation map[string]map[string]*class

type class struct {
	name            string
	fields, methods map[string][]classMember
}

type classMember struct {
	name string
	// The lines that it has in the short method, and the first of them in its source.
	first, last, source, sourceLast int64
}

func (o obfuscation) add(data []byte) error {
	var app string
	classes := map[string]*class{}
	err := eachIn(data, func(m *wire.Message) {
		switch m.Number {
		case 1:
			app = text(m)
		case 3:
			short, c := readClass(m)
			classes[short] = c
		}
	})
	for short, c := range classes {
		if o[short] == nil {
			o[short] = map[string]*class{}
		}
		o[short][app] = c
	}
	return err
}

func readClass(parent *wire.Message) (short string, c *class) {
	c = &class{fields: map[string][]classMember{}, methods: map[string][]classMember{}}
	each(parent, func(m *wire.Message) {
		switch m.Number {
		case 1:
			short = text(m)
		case 2:
			c.name = text(m)
		case 3:
			readMember(m, c.fields)
		case 4:
			readMember(m, c.methods)
		}
	})
	return short, c
}

func readMember(parent *wire.Message, members map[string][]classMember) {
	var short string
	var member classMember
	each(parent, func(m *wire.Message) {
		switch m.Number {
		case 1:
			short = text(m)
		case 2:
			member.name = text(m)
		case 3:
			member.first = m.Int()
		case 4:
			member.last = m.Int()
		case 5:
			member.source = m.Int()
		case 6:
			member.sourceLast = m.Int()
		}
	})
	members[short] = append(members[short], member)
}

// appOf returns the package in a path like /data/app/~~x/PACKAGE-y/base.apk, or "".
func appOf(path string) string {
	rest, installed := strings.CutPrefix(path, "/data/app/")
	if strings.HasPrefix(rest, "~~") {
		_, rest, _ = strings.Cut(rest, "/")
	}
	if app, _, found := strings.Cut(rest, "-"); installed && found {
		return app
	}
	return ""
}

// find returns a class of the given app. Without one, a single fitting app must have it.
func (o obfuscation) find(short, app string, fits func(app string) bool) (found *class) {
	if app != "" {
		return o[short][app]
	}
	for app, c := range o[short] {
		if fits(app) && found != nil {
			return nil
		} else if fits(app) {
			found = c
		}
	}
	return found
}

func anyApp(string) bool { return true }

func (c *class) qualified(member classMember) string {
	if strings.Contains(member.name, ".") {
		return member.name
	}
	return c.name + "." + member.name
}

// methodsAt returns what a frame's name stands for, or nothing. Running holds the apps in the trace.
func (o obfuscation) methodsAt(at place, running map[string]bool) (calls []call) {
	dot := strings.LastIndexByte(at.name, '.')
	if dot < 0 {
		return nil
	}
	compiled := strings.HasPrefix(at.path, "/memfd:") // by the JIT, for whichever app
	c := o.find(at.name[:dot], appOf(at.path), func(app string) bool { return running[app] })
	if c == nil && compiled {
		c = o.find(at.name[:dot], "", anyApp)
	}
	if c == nil {
		return nil
	}
	var candidates []string
	for _, member := range c.methods[at.name[dot+1:]] {
		candidates = append(candidates, c.qualified(member))
		if at.line > 0 && member.first <= at.line && at.line <= member.last {
			line := member.source
			if member.sourceLast > member.source {
				line += at.line - member.first
			}
			calls = append(calls, call{name: c.qualified(member), line: line})
		}
	}
	if len(calls) > 0 || len(candidates) == 0 {
		return calls
	}
	slices.Sort(candidates)
	return []call{{name: strings.Join(slices.Compact(candidates), " | ")}}
}
