package model

import (
	"errors"
	"fmt"
	"regexp"
	"regexp/syntax"
	"strings"
)

// Pattern picks frames by name or module. Plain text is a substring in any case,
// /re/ is a regular expression, and /re/i is one in any case. See also [FunctionPattern].
type Pattern struct {
	lowered string
	regexp  *regexp.Regexp
	exact   string // the name in an ExactPattern
	// qualifier, unless empty, narrows that name to one function.
	qualifier string
}

// ParsePattern reads a pattern.
func ParsePattern(text string) (Pattern, error) {
	if text == "" {
		return Pattern{}, errors.New("the pattern is empty")
	}
	text, qualifier := cutQualifier(text)
	expression, ok := regexpIn(text)
	if !ok {
		return Pattern{lowered: strings.ToLower(text)}, nil
	}
	compiled, err := regexp.Compile(expression)
	if err != nil {
		return Pattern{}, fmt.Errorf("pattern %s: %w", text, err)
	}
	pattern := Pattern{regexp: compiled, qualifier: qualifier}
	if name := PatternTitle(text); name != text {
		pattern.exact = name
	}
	return pattern, nil
}

func regexpIn(text string) (string, bool) {
	rest, ok := strings.CutPrefix(text, "/")
	if body, plain := strings.CutSuffix(rest, "/"); ok && plain && body != "" {
		return body, true
	}
	if body, anyCase := strings.CutSuffix(rest, "/i"); ok && anyCase && body != "" {
		return "(?i)" + body, true
	}
	return "", false
}

// ExactPattern returns the pattern that matches just this name.
func ExactPattern(name string) string { return "/^" + regexp.QuoteMeta(name) + "$/" }

// FunctionPattern returns the pattern that tells a function from others of its name: /^name$/@qualifier.
func FunctionPattern(name, qualifier string) string {
	if qualifier == "" {
		return ExactPattern(name)
	}
	return ExactPattern(name) + "@" + qualifier
}

var functionPattern = regexp.MustCompile(`(?s)^(/\^(?:[^$\\]|\\.)+\$/)@(.+)$`)

func cutQualifier(text string) (pattern, qualifier string) {
	if match := functionPattern.FindStringSubmatch(text); match != nil {
		return match[1], match[2]
	}
	return text, ""
}

// PatternTitle returns the name in an ExactPattern, and any other pattern as it is.
func PatternTitle(text string) string {
	if pattern, qualifier := cutQualifier(text); qualifier != "" {
		return PatternTitle(pattern) + " " + qualifier
	}
	expression, ok := regexpIn(text)
	if !ok {
		return text
	}
	parsed, err := syntax.Parse(expression, syntax.Perl)
	if err != nil || len(parsed.Sub) != 3 || ExactPattern(string(parsed.Sub[1].Rune)) != text {
		return text
	}
	return string(parsed.Sub[1].Rune)
}

// Matches tests one name.
func (p Pattern) Matches(name string) bool {
	if p.regexp != nil {
		return p.regexp.MatchString(name)
	}
	return strings.Contains(strings.ToLower(name), p.lowered)
}

// FrameSet holds a verdict for each frame of one collection.
type FrameSet []bool

// StackSet holds a verdict for each stack of one collection.
type StackSet []bool

// FramesMatching returns the frames whose name or module matches.
func (c *Collection) FramesMatching(p Pattern) FrameSet {
	named := make([]bool, len(c.firstFrame))
	for id := 1; id < len(named); id++ {
		named[id] = p.Matches(c.Name(FunctionID(id))) && (p.qualifier == "" || c.Function(FunctionID(id)).Qualifier == p.qualifier)
	}
	for _, renamed := range c.formerlyNamed(p.exact, p.qualifier) {
		named[renamed] = true
	}
	inModule := make([]bool, len(c.modules))
	for id, module := range c.modules {
		inModule[id] = module.File != 0 && p.qualifier == "" && p.Matches(c.Text(module.File))
	}
	set := make(FrameSet, len(c.frames))
	for id := range set {
		set[id] = named[c.functionOf[id]] || inModule[c.frames[id].module()]
	}
	return set
}

// FramesOf returns the frames of one function.
func (c *Collection) FramesOf(function FunctionID) FrameSet {
	set := make(FrameSet, len(c.frames))
	for id := 1; id < len(set); id++ {
		set[id] = c.functionOf[id] == function
	}
	return set
}

// StacksWith returns the stacks that have one of the frames. If cuts is not nil, a stack
// counts only from the innermost of those frames on.
func (c *Collection) StacksWith(frames, cuts FrameSet) StackSet {
	set := make(StackSet, len(c.stacks))
	for id := 1; id < len(set); id++ {
		node := c.stacks[id]
		set[id] = frames[node.Key] || set[node.Parent] && (cuts == nil || !cuts[node.Key])
	}
	return set
}
