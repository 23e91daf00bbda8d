package traceevent

import (
	"bytes"

	"flamebook/importers/internal/shared/jsonread"
	"flamebook/importers/internal/shared/lazy"
	"flamebook/model"
)

// names turns the names of events into frames. A name with a backslash waits until all events
// are read, because only the others can tell whether torch\nn is a path or has a line break.
type names struct {
	builder     *model.Builder
	backslashed map[model.TextID][]byte
	// unescaped says that some name has a backslash that begins no escape.
	unescaped bool
}

// add interns a name as it was written.
func (n *names) add(written []byte) model.TextID {
	id := n.builder.Bytes(written)
	if bytes.IndexByte(written, '\\') >= 0 && n.backslashed[id] == nil {
		n.backslashed[id] = bytes.Clone(written)
		n.unescaped = n.unescaped || bytes.IndexByte(validEscape().ReplaceAll(written, nil), '\\') >= 0
	}
	return id
}

var (
	validEscape = lazy.Regexp(`\\(?:["\\/bfnrt]|u[0-9a-fA-F]{4})`)
	// sureEscape is one that no path has by chance.
	sureEscape = lazy.Regexp(`\\["\\/u]`)
)

// frames returns the function that gives each name its frame.
func (n *names) frames() func(model.TextID) model.FrameID {
	b, unquoted := n.builder, map[model.TextID]model.TextID{}
	return func(id model.TextID) model.FrameID {
		written := n.backslashed[id]
		switch {
		case id == 0:
			return b.Named(b.Text("(unnamed)"))
		case written == nil:
			return b.Named(id)
		case unquoted[id] != 0:
		case n.unescaped && !sureEscape().Match(written):
			unquoted[id] = id
		default:
			unquoted[id] = b.Text(unescape(written))
		}
		return b.Named(unquoted[id])
	}
}

// unescape returns what a string that has lost its quotes stands for.
func unescape(written []byte) string {
	return string(jsonread.AppendUnquoted(nil, []byte(`"`+string(written)+`"`)))
}
