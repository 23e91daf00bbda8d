package model

import (
	"cmp"
	"strings"
)

// Ids index the tables of one Builder or one Collection. 0 always means none, and
// their order means nothing.
type (
	// TextID is an interned string.
	TextID uint32
	// ModuleID is an executable or library.
	ModuleID uint32
	// SymbolID is a function as one build of a program defines it.
	SymbolID uint32
	// FrameID is a place in a function.
	FrameID uint32
	// StackID is a sequence of frames from the root.
	StackID uint32
	// FunctionID is what the flamegraph merges on: a name and a qualifier.
	FunctionID uint32
	// PathID is a sequence of functions from the root.
	PathID uint32
	// LabelsID is a set of labels.
	LabelsID uint32
)

// NoStack names the frame under which samples without a stack are counted.
const NoStack = "[no stack]"

// Module is an executable or library, wherever it was loaded.
type Module struct{ File, BuildID TextID }

// Symbol is a function as one build of a program defines it.
type Symbol struct {
	StartLine  int64
	Name       TextID
	SystemName TextID // the mangled or unmasked name, if the source had one
	File       TextID
	Qualifier  TextID // set only where the name alone does not tell functions apart
}

// QualifierMark stands between a name and its qualifier where both are written as a system
// name, in formats that have no place for a qualifier.
const QualifierMark = " @@ "

// Frame is a place in a function.
type Frame struct {
	Address      uint64 // an offset into the module's file; absolute without a module; 0 if unknown
	Line, Column int64
	Symbol       SymbolID
	Module       ModuleID
	Flags        FrameFlags
}

// FrameFlags marks special frames.
type FrameFlags uint64

const (
	// Inlined marks a function that was inlined into the frame before it.
	Inlined FrameFlags = 1 << iota
	// Unsymbolized marks a frame whose name was made from its module and address.
	Unsymbolized
	// Folded marks code that the linker shares between several functions.
	Folded

	endOfFrameFlags // new flags go above this
)

// Function is a box of the flamegraph. Name and Qualifier identify it; File and
// Module are those of its first appearance.
type Function struct {
	Name, Qualifier string
	File, Module    string
	Unsymbolized    bool
}

// Mapping is where one entry's process had loaded part of a module.
type Mapping struct {
	Module               ModuleID
	File                 string
	Start, Limit, Offset uint64

	HasFunctions, HasFilenames, HasLineNumbers, HasInlineFrames bool
}

// BaseName returns the last element of a Unix or Windows path.
func BaseName(path string) string { return path[strings.LastIndexAny(path, `/\`)+1:] }

// Place says where the function is: its qualifier, or else its file or its module. It may be empty.
func (f Function) Place() string { return cmp.Or(f.Qualifier, f.File, f.Module) }
