package folded

import (
	"bytes"
	"errors"
	"unicode"

	"flamebook/importers/internal/shared/lazy"
	"flamebook/model"
)

// line is a stack and its count. If the stack itself ends in a number, the line may
// instead be a shorter stack with two counts; only the whole file can tell.
type line struct {
	stack   []byte
	count   model.Amount
	written []byte // the count
	rounded bool
}

var errNoCount = errors.New("count is not a number")

// groupedCount has thousands separators that are no part of any name. Points and plain
// spaces are for grouping to judge.
var groupedCount = lazy.Regexp(`^-?[1-9]\d{0,2}([,'’_\x{a0}\x{2009}\x{202f}]\d{3})+(\.\d+)?$`)

func parseLine(text []byte) (line, error) {
	text = bytes.TrimSpace(text)
	at := bytes.LastIndexAny(text, " \t")
	written := text[at+1:]
	count, rounded, err := model.ParseAmount(string(written))
	if errors.Is(err, model.ErrNotANumber) && groupedCount().Match(written) {
		count, rounded, err = model.ParseAmount(string(bytes.Map(dropSeparator, written)))
	}
	if errors.Is(err, model.ErrNotANumber) {
		err = errNoCount
	}
	return line{bytes.TrimSpace(text[:at+1]), count, written, rounded}, err
}

func hasOneCount(text []byte) bool {
	l, err := parseLine(text)
	if err != nil {
		return false
	}
	_, err = parseLine(l.stack)
	return err != nil
}

func dropSeparator(r rune) rune {
	if unicode.IsDigit(r) || r == '-' || r == '.' {
		return r
	}
	return -1
}

// hasSeparator looks for a ";" that is not punctuation. An indented frame has more than one space after it.
func hasSeparator(stack []byte) bool {
	for {
		_, rest, found := bytes.Cut(stack, []byte(";"))
		if !found || len(rest) == 0 {
			return false
		}
		if rest[0] != ' ' || bytes.HasPrefix(rest, []byte("  ")) {
			return true
		}
		stack = rest
	}
}

// cutFrame returns a stack's first frame without its indent, and the frames after it.
func cutFrame(stack []byte) (name, rest []byte, more bool) {
	end := bytes.IndexByte(stack, ';')
	if end > 0 && isSpaceAfter(stack, end) {
		end = max(end, endOfEnclosed(stack))
	} else if end > 0 && hasOpenParenthesis(stack[:end]) {
		end = max(end, endOfDescriptor(stack))
	}
	if end < 0 || end == len(stack) {
		return bytes.TrimSpace(stack), nil, false
	}
	return bytes.TrimSpace(stack[:end]), stack[end+1:], true
}

func isSpaceAfter(stack []byte, at int) bool { return at+1 < len(stack) && stack[at+1] == ' ' }

func hasOpenParenthesis(name []byte) bool {
	open := bytes.IndexByte(name, '(')
	return open >= 0 && bytes.IndexByte(name[open:], ')') < 0
}

// longestInner bounds the search for the end of a name that holds a ";".
const longestInner = 4 << 10

// endOfEnclosed returns the end of a first frame that has "; " inside brackets or quotes, as
// Rust's [u8; 4] and command lines do. For any other it returns 0.
func endOfEnclosed(stack []byte) int {
	depth, quoted := 0, false
	for at, c := range stack {
		switch c {
		case '[', '(':
			depth++
		case ']', ')':
			depth = max(depth-1, 0)
		case '"':
			quoted = !quoted
		case ';':
			if depth == 0 && !quoted {
				return at
			}
			if !isSpaceAfter(stack, at) || at > longestInner {
				return 0
			}
		}
	}
	if depth > 0 || quoted {
		return 0
	}
	return len(stack)
}

var javaParameters = lazy.Regexp(`^\((\[*([BCDFIJSZ]|L[\w/$.]+;))+\)`)

// endOfDescriptor does the same for a Java method with its parameters, as in put(Ljava/lang/String;I)V.
func endOfDescriptor(stack []byte) int {
	open := bytes.IndexByte(stack, '(')
	parameters := javaParameters().Find(stack[open:min(len(stack), open+longestInner)])
	if parameters == nil {
		return 0
	}
	closed := open + len(parameters)
	if end := bytes.IndexByte(stack[closed:], ';'); end >= 0 {
		return closed + end
	}
	return len(stack)
}
