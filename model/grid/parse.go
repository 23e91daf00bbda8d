package grid

import (
	"slices"
	"strings"
	"sync"

	"flamebook/model"
	"flamebook/model/internal/lazy"
)

// test is a compiled expression, for the rows of a sheet.
type test func(*Row) bool

// parser compiles: expression = all {"or" all}; all = {["and"] term}; term = "not" term | "(" expression ")" | atom.
type parser struct {
	scanner
	sheet *Sheet
	depth int
}

const deepestExpression = 100

// Check reports what is wrong with a filter expression. It is quick enough to call on each key.
func (t *Table) Check(expression string) error {
	_, err := t.sheet.compile(expression)
	return err
}

func (s *Sheet) compile(expression string) (test, error) {
	p := parser{scanner: scanner{text: expression}, sheet: s}
	if p.done() {
		return func(*Row) bool { return true }, nil
	}
	passes := p.expression()
	if !p.done() {
		p.failAt(p.at, "this parenthesis closes nothing")
	}
	return passes, p.err
}

func (p *parser) expression() test {
	choices := []test{p.all()}
	for p.keyword("or") {
		choices = append(choices, p.all())
	}
	return anyOf(choices)
}

func anyOf(tests []test) test {
	return func(r *Row) bool { return slices.ContainsFunc(tests, func(t test) bool { return t(r) }) }
}

func not(t test) test { return func(r *Row) bool { return !t(r) } }

func (p *parser) all() test {
	failures := []test{not(p.term())}
	for !p.done() && p.rest()[0] != ')' && !p.atKeyword("or") {
		p.keyword("and")
		failures = append(failures, not(p.term()))
	}
	return not(anyOf(failures))
}

func (p *parser) term() test {
	p.depth++
	defer func() { p.depth-- }()
	empty, start := p.done(), p.at
	switch {
	case p.depth > deepestExpression:
		p.failAt(start, "the expression is nested too deeply")
	case empty || p.rest()[0] == ')' || p.atKeyword("or") || p.atKeyword("and"):
		p.failAt(start, "a term is missing here")
	case p.keyword("not"):
		return not(p.term())
	case p.take("("):
		return p.closed(start, p.expression())
	case p.take("has("):
		return p.closed(p.at-1, p.has(p.framePattern()))
	default:
		return p.atom()
	}
	return nil
}

func (p *parser) closed(opening int, inner test) test {
	p.done()
	if !p.take(")") {
		p.failAt(opening, "this parenthesis is never closed")
	}
	return inner
}

func (p *parser) has(w word) test {
	pattern, err := model.ParsePattern(w.text)
	if err != nil {
		p.failAt(w.at, err.Error())
	}
	lens := p.sheet.lens
	stacks := sync.OnceValue(func() model.StackSet {
		return lens.Collection.StacksWith(lens.Collection.FramesMatching(pattern), nil)
	})
	return func(r *Row) bool { return lens.Touches(r.Entries[0], stacks()) }
}

func (p *parser) atom() test {
	name := p.word(atOperator)
	p.done()
	operator := p.operator()
	if operator == "" {
		return p.sheet.containing(name.text)
	}
	column, err := lookUp(p.sheet.columns, name.text)
	if name.text == "" {
		p.failAt(name.at, "a column's name is missing before "+operator)
		return nil
	} else if err != nil {
		p.failAt(name.at, err.Error())
		return nil
	}
	var tests []test
	for more := true; more; more = p.take(",") {
		tests = append(tests, p.comparison(column, operator))
	}
	if operator[0] == '!' {
		return not(anyOf(tests))
	}
	return anyOf(tests)
}

// nextTerm tells "a= b>1", where a value was forgotten, from "a = b".
var nextTerm = lazy.Regexp(`^[\pL_][\pL\d_.:-]*(!?[=~]|[<>])`)

// timeOfDay follows a date after a space, as the grid shows them.
var timeOfDay = lazy.Regexp(`^\s+\d\d?:[\d:.Z+-]*`)

func (p *parser) comparison(column *Column, operator string) test {
	stop := never
	if operator == "=" || operator == "!=" {
		stop = atComma
	}
	start := p.at
	p.done()
	value := p.word(stop)
	if value.at > start && !value.quoted && nextTerm().MatchString(value.text) {
		value = word{at: start}
	}
	if clock := timeOfDay().FindString(p.rest()); column.Kind == model.Time && !value.quoted && clock != "" {
		value.text, p.at = value.text+" "+strings.TrimSpace(clock), p.at+len(clock)
	}
	if value.text == "" && !value.quoted {
		p.failAt(value.at, `a value is missing here; write "" for an empty cell`)
	}
	holds, err := compare(column, strings.TrimPrefix(operator, "!"), value)
	if err != nil {
		p.failAt(value.at, err.Error())
	}
	return column.where(holds)
}

// containing tests for a substring, in any case, of any text column that is not guessed from others.
func (s *Sheet) containing(text string) test {
	text = strings.ToLower(text)
	return func(r *Row) bool {
		return slices.ContainsFunc(s.columns, func(c *Column) bool {
			return c.Kind == model.Text && !c.guessed && strings.Contains(strings.ToLower(c.value(r).String()), text)
		})
	}
}
