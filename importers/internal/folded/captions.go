package folded

import (
	"bytes"
	"slices"
	"unicode"
	"unicode/utf8"

	"flamebook/importers/internal/shared/lazy"
)

// captions tells titles, prompts and footers from stacks of one frame. Such lines are held
// until the end, since it takes the file's other stacks to tell.
type captions struct {
	held   []heldLine
	stacks int             // the lines so far that have several frames
	roots  map[string]bool // their first frames
	// spacedRoots is set if one of those has a space, as the names of threads do.
	spacedRoots bool
}

type heldLine struct {
	number       int
	text         []byte
	stacksBefore int
}

func (c *captions) noteStack(text []byte) {
	c.stacks++
	root, _, _ := cutFrame(text)
	if !c.roots[string(root)] {
		c.roots[string(root)] = true
		c.spacedRoots = c.spacedRoots || words().Match(root)
	}
}

// hold keeps the first lines and the latest. It returns one that has dropped out between them.
func (c *captions) hold(number int, text []byte) (dropped heldLine, full bool) {
	const atEachEnd = 32
	c.held = append(c.held, heldLine{number, bytes.Clone(text), c.stacks})
	if len(c.held) <= 2*atEachEnd {
		return heldLine{}, false
	}
	dropped = c.held[atEachEnd]
	c.held = slices.Delete(c.held, atEachEnd, atEachEnd+1)
	return dropped, true
}

// holdsOneCount reports whether a held line shows that the file is no pair.
func (c *captions) holdsOneCount() bool {
	return slices.ContainsFunc(c.held, func(held heldLine) bool { return hasOneCount(held.text) })
}

// isAtEdge reports whether a held line is above or below all the stacks.
func (c *captions) isAtEdge(i int) bool {
	if c.stacks == 0 {
		return i == 0 || i == len(c.held)-1
	}
	return c.held[i].stacksBefore == 0 || c.held[i].stacksBefore == c.stacks
}

var (
	prompt = lazy.Regexp(`^\s*(\(\S+\) )?([$%>❯] |PS [^;]*> |[A-Z]:\\[^;>]*>|\[?[\w.-]+@[\w.-]+[: ][^;]*[$#%] )`)
	total  = lazy.Regexp(`(?i)^\W*(grand |sub)?(totals?|sum)( [a-z ()]*)?\W*$`)
	// summary is like "12 stacks, total samples", and timing is what a shell's time prints.
	summary = lazy.Regexp(`(?i)^[\pL\d ,]+ (totals?|sum)( [\pL\d ,]+)?$`)
	timing  = lazy.Regexp(`^(real|user|sys)\s+\d+m[\d.,]+s$`)
	// label is like "Samples:", sentence like "Profile of host", words like "Web Content", and heading like "stack count".
	label       = lazy.Regexp(`^[^:=]+[:=]$|^\pL[\pL ]*: `)
	sentence    = lazy.Regexp(`^\p{Lu}\pL*( [\pL\d.,#-]+)* \p{Ll}+( [\pL\d.,#-]+)*$`)
	words       = lazy.Regexp(`^[\pL\d]+,?( [\pL\d.,#-]+)+$`)
	heading     = lazy.Regexp(`^\p{Ll}+(\s+\p{Ll}{2,})+[.:]*$`)
	capitalised = lazy.Regexp(`^(\p{Lu}\pL*)?$`)
)

// isPrompt looks no further than a first frame, where stacks have no space and prompts do.
func isPrompt(text []byte) bool {
	start, _, _ := bytes.Cut(text, []byte(";"))
	return bytes.IndexByte(start, ' ') >= 0 && bytes.ContainsAny(start, "$%>#❯") && prompt().Match(text)
}

// A verdict says what a line without several frames is.
type verdict int

const (
	isData verdict = iota
	isDoubtful
	isCaption
)

// judge takes a line with a count. isSum says that it is the last, and that all others add up to it.
func (c *captions) judge(l line, atEdge, isSum bool) verdict {
	name := l.stack
	switch {
	case c.roots[string(name)]:
		return isData
	case isSum && capitalised().Match(name):
		return isCaption
	case (atEdge || c.stacks > 0) && total().Match(name), c.stacks > 0 && label().Match(name):
		return isCaption
	case !atEdge || c.stacks == 0:
		return isData
	case !c.spacedRoots && (sentence().Match(name) || summary().Match(name)):
		return isCaption
	case isSum, !c.spacedRoots && words().Match(name):
		return isDoubtful
	}
	return isData
}

// mayBeStack reports whether a line without a count looks like what is left of a stack.
func (c *captions) mayBeStack(held heldLine) bool {
	text := bytes.TrimRight(bytes.TrimSpace(held.text), ";")
	first, _ := utf8.DecodeRune(text)
	isHeading := held.stacksBefore < c.stacks && heading().Match(text)
	if (unicode.IsLower(first) || first == '_') && !isHeading && !timing().Match(text) {
		return true
	}
	for root := range c.roots {
		if bytes.HasPrefix([]byte(root), text) || bytes.HasPrefix(text, []byte(root+" ")) {
			return true
		}
	}
	return false
}
