// Package limit bounds what one input may cost, and words the refusals.
package limit

import (
	"fmt"

	"flamebook/model"
)

// Limits lie well above real use. Each has a command-line flag that raises it.
type Limits struct {
	// Expanded is how many bytes one member may unpack to. A large file may always
	// unpack to Ratio times its size.
	Expanded int64
	// Buffer is how many bytes of one member, or of one value in it, are held at once.
	Buffer int64
	// Line is the length of a line of text.
	Line int64
	// Nesting counts archives and compression layers around a member.
	Nesting int64
	// Members counts the files in one opened path.
	Members int64
	// Depth is the number of frames in a stack.
	Depth int64
	// Stacks is the size of one member's call tree.
	Stacks int64
}

// Ratio is the compression ratio up to which a file of any size is unpacked.
const Ratio = 200

// The flags that raise each limit.
const (
	expandedFlag = "max-expanded"
	bufferFlag   = "max-buffer"
	lineFlag     = "max-line"
	nestingFlag  = "max-nesting"
	membersFlag  = "max-members"
	depthFlag    = "max-depth"
	stacksFlag   = "max-stacks"
)

// Default returns the limits that hold unless the user raises them.
func Default() Limits {
	return Limits{
		Expanded: 1 << 30, Buffer: 512 << 20, Line: 16 << 20,
		Nesting: 16, Members: 250_000, Depth: 100_000, Stacks: 30_000_000,
	}
}

// Flag is how the command line sets one limit.
type Flag struct {
	Name, Unit, Help string
	Value            *int64
}

// Flags returns the flag of each limit.
func (l *Limits) Flags() []Flag {
	return []Flag{
		{expandedFlag, model.Bytes, "what one member may unpack to", &l.Expanded},
		{bufferFlag, model.Bytes, "what is held of one member at once", &l.Buffer},
		{lineFlag, model.Bytes, "the length of a line of text", &l.Line},
		{nestingFlag, model.Count, "the layers of packing around a member", &l.Nesting},
		{membersFlag, model.Count, "the files in one path", &l.Members},
		{depthFlag, model.Count, "the frames in a stack", &l.Depth},
		{stacksFlag, model.Count, "the nodes in one member's call tree", &l.Stacks},
	}
}

// Error is a refusal that names its limit. It always costs the whole member.
type Error struct{ what, flag string }

func (e *Error) Error() string { return fmt.Sprintf("%s; raise the limit with --%s", e.what, e.flag) }

func size(n int64) string  { return model.Whole(n).Human(model.Bytes) }
func count(n int64) string { return model.Whole(n).Human(model.Count) }

// TooExpanded refuses a member that unpacks to more than allowed.
func TooExpanded(allowed int64) error {
	return &Error{"unpacks to more than " + size(allowed), expandedFlag}
}

// TooLarge refuses something that would have to be held in memory at once.
func (l Limits) TooLarge(what string) error {
	return &Error{what + " is larger than " + size(l.Buffer), bufferFlag}
}

// TooLargeWhole refuses a file of a format that cannot be read in pieces.
func (l Limits) TooLargeWhole() error { return l.NotDecodable("a file that must be read whole") }

// TooLong refuses a line.
func (l Limits) TooLong(line int) error {
	return &Error{fmt.Sprintf("line %d is longer than %s", line, size(l.Line)), lineFlag}
}

// TooNested refuses an archive inside too many others.
func (l Limits) TooNested() error {
	return &Error{"packed in more than " + count(l.Nesting) + " layers", nestingFlag}
}

// TooManyMembers refuses the rest of a source.
func (l Limits) TooManyMembers() error {
	return &Error{"holds more than " + count(l.Members) + " files", membersFlag}
}

// TooDeep refuses a stack.
func (l Limits) TooDeep() error {
	return &Error{"a stack is deeper than " + count(l.Depth) + " frames", depthFlag}
}

// TooManyStacks refuses a call tree.
func (l Limits) TooManyStacks() error {
	return &Error{"the call tree has more than " + count(l.Stacks) + " nodes", stacksFlag}
}
