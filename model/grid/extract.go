package grid

import (
	"cmp"
	"errors"
	"fmt"
	"regexp"

	"flamebook/model"
	"flamebook/model/internal/factor"
)

// CheckExtract reports what is wrong with an expression for making columns from paths.
func CheckExtract(expression string) error {
	pattern, err := regexp.Compile(expression)
	if err != nil {
		return fmt.Errorf("extract: %w", err)
	}
	if cmp.Or(pattern.SubexpNames()...) == "" {
		return errors.New(`extract: the expression needs a named group, such as (?P<host>host\d+)`)
	}
	return nil
}

// extractedFacts returns a fact for each named group of the expression, which may be empty.
func extractedFacts(expression string) (facts []factor.Fact, err error) {
	if expression == "" {
		return nil, nil
	}
	if err := CheckExtract(expression); err != nil {
		return nil, err
	}
	pattern := regexp.MustCompile(expression)
	for group, name := range pattern.SubexpNames() {
		if name == "" {
			continue
		}
		facts = append(facts, factor.Fact{Name: name, Value: func(e *model.Entry) model.Value {
			match := pattern.FindStringSubmatch(e.Value(model.PathColumn).String())
			if match == nil {
				return model.Value{}
			}
			return model.TextValue(match[group])
		}})
	}
	return facts, nil
}

func (s *Sheet) addExtracted(facts []factor.Fact) {
	for _, fact := range facts {
		name := fact.Name
		for s.taken(name) || s.lens.Collection.MeasureNamed(name) != model.NoMeasure {
			name = "path." + name
		}
		s.add(&Column{Name: name, asked: true, value: s.storeEach(fact.Value)})
	}
}

// storeEach works out a cell for each row once.
func (s *Sheet) storeEach(cell func(*model.Entry) model.Value) func(*Row) model.Value {
	values := make([]model.Value, len(s.rows))
	for i, row := range s.rows {
		values[i] = cell(row.Entries[0])
	}
	return stored(values)
}
