package query

import (
	"slices"
	"strings"
	"unicode/utf8"

	"flamebook/model"
	"flamebook/model/paint"
)

// sharedFacts returns the lists that all of some entries have, as the processes of one report do.
func sharedFacts(entries []*model.Entry) []model.FactList {
	if len(entries) == 0 {
		return nil
	}
	return slices.DeleteFunc(slices.Clone(entries[0].Origin.Facts), func(list model.FactList) bool {
		isSame := func(other model.FactList) bool {
			return other.Title == list.Title && slices.Equal(other.Facts, list.Facts)
		}
		return slices.ContainsFunc(entries[1:], func(e *model.Entry) bool { return !slices.ContainsFunc(e.Origin.Facts, isSame) })
	})
}

// factDetails has first what changed, each with its figures under its name, since names can be long.
func factDetails(lists []model.FactList) (details []Detail) {
	for _, list := range lists {
		var changed, unchanged []Detail
		for _, f := range list.Facts {
			if f.Before == f.Value || f.Before.Kind() == model.Empty {
				unchanged = append(unchanged, fact(f.Value.Human(), f.Name))
				continue
			}
			change := fact("", f.Before.Human()+" before, "+humanOrNone(f.Value)+" after")
			if f.Before.Kind() == model.Number && f.Value.Kind() == model.Number {
				change.Figure.Text = paint.Signed(f.Value.Amount().Float()-f.Before.Amount().Float(), f.Value.Unit())
			}
			changed = append(changed, remark(f.Name), change)
		}
		if len(changed) > 0 && len(unchanged) > 0 {
			changed = append(changed, heading("Unchanged"))
		}
		details = slices.Concat(details, []Detail{heading(list.Title)}, changed, unchanged)
	}
	return details
}

func humanOrNone(value model.Value) string {
	if value.Kind() == model.Empty {
		return "none"
	}
	return value.Human()
}

// paragraph breaks a text into lines that fit the panel at its usual width.
func paragraph(text string) (lines []Detail) {
	const widest = 52
	add := func(line string) { lines = append(lines, Detail{Text: Cell{Text: line}, Heading: true, Code: true}) }
	for _, given := range strings.FieldsFunc(text, func(r rune) bool { return r == '\r' || r == '\n' }) {
		line := ""
		for word := range strings.FieldsSeq(given) {
			if line != "" && utf8.RuneCountInString(line+word) >= widest {
				add(line)
				line = ""
			}
			line = strings.TrimPrefix(line+" "+word, " ")
		}
		add(line)
	}
	return lines
}
