package traceevent

import (
	"bytes"
	"path"
	"strings"

	"flamebook/importers/internal/shared/symbols"
	"flamebook/model"
)

// clang holds what is special in a trace of -ftime-trace. Only its last events show that it is one.
type clang struct {
	wrote bool
	// plain has the name of each event whose detail was added to its name.
	plain map[model.TextID]model.TextID
	// sources are the headers that have begun, since their ends have no detail.
	sources []model.TextID
}

// isClangTotal tells a summary, which repeats the time of other events on a made-up thread.
func (e *event) isClangTotal() bool {
	return bytes.HasPrefix(e.name, []byte("Total ")) && bytes.Contains(e.args, []byte(`"avg ms"`))
}

// detailedName returns an event's name, followed by the header, class or function that it is about.
func (t *trace) detailedName(e *event) model.TextID {
	c, name := &t.clang, t.names.add(e.name)
	if e.phase == 'e' && len(c.sources) > 0 {
		name, c.sources = c.sources[len(c.sources)-1], c.sources[:len(c.sources)-1]
		return name
	}
	if detail := t.detailOf(e); detail != "" {
		if c.plain == nil {
			c.plain = map[model.TextID]model.TextID{}
		}
		plain := name
		name = t.builder.Text(string(e.name) + " " + detail)
		c.plain[name] = plain
	}
	if e.phase == 'b' {
		c.sources = append(c.sources, name)
	}
	return name
}

func (t *trace) detailOf(e *event) (detail string) {
	if e.phase != 'X' && e.phase != 'b' || !bytes.Contains(e.args, []byte(`"detail"`)) {
		return ""
	}
	t.args.Reset(e.args)
	for key := range t.args.Object() {
		if key == "detail" {
			detail = t.args.String()
		}
	}
	if string(e.name) == "Source" && detail != "" {
		return path.Clean(strings.ReplaceAll(detail, `\`, "/"))
	}
	return symbols.Demangle(detail)
}

// naming takes the details off again unless clang wrote the trace.
func (c *clang) naming(frameOf func(model.TextID) model.FrameID) func(model.TextID) model.FrameID {
	if c.wrote || len(c.plain) == 0 {
		return frameOf
	}
	return func(name model.TextID) model.FrameID {
		if plain, isDetailed := c.plain[name]; isDetailed {
			name = plain
		}
		return frameOf(name)
	}
}
