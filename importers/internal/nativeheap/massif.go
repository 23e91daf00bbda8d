package nativeheap

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"flamebook/importers/internal/shared/lazy"
	"flamebook/importers/internal/shared/member"
	"flamebook/importers/internal/shared/standard"
	"flamebook/importers/internal/shared/symbols"
	"flamebook/importers/internal/shared/text"
	"flamebook/model"
)

// Massif gives one entry for each snapshot that has a tree.
var Massif = member.Format{Name: "massif", Sniff: sniffMassif, Read: readMassif}

func sniffMassif(m *member.Member) bool {
	lines := m.HeadLines(8)
	return len(lines) > 0 && bytes.HasPrefix(lines[0], []byte("desc:")) &&
		slices.ContainsFunc(lines, func(line []byte) bool { return bytes.HasPrefix(line, []byte("time_unit:")) })
}

var (
	treeLine = lazy.Regexp(`^n(\d+): (\d+) ?(.*)$`)
	codeSite = lazy.Regexp(`^(0x[0-9A-Fa-f]+): (.*?)(?: \((?:in (.*)|([^()]*):(\d+))\))?$`)
)

type massif struct {
	builder *model.Builder
	path    string
	facts   map[string]string
	frames  map[string]model.FrameID
	// open leads from the allocator to the caller that was read last.
	open  []caller
	track *model.Recorder
}

type caller struct {
	frame model.FrameID
	// awaited counts its callers that are still to come, and rest is the bytes that they have not taken.
	awaited, rest int64
}

func readMassif(m *member.Member, b *model.Builder) error {
	p := massif{builder: b, path: m.Path, facts: map[string]string{}, frames: map[string]model.FrameID{}}
	lines := m.Lines()
	var err error
	for err == nil && b.Err() == nil && lines.Next() {
		if fault := p.take(strings.TrimSpace(string(lines.Bytes()))); fault != nil {
			err = fmt.Errorf("line %d: %w", lines.Number(), fault)
		}
	}
	if err == nil && len(p.open) > 0 {
		err = errors.New("the last snapshot is cut short")
	}
	return m.Salvage(b, cmp.Or(lines.Err(), err), b.Entries() > 0)
}

func (p *massif) take(line string) error {
	node := treeLine().FindStringSubmatch(line)
	switch {
	case node != nil:
		return p.takeNode(text.Int(node[1]), text.Int(node[2]), node[3])
	case line == "":
	case len(p.open) > 0:
		return errors.New("a tree ends too early")
	default:
		if at := strings.IndexAny(line, ":="); at > 0 && at < len("mem_heap_extra_B=") {
			p.facts[line[:at]] = strings.TrimSpace(line[at+1:])
		}
	}
	return nil
}

func (p *massif) takeNode(callers, bytes int64, site string) error {
	node := caller{awaited: callers, rest: bytes}
	if len(p.open) == 0 {
		p.beginSnapshot()
	} else {
		callee := &p.open[len(p.open)-1]
		callee.awaited, callee.rest, node.frame = callee.awaited-1, callee.rest-bytes, p.frame(site)
		if callee.rest < 0 {
			return errors.New("callers have more bytes than what they called")
		}
	}
	p.open = append(p.open, node)
	for len(p.open) > 0 && p.open[len(p.open)-1].awaited == 0 {
		if rest := p.open[len(p.open)-1].rest; rest > 0 {
			var stack model.StackID
			for _, c := range slices.Backward(p.open[1:]) {
				stack = p.builder.Push(stack, c.frame)
			}
			p.track.Add(stack, rest)
		}
		p.open = p.open[:len(p.open)-1]
	}
	return nil
}

func (p *massif) beginSnapshot() {
	number := text.Int(p.facts["snapshot"])
	name := fmt.Sprint("snapshot ", number)
	entry := p.builder.Entry(name)
	entry.Run, entry.Sequence, entry.Target = name, number, p.path
	setCommand(entry, p.facts["cmd"])
	entry.Set("snapshot", model.NumberValue(model.Whole(number), ""))
	elapsed, unit := text.Int(p.facts["time"]), model.Count
	switch p.facts["time_unit"] {
	case "ms":
		elapsed, unit = elapsed*int64(time.Millisecond), model.Nanoseconds
	case "B":
		unit = model.Bytes
	}
	entry.Set("elapsed", model.NumberValue(model.Whole(elapsed), unit))
	entry.Set("peak", model.TextValue(fmt.Sprint(p.facts["heap_tree"] == "peak")))
	entry.Set("heap_extra", size(text.Int(p.facts["mem_heap_extra_B"])))
	entry.Set("stack_space", size(text.Int(p.facts["mem_stacks_B"])))
	entry.Describe(standard.InUseSpace.Name, standard.ExactLevel)
	p.track = entry.Track(standard.InUseSpace)
}

func (p *massif) frame(site string) model.FrameID {
	id, known := p.frames[site]
	if known {
		return id
	}
	b, match := p.builder, codeSite().FindStringSubmatch(site)
	switch {
	case match == nil:
		id = b.Named(b.Text("[below threshold]"))
	case match[2] == "???":
		id = b.Frame(model.Frame{Address: text.Address(match[1])})
	default:
		id = symbols.Function(b, match[2], model.Symbol{File: b.Text(match[4])}, model.Frame{Module: b.Module(match[3], ""), Line: text.Int(match[5])})
	}
	p.frames[site] = id
	return id
}
