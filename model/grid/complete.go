package grid

import (
	"slices"
	"strings"

	"flamebook/model"
	"flamebook/model/internal/lazy"
)

// lastTerm is an unfinished column's name, or a name, an operator and a list of values.
var lastTerm = lazy.Regexp(`(?:^|[\s(])(?:([\pL_][\pL\d_.:/-]*)(?:!?=|[<>]=?)(?:[^\s,"]*,)*)?([\pL\d_.:/+@#-]*)$`)

// Complete returns the names or values that the end of a filter expression may be the beginning
// of, in order and as they must be typed. The rest of the expression is kept.
func (t *Table) Complete(expression string) (kept string, words []string) {
	const mostWords = 200
	match := lastTerm().FindStringSubmatch(expression)
	if match == nil || match[1]+match[2] == "" {
		return expression, nil
	}
	name, begun := match[1], strings.ToLower(match[2])
	offer := func(text, typed string) {
		if strings.HasPrefix(strings.ToLower(text), begun) && len(words) < mostWords && !slices.Contains(words, typed) {
			words = append(words, typed)
		}
	}
	if name == "" {
		for _, column := range t.sheet.columns {
			if plainName().MatchString(column.Title()) {
				offer(column.Title(), column.Title())
			}
		}
	} else if column, err := lookUp(t.sheet.columns, name); err == nil && column.Kind == model.Text {
		seen := map[string]bool{"": true}
		for _, row := range t.sheet.rows {
			if text := column.value(row).String(); !seen[text] && len(words) < mostWords {
				seen[text] = true
				offer(text, quoteValue(text))
			}
		}
	}
	slices.SortFunc(words, model.CompareNatural)
	return strings.TrimSuffix(expression, match[2]), words
}
