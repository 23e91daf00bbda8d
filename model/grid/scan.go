package grid

import (
	"fmt"
	"strings"
	"unicode"
	"unicode/utf8"

	"flamebook/model"
	"flamebook/model/internal/lazy"
	"flamebook/model/view"
)

// SyntaxError is a fault at one place in a filter expression.
type SyntaxError struct {
	Expression string
	// At counts characters from 0.
	At      int
	Message string
}

func (e *SyntaxError) Error() string {
	return fmt.Sprintf("filter, at character %d: %s", e.At+1, e.Message)
}

// scanner cuts an expression into words, values and operators. Its first error sticks.
type scanner struct {
	text string
	at   int
	err  error
}

func (s *scanner) failAt(at int, message string) {
	if s.err == nil {
		s.err = &SyntaxError{s.text, utf8.RuneCountInString(s.text[:at]), message}
	}
	s.at = len(s.text)
}

func (s *scanner) rest() string { return s.text[s.at:] }

// done passes over white space and reports whether nothing is left.
func (s *scanner) done() bool {
	s.at = len(s.text) - len(strings.TrimLeftFunc(s.rest(), unicode.IsSpace))
	return s.at == len(s.text)
}

func (s *scanner) take(symbol string) bool {
	if !strings.HasPrefix(s.rest(), symbol) {
		return false
	}
	s.at += len(symbol)
	return true
}

// atKeyword is false for a column that happens to have a keyword's name.
func (s *scanner) atKeyword(word string) bool {
	if s.done() || len(s.rest()) < len(word) || !strings.EqualFold(s.rest()[:len(word)], word) {
		return false
	}
	next, _ := utf8.DecodeRuneInString(s.rest()[len(word):])
	return len(s.rest()) == len(word) || unicode.IsSpace(next) || next == '(' || next == ')'
}

func (s *scanner) keyword(word string) bool {
	found := s.atKeyword(word)
	if found {
		s.at += len(word)
	}
	return found
}

// operators has the longer of two that begin alike first.
var operators = []string{"!=", "!~", "<=", ">=", "==", "=", "~", "<", ">"}

func (s *scanner) operator() string {
	for _, operator := range operators {
		if s.take(operator) {
			return strings.Replace(operator, "==", "=", 1)
		}
	}
	return ""
}

// word is a piece of an expression. What is quoted is taken literally.
type word struct {
	text   string
	quoted bool
	at     int
}

// word reads up to white space, a closing parenthesis of the expression's own, or
// where stop first holds for the rest.
func (s *scanner) word(stop func(rest string) bool) word {
	start := s.at
	if s.rest() != "" && strings.ContainsRune("\"'`", rune(s.text[start])) {
		return s.quoted()
	}
	for depth := 0; s.at < len(s.text) && !stop(s.rest()); {
		r, size := utf8.DecodeRuneInString(s.rest())
		switch {
		case unicode.IsSpace(r), r == ')' && depth == 0:
			return word{s.text[start:s.at], false, start}
		case r == '\\' && len(s.rest()) > 1 && strings.ContainsRune("()", rune(s.rest()[1])):
			size++
		case r == '(':
			depth++
		case r == ')':
			depth--
		}
		s.at += size
	}
	return word{s.text[start:s.at], false, start}
}

// quoted knows one escape, the doubled quote, so that a regular expression's backslashes stay as typed.
func (s *scanner) quoted() word {
	start, quote := s.at, s.text[s.at:s.at+1]
	var text strings.Builder
	for s.at++; ; text.WriteString(quote) {
		end := strings.Index(s.rest(), quote)
		if end < 0 {
			s.failAt(start, "this quote is never closed")
			break
		}
		text.WriteString(s.rest()[:end])
		s.at += end + 1
		if !s.take(quote) {
			break
		}
	}
	return word{text.String(), true, start}
}

func atOperator(rest string) bool { return (&scanner{text: rest}).operator() != "" }
func atComma(rest string) bool    { return rest[0] == ',' }
func never(string) bool           { return false }

var delimitedPattern = lazy.Regexp(`^(/.*?[^\\]/i?)\s*\)`)

// framePattern reads what stands between "has(" and its ")".
func (s *scanner) framePattern() word {
	s.done()
	start := s.at
	if match := delimitedPattern().FindStringSubmatch(s.rest()); match != nil {
		s.at += len(match[1])
		return word{match[1], false, start}
	}
	w := s.word(never)
	for !w.quoted && !s.done() && s.rest()[0] != ')' {
		s.word(never)
		w.text = s.text[start:s.at]
	}
	return w
}

var plainName, plainValue = lazy.Regexp(`^[\pL_][\pL\d_.:/-]*$`), lazy.Regexp(`^[\pL\d_.:/+@#-]+$`)

func quoteValue(text string) string {
	if plainValue().MatchString(text) {
		return text
	}
	return `"` + strings.ReplaceAll(text, `"`, `""`) + `"`
}

// Term writes the expression that compares a column with a cell.
func Term(column, operator string, value model.Value) string {
	if !plainName().MatchString(column) {
		column = "`" + strings.ReplaceAll(column, "`", "``") + "`"
	}
	if text := strings.ReplaceAll(value.Human(), " ", ""); value.Kind() == model.Number {
		if amount, err := model.ParseQuantity(text, value.Unit()); err == nil && amount.Compare(value.Amount()) == 0 {
			return column + operator + text
		}
	}
	return column + operator + quoteValue(value.String())
}

// HasTerm writes the expression that keeps the entries with a function.
func HasTerm(name string) string { return HasFunctionTerm(view.Function{Name: name}) }

// HasFunctionTerm is HasTerm that tells a function from others of its name.
func HasFunctionTerm(function view.Function) string {
	return "has(" + quoteValue(function.Pattern()) + ")"
}

var hasOr = lazy.Regexp(`(?i)\bor\b`)

// And returns an expression narrowed by one more term.
func And(expression, term string) string {
	if hasOr().MatchString(expression) {
		expression = "(" + expression + ")"
	}
	return strings.TrimSpace(expression + " " + term)
}
