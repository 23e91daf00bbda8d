package perf

import (
	"regexp"
	"strings"

	"flamebook/importers/internal/shared/symbols"
	"flamebook/model"
)

func function(b *model.Builder, name, readable, file string) model.SymbolID {
	symbol := model.Symbol{Name: b.Text(readable), File: b.Text(file)}
	if name != readable {
		symbol.SystemName = b.Text(name)
	}
	return b.Symbol(symbol)
}

var jitMapName = regexp.MustCompile(`^perf-\d+\.map$`)

// jitFrames splits the chain of inlined methods that a Java agent writes as one name.
func jitFrames(b *model.Builder, frame model.Frame, name string) (frames []model.FrameID) {
	names := []string{name}
	if strings.Contains(name, "::") && !strings.Contains(name, " ") && !strings.Contains(name, "operator->") {
		names = strings.Split(name, "->")
	}
	for _, name := range names {
		frame.Symbol = function(b, name, symbols.Demangle(name), "")
		frames = append(frames, b.Frame(frame))
		frame.Flags |= model.Inlined
	}
	return frames
}
