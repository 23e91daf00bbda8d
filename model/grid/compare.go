package grid

import (
	"errors"
	"fmt"
	"regexp"
	"strings"
	"time"

	"flamebook/model"
	"flamebook/model/internal/lazy"
)

// compare returns the test of a cell against one value, for the operators ~, =, <, <=, > and >=.
func compare(column *Column, operator string, w word) (func(model.Value) bool, error) {
	switch {
	case operator == "~":
		pattern, err := regexp.Compile(w.text)
		return func(v model.Value) bool { return pattern.MatchString(v.String()) }, err
	case w.text == "" && operator == "=":
		return func(v model.Value) bool { return v.Kind() == model.Empty }, nil
	case w.text == "":
		return nil, errors.New("nothing is above or below an empty cell")
	case operator == "=" && !w.quoted && strings.ContainsAny(w.text, "*?["):
		pattern, err := glob(w.text)
		return func(v model.Value) bool {
			return v.Kind() != model.Empty && (v.String() == w.text || pattern.MatchString(v.String()))
		}, err
	}
	order, err := ordering(column, w.text, operator == "=")
	below, equal, above := operator[0] == '<', strings.HasSuffix(operator, "="), operator[0] == '>'
	return func(v model.Value) bool {
		if v.Kind() == model.Empty {
			return false
		}
		found := order(v)
		return found < 0 && below || found == 0 && equal || found > 0 && above
	}, err
}

// ordering returns how a cell lies to a typed value.
func ordering(column *Column, text string, forEquality bool) (func(model.Value) int, error) {
	switch column.Kind {
	case model.Number:
		amount, err := model.ParseQuantity(text, column.unit)
		return func(v model.Value) int { return v.Amount().Compare(amount) }, err
	case model.Time:
		moment, precision, err := parseTime(text)
		return func(v model.Value) int {
			// time=2026-01-05 means all of that day.
			if since := v.Time().Sub(moment); since >= 0 && since < precision {
				return 0
			}
			return v.Time().Compare(moment)
		}, err
	}
	number, _, notNumeric := model.ParseAmount(text)
	return func(v model.Value) int {
		if !forEquality && notNumeric == nil {
			if cell, _, err := model.ParseAmount(v.String()); err == nil {
				return cell.Compare(number)
			}
		}
		return model.CompareNatural(v.String(), text)
	}, nil
}

var timeLayouts = []struct {
	layout    string
	precision time.Duration
}{{"2006-01-02T15:04:05", time.Second}, {"2006-01-02T15:04", time.Minute}, {time.DateOnly, 24 * time.Hour}}

// parseTime takes a time without a zone as UTC, which is how the grid shows them.
func parseTime(text string) (moment time.Time, precision time.Duration, err error) {
	for _, form := range timeLayouts {
		for _, zone := range []string{"", "Z07:00"} {
			if moment, err := time.Parse(form.layout+zone, strings.Replace(text, " ", "T", 1)); err == nil {
				if strings.Contains(text, ".") {
					return moment, time.Nanosecond, nil
				}
				return moment, form.precision, nil
			}
		}
	}
	return time.Time{}, 0, fmt.Errorf("%q is not a time such as 2026-01-05 or 2026-01-05T14:30", text)
}

var globPiece = lazy.Regexp(`(?s)\[[^\]]+\]|.`)

// glob differs from path.Match in that * also crosses slashes.
func glob(text string) (*regexp.Regexp, error) {
	expression := globPiece().ReplaceAllStringFunc(text, func(piece string) string {
		switch {
		case piece == "*":
			return ".*"
		case piece == "?":
			return "."
		case len(piece) > len("[!]") && piece[:2] == "[!":
			return "[^" + piece[2:]
		case len(piece) > len("[]") && piece[0] == '[':
			return piece
		}
		return regexp.QuoteMeta(piece)
	})
	return regexp.Compile("(?s)^" + expression + "$")
}
