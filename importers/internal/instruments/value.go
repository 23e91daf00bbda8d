package instruments

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"flamebook/importers/internal/shared/symbols"
	"flamebook/importers/internal/shared/thread"
	"flamebook/model"
)

// value is what an element means. Which fields are set depends on its kind.
type value struct {
	kind   string
	text   string
	number uint64 // a binary's load address, or a line of source
	id     *thread.ID
	module model.ModuleID
	binary symbols.Module
	// The frames of one address, the innermost first. As a caller's it is one past the call.
	asLeaf, asCaller []model.FrameID
	stack            model.StackID
}

// valueOf follows a reference, or works out a new value and keeps it under its id.
func (d *document) valueOf(e *element) (*value, error) {
	if ref := e.attribute("ref"); ref != "" {
		if v := d.values[ref]; v != nil {
			return v, nil
		}
		return nil, fmt.Errorf("<%.40s> refers to the id %.20s, which was never defined", e.Name.Local, ref)
	}
	v := &value{kind: e.Name.Local}
	switch v.kind {
	case "col":
		v.text = e.child("mnemonic").text
	case "process":
		id, _ := parseProcess(e.attribute("fmt"))
		id.PID = cmp.Or(e.child("pid").text, id.PID)
		v.id = &id
	case "thread":
		id, _ := parseThread(e.attribute("fmt"))
		id.TID = cmp.Or(e.child("tid").text, id.TID)
		if process := e.child("process").id; process != nil {
			id.Process, id.PID = process.Process, process.PID
		}
		v.id = &id
	case "binary":
		buildID := strings.ToLower(strings.ReplaceAll(e.attribute("UUID"), "-", ""))
		v.binary = symbols.Module{Path: cmp.Or(e.attribute("path"), e.attribute("name")), BuildID: buildID, Addressing: symbols.Relative}
		v.module = d.builder.Module(v.binary.Path, buildID)
		v.number, _ = symbols.ParseAddress(e.attribute("load-addr"))
	case "source":
		v.text = e.child("path").text
		v.number, _ = strconv.ParseUint(e.attribute("line"), 10, 32)
	case "frame":
		v.asLeaf, v.asCaller = d.framesOf(e, 0), d.framesOf(e, 1)
	case "backtrace", "tagged-backtrace":
		v.stack = d.stackOf(e)
	default:
		v.text = strings.TrimSpace(string(e.text))
	}
	if id := e.attribute("id"); id != "" {
		d.values[id] = v
	}
	return v, nil
}

// framesOf looks an address without a name up so many bytes earlier.
func (d *document) framesOf(e *element, back uint64) []model.FrameID {
	name, binary, source := e.attribute("name"), e.child("binary"), e.child("source")
	frame := model.Frame{Module: binary.module, Line: int64(source.number)}
	address, isBare := symbols.ParseAddress(name)
	if !isBare {
		address, _ = symbols.ParseAddress(e.attribute("addr"))
	}
	if address >= binary.number {
		frame.Address = address - binary.number
	}
	if !isBare && name != "" {
		return []model.FrameID{named(d.builder, name, source.text, frame)}
	}
	if frames := d.namer.Frames(binary.binary, frame.Address-back, frame); frames != nil {
		slices.Reverse(frames)
		return frames
	}
	return []model.FrameID{d.builder.Frame(frame)}
}

// stackOf reads a backtrace, whose innermost frame comes first.
func (d *document) stackOf(e *element) (stack model.StackID) {
	var frames []model.FrameID
	for _, child := range e.children {
		switch child.kind {
		case "backtrace":
			return child.stack
		case "frame":
			if len(frames) == 0 {
				frames = append(frames, child.asLeaf...)
			} else {
				frames = append(frames, child.asCaller...)
			}
		case "text-addresses":
			frames = d.appendAddresses(frames, child.text, e.attribute("fmt"))
		}
	}
	for _, frame := range slices.Backward(frames) {
		stack = d.builder.Push(stack, frame)
	}
	return stack
}

// appendAddresses reads the form of old versions, where the backtrace's title has the only name.
func (d *document) appendAddresses(frames []model.FrameID, addresses, title string) []model.FrameID {
	d.hasAddressesOnly = true
	for field := range strings.FieldsSeq(addresses) {
		address, err := strconv.ParseUint(field, 10, 64)
		if err != nil {
			d.builder.Partialf("a frame was left out because %.30q is not an address", field)
		}
		if err != nil || address == 0 || int64(len(frames)) > d.limits.Depth {
			continue
		}
		frame := model.Frame{Address: address}
		if name, _, _ := strings.Cut(title, " ← "); len(frames) == 0 && name != "" {
			if shown, isBare := symbols.ParseAddress(name); isBare {
				frame.Address = shown
			} else {
				frames = append(frames, named(d.builder, name, "", frame))
				continue
			}
		}
		frames = append(frames, d.builder.Frame(frame))
	}
	return frames
}
