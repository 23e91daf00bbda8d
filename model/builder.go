package model

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"

	"flamebook/model/internal/intern"
)

// The limits that a Builder enforces.
var (
	ErrTooDeep       = errors.New("a stack is too deep")
	ErrTooManyStacks = errors.New("too many distinct stack frames")
)

// Builder holds what an importer reads from one member, in tables of its own, until a
// Collector takes it in. Its ids mean nothing to any other Builder or Collection.
//
// The first failure sticks: later calls do no harm, and Err and Finish return it.
type Builder struct {
	maxDepth, maxStacks int

	texts     intern.Strings
	labelSets intern.Strings
	modules   intern.Set[textPair] // file and build id
	symbols   intern.Set[symbolKey]
	frames    intern.Set[frameKey]
	stacks    intern.Tree
	depths    []uint32  // by stack
	named     []FrameID // by text

	// unchecked is how many more values may be stored without looking for them.
	unchecked int

	sampleBytes int64

	known      *knownStacks
	remembered []fingerprintedStack

	renamings    []renaming
	omitsInlined bool

	drafts   []*Draft
	warnings []string
	partial  bool
	err      error
	scratch  []byte
}

// NewBuilder returns a builder that refuses deeper stacks, or a larger prefix tree, than given.
func NewBuilder(maxDepth, maxStacks int) *Builder {
	return &Builder{maxDepth: maxDepth, maxStacks: maxStacks, depths: []uint32{0}}
}

// Reset empties the builder for another member and keeps its memory.
func (b *Builder) Reset() {
	b.texts.Reset()
	b.labelSets.Reset()
	b.modules.Reset()
	b.symbols.Reset()
	b.frames.Reset()
	b.stacks.Reset()
	b.depths, b.named, b.unchecked, b.sampleBytes = b.depths[:1], b.named[:0], 0, 0
	b.remembered, b.renamings, b.omitsInlined = b.remembered[:0], b.renamings[:0], false
	b.drafts, b.warnings, b.partial, b.err = nil, nil, false, nil
}

// Distinct declares that the source has interned its own texts, symbols and frames, and that
// the importer hands each in once and never compares their ids. The first many are then
// stored without a search, which is left to the Collector.
func (b *Builder) Distinct() { b.unchecked = 1 << 17 }

// OmitInlined makes Push leave inlined functions in their callers.
func (b *Builder) OmitInlined() { b.omitsInlined = true }

// Err returns the first failure. A loop whose work can outgrow its input should check it.
func (b *Builder) Err() error { return b.err }

func (b *Builder) fail(err error) { b.err = cmp.Or(b.err, err) }

// Text interns a string, replacing invalid UTF-8.
func (b *Builder) Text(text string) TextID {
	if !utf8.ValidString(text) {
		text = validText(text)
	}
	if b.unchecked > 0 && text != "" {
		b.unchecked--
		return TextID(b.texts.Put(text))
	}
	return TextID(b.texts.Add(text))
}

// Bytes is Text for bytes that the caller may reuse.
func (b *Builder) Bytes(text []byte) TextID { return b.Text(intern.View(text)) }

// Module interns an executable or library. Without a file or build id it is 0.
func (b *Builder) Module(file, buildID string) ModuleID {
	id, _ := b.modules.Add(pair(b.Text(file), b.Text(buildID)))
	return ModuleID(id)
}

// Symbol interns a function. One without a name takes its system name, or "unknown".
func (b *Builder) Symbol(symbol Symbol) SymbolID {
	symbol.Name = cmp.Or(symbol.Name, symbol.SystemName)
	if symbol.Name == 0 {
		symbol.Name = b.Text("unknown")
	}
	key := symbolKey{symbol.StartLine, pair(symbol.Name, symbol.SystemName), pair(symbol.File, symbol.Qualifier)}
	if b.unchecked > 0 {
		b.unchecked--
		return SymbolID(b.symbols.Put(key))
	}
	id, _ := b.symbols.Add(key)
	return SymbolID(id)
}

// Frame interns a frame. One without a symbol is unsymbolized: it is named after its
// module and address.
func (b *Builder) Frame(frame Frame) FrameID {
	if frame.Symbol == 0 {
		name, qualifier := b.addressName(frame)
		frame.Symbol = b.Symbol(Symbol{Name: b.Text(name), Qualifier: qualifier})
		frame.Flags |= Unsymbolized
	}
	key := frameKey{frame.Address, frame.Line, frame.Column, frameIDs(frame.Symbol, frame.Module, frame.Flags)}
	if b.unchecked > 0 {
		b.unchecked--
		return FrameID(b.frames.Put(key))
	}
	id, _ := b.frames.Add(key)
	return FrameID(id)
}

// Named interns a frame of which only the name is known.
func (b *Builder) Named(name TextID) FrameID {
	for int(name) >= len(b.named) {
		b.named = append(b.named, 0)
	}
	if b.named[name] == 0 {
		b.named[name] = b.Frame(Frame{Symbol: b.Symbol(Symbol{Name: name})})
	}
	return b.named[name]
}

// Push returns the stack in which parent calls frame. The empty stack is 0.
func (b *Builder) Push(parent StackID, frame FrameID) StackID {
	if b.err != nil || b.omitsInlined && parent != 0 && b.frames.Values()[frame].flags()&Inlined != 0 {
		return parent
	}
	id, added := b.stacks.Child(uint32(parent), uint32(frame))
	if added {
		depth := b.depths[parent] + 1
		b.depths = intern.Append(b.depths, depth)
		switch {
		case int(depth) > b.maxDepth:
			b.fail(ErrTooDeep)
		case int(id) > b.maxStacks:
			b.fail(ErrTooManyStacks)
		case id%checkEvery == 0:
			b.checkFootprint(0)
		}
	}
	return StackID(id)
}

// Labels interns a set of labels, which it sorts by key. No labels are 0.
func (b *Builder) Labels(labels ...Label) LabelsID {
	if len(labels) == 0 {
		return 0
	}
	slices.SortStableFunc(labels, func(x, y Label) int { return strings.Compare(x.Key, y.Key) })
	b.scratch = encodeLabels(b.scratch[:0], labels)
	return LabelsID(b.labelSets.Add(intern.View(b.scratch)))
}

// maxWarnings bounds what one damaged member can say.
const maxWarnings = 20

// Warnf tells the user something about the member. Repeats are dropped.
func (b *Builder) Warnf(format string, args ...any) {
	if len(b.warnings) > maxWarnings {
		return
	}
	warning := validText(fmt.Sprintf(format, args...))
	if slices.Contains(b.warnings, warning) {
		return
	}
	if len(b.warnings) == maxWarnings {
		warning = "further warnings are left out"
	}
	b.warnings = append(b.warnings, warning)
}

// Partialf warns that part of the member could not be read, and marks its entries so.
func (b *Builder) Partialf(format string, args ...any) {
	b.partial = true
	b.Warnf(format, args...)
}

// Entries counts the entries begun so far.
func (b *Builder) Entries() int { return len(b.drafts) }

// Drafts returns the entries begun so far. The caller must not change the list.
func (b *Builder) Drafts() []*Draft { return b.drafts }

// Finish sorts and packs the entries. It is the costly half of taking a member in, and
// can run on the goroutine that decoded it.
func (b *Builder) Finish() error {
	b.checkFootprint(0)
	for i := 0; i < len(b.drafts) && b.err == nil; i++ {
		b.drafts[i].finish()
	}
	return b.err
}
