package findings

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"flamebook/model/internal/words"
)

// A check is one thing that was looked for, or passed over, in one or more measures.
type check struct {
	// action has a place for the measures. Checks of a kind with the same one make one sentence.
	action, kind string
	measures     []string
	// reach says how small a change could have been seen in the first measure, in the largest group.
	reach string
}

type checks []check

func (c *checks) add(kind, measure, action, reach string) {
	at := slices.IndexFunc(*c, func(known check) bool { return known.kind == kind && known.action == action })
	if at < 0 {
		at, *c = len(*c), append(*c, check{action: action, kind: kind, reach: reach})
	}
	if known := &(*c)[at]; !slices.Contains(known.measures, measure) {
		known.measures = append(known.measures, measure)
	}
}

// theMeasures stands for them in an action.
const theMeasures = "\x00"

// looked notes what was looked for in a survey.
func (c *checks) looked(v *survey, what, reach string) {
	c.add(v.kind.Name, v.measure, what+either(len(v.kind.Groups) < 2, "", ", within each group"), reach)
}

// lacked notes a type of finding that a survey's rows do not allow.
func (c *checks) lacked(v *survey, what, needs string) {
	where := either(v.group == nil || v.largest, "", " of the smaller groups")
	// What the largest group lacks is said of all.
	general := fmt.Sprintf("No %s could be looked for in %s: that takes %s.", what, theMeasures, needs)
	if !slices.ContainsFunc(*c, func(known check) bool { return known.action == general && slices.Contains(known.measures, v.measure) }) {
		c.add("", v.measure, fmt.Sprintf("No %s could be looked for in %s%s: that takes %s.", what, theMeasures, where, needs), "")
	}
}

func (c *checks) passedOver(measure, why string) {
	c.add("", measure, fmt.Sprintf("Nothing was looked for in %s: %s.", theMeasures, why), "")
}

// sentences has first what was looked for, and then the remarks.
func (c checks) sentences() []string {
	done, remarks := []string{}, []string{}
	for _, known := range c {
		text := strings.Replace(known.action, theMeasures, words.Listed(known.measures), 1)
		switch {
		case known.reach == "":
			remarks = append(remarks, text)
		case len(known.measures) > 1 && known.kind != "":
			done = append(done, fmt.Sprintf("%s: in %s, %s.", text, known.measures[0], known.reach))
		default:
			done = append(done, fmt.Sprintf("%s: %s.", text, known.reach))
		}
	}
	return append(done, remarks...)
}

// largestStated is the change beyond which a figure for it would mean nothing.
const largestStated = 1.5

func wouldShow(change float64) string {
	if change > largestStated || math.IsNaN(change) {
		return "noise would hide all but very large ones"
	}
	return "a large function would show from a rise of about " + riseOf(change)
}

func wouldShowInSeries(inOne, inAll float64) string {
	switch {
	case inAll == 0 || inAll >= inOne || inAll > largestStated:
		return wouldShow(inOne)
	case inOne > largestStated:
		return wouldShow(inAll) + " in all series at once"
	}
	return wouldShow(inOne) + " in one series, or " + riseOf(inAll) + " in all at once"
}

// riseOf turns a part of the mean of both sides into one of the earlier side, in steps of 5 %.
func riseOf(change float64) string { return roughPercent(math.Round(20*change/(1-change/2)) / 20) }
