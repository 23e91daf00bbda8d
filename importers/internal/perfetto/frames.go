package perfetto

import (
	"encoding/hex"
	"slices"
	"strings"

	"flamebook/importers/internal/shared/sampled"
	"flamebook/importers/internal/shared/symbols"
	"flamebook/importers/internal/shared/wire"
	"flamebook/model"
)

// call is one function of a frame. A frame has several where calls were inlined, the innermost first.
type call struct {
	name, file string
	line       int64
}

// symbolTable is what a symbolizer appended to the trace.
type symbolTable map[module]map[uint64][]call

func (table symbolTable) add(data []byte) error {
	var in module
	addresses := map[uint64][]call{}
	err := eachIn(data, func(m *wire.Message) {
		switch m.Number {
		case 1:
			in.path = text(m)
		case 2:
			in.buildID = text(m)
		case 3:
			var address uint64
			var calls []call
			each(m, func(m *wire.Message) {
				switch m.Number {
				case 1:
					address = m.Uint()
				case 2:
					calls = append(calls, readCall(m))
				}
			})
			addresses[address] = calls
		}
	})
	in = in.canonical()
	if table[in] == nil {
		table[in] = map[uint64][]call{}
	}
	for address, calls := range addresses {
		table[in][address] = calls
	}
	return err
}

func readCall(parent *wire.Message) (c call) {
	each(parent, func(m *wire.Message) {
		switch m.Number {
		case 1:
			c.name = text(m)
		case 2:
			c.file = text(m)
		case 3:
			c.line = m.Int()
		}
	})
	return c
}

// canonical writes the build id in hex, as Chrome does already.
func (m module) canonical() module {
	const shortestHex = 32
	if len(m.buildID) < shortestHex || strings.Trim(m.buildID, "0123456789abcdefABCDEF") != "" {
		m.buildID = hex.EncodeToString([]byte(m.buildID))
	}
	return module{"/" + strings.TrimPrefix(m.path, "/"), strings.ToLower(m.buildID)}
}

func (t *trace) nameFrames(b *model.Builder, namer *symbols.Namer) {
	unnamed, running := sampled.Unnamed{}, map[string]bool{}
	for whose, name := range t.names.given {
		if app, _, _ := strings.Cut(name, ":"); whose.tid == sampled.Unknown {
			running[app] = true
		}
	}
	t.stacks.Resolve(b, func(at place) (frames []model.FrameID) {
		in := at.canonical()
		calls := t.symbols[in][at.address]
		if len(calls) == 0 {
			calls = t.classes.methodsAt(at, running)
		}
		if len(calls) == 0 {
			calls = []call{{at.name, at.file, at.line}}
		}
		frame := model.Frame{Address: at.address, Module: b.Module(at.path, in.buildID)}
		if calls[0].name == "" && at.path != "" {
			frames = namer.Frames(symbols.Module{Path: at.path, BuildID: in.buildID, Addressing: symbols.Virtual}, at.address, frame)
			if frames != nil {
				return frames
			}
		}
		for _, c := range slices.Backward(calls) {
			frame.Line = c.line
			if c.name == "" && at.path != "" {
				unnamed.Add(at.path, 1)
				frames = append(frames, b.Frame(frame))
			} else {
				frames = append(frames, symbols.Function(b, c.name, model.Symbol{File: b.Text(c.file)}, frame))
			}
			frame.Flags = model.Inlined
		}
		return frames
	})
	unnamed.Warn(b, "give --symbols a folder with the unstripped binaries, or append the output of traceconv symbolize to the trace")
}
