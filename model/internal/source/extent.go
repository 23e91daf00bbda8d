package source

import (
	"slices"
	"strings"

	"flamebook/model/internal/lazy"
)

// Function is what a profile knows of a function's place in one file. Lines count from 1.
type Function struct {
	Name string
	// Starts has a line for each definition, since overloads share a name. Many profiles give none.
	Starts []int64
	// Sampled has the lines with a cost. Both lists are in order.
	Sampled []int64
}

var (
	brackets = lazy.Regexp(`<[^<>]*>|\[[^\[\]]*\]|\([^()]*\)$`)
	lastWord = lazy.Regexp(`[\pL_$][\pL\pN_$]*$`)
	madeUp   = lazy.Regexp(`^(func\d+|gowrap\d+|deferwrap\d+|init|operator|fm)$|\$`)
)

// word returns what the function's definition must hold, or "" if a compiler made its name up.
func (f Function) word() string {
	name := f.Name
	for brackets().MatchString(name) {
		name = brackets().ReplaceAllString(name, "")
	}
	if word := lastWord().FindString(name); !madeUp().MatchString(word) {
		return word
	}
	return ""
}

// Fits reports whether a file can be the one that was compiled: it is long enough, and has the
// function's name where that begins.
func (f Function) Fits(lines []string) bool {
	known := slices.Concat(f.Starts, f.Sampled)
	if len(known) == 0 {
		return true
	}
	if slices.Max(known) > int64(len(lines)) {
		return false
	}
	has := func(line string) bool {
		return strings.Contains(line, f.word()) || strings.Contains(line, "constructor")
	}
	if len(f.Starts) == 0 {
		return slices.ContainsFunc(lines[:f.Sampled[0]], has)
	}
	const slack = 2 // for attributes and a return type
	return slices.ContainsFunc(f.Starts, func(start int64) bool {
		return slices.ContainsFunc(lines[max(0, start-1-slack):min(int64(len(lines)), start+slack)], has)
	})
}

// Numbers returns the lines to show, in order: each definition whole, and every sampled line.
func (f Function) Numbers(lines []string) []int64 {
	numbers, starts := slices.Clone(f.Sampled), slices.Clone(f.Starts)
	if len(f.Sampled) > 0 && (len(starts) == 0 || f.Sampled[0] < starts[0]) {
		starts = slices.Insert(starts, 0, f.startAbove(lines, f.Sampled[0]))
	}
	for i, start := range starts {
		last := start
		for _, line := range f.Sampled {
			if line <= int64(len(lines)) && (i == len(starts)-1 || line < starts[i+1]) {
				last = max(last, line)
			}
		}
		for number, end := start, endOf(lines, start, last); number <= end; number++ {
			numbers = append(numbers, number)
		}
	}
	slices.Sort(numbers)
	return slices.Compact(numbers)
}

// startAbove looks for the nearest line that has the name and is indented less than all between.
func (f Function) startAbove(lines []string, sampled int64) int64 {
	const context = 3
	if sampled > int64(len(lines)) {
		return sampled
	}
	least, word := indentOf(lines[sampled-1])+1, f.word()
	for number := sampled; number >= 1 && word != "" && least > 0; number-- {
		line := lines[number-1]
		if continues(line) || indentOf(line) >= least {
			continue
		}
		isCall := number == sampled && strings.HasSuffix(strings.TrimSpace(line), ";")
		if strings.Contains(line, word) && !isCall && (number < sampled || opensBody(line)) {
			return number
		}
		if !closes().MatchString(line) {
			least = indentOf(line)
		}
	}
	return max(1, sampled-context)
}

func opensBody(line string) bool {
	return strings.Contains(line, "{") || strings.HasSuffix(strings.TrimSpace(line), ":")
}

var (
	closes = lazy.Regexp(`^\s*(\}|end\b)`)
	// aside is a line that can stand at the margin inside a function: part of its head, a label, a directive or a comment.
	aside = lazy.Regexp(`^\s*($|[{):#]|//|/\*|\w+:\s*$|(case|default|where|rescue|ensure)\b)`)
)

func continues(line string) bool { return aside().MatchString(line) }

func indentOf(line string) int { return len(line) - len(strings.TrimLeft(line, " \t")) }

// endOf goes by indentation, which serves for any language. The end is not before the last sampled line.
func endOf(lines []string, start, last int64) int64 {
	const longestTail = 2000
	if start > int64(len(lines)) {
		return 0
	}
	head := lines[start-1]
	if opened := strings.Count(head, "{"); last == start && opened > 0 && opened == strings.Count(head, "}") && !strings.HasSuffix(strings.TrimSpace(head), ",") {
		return start
	}
	end := last
	for number := max(start+1, last); number <= min(int64(len(lines)), last+longestTail); number++ {
		line := lines[number-1]
		switch {
		case continues(line):
		case indentOf(line) > indentOf(head):
			end = number
		case closes().MatchString(line) && indentOf(line) == indentOf(head):
			return number
		default:
			return end
		}
	}
	return end
}

// Align returns, for each of some lines, its position among those of a later version, or -1 if it
// is gone. Lines that differ are paired in order where as many were put in as taken out.
func Align(before, after []string) []int {
	const mostCells = 16 << 20
	positions := slices.Repeat([]int{-1}, len(before))
	if len(before)*len(after) > mostCells {
		return positions
	}
	same := func(i, j int) bool { return strings.TrimSpace(before[i]) == strings.TrimSpace(after[j]) }
	// common is the length of the longest common subsequence of what follows two positions.
	width := len(after) + 1
	common := make([]int32, (len(before)+1)*width)
	for i := len(before) - 1; i >= 0; i-- {
		for j := len(after) - 1; j >= 0; j-- {
			common[i*width+j] = max(common[(i+1)*width+j], common[i*width+j+1])
			if same(i, j) {
				common[i*width+j] = common[(i+1)*width+j+1] + 1
			}
		}
	}
	var i, j, fromI, fromJ int
	pairEdited := func() {
		for k := 0; i-fromI == j-fromJ && k < i-fromI; k++ {
			positions[fromI+k] = fromJ + k
		}
	}
	for i < len(before) && j < len(after) {
		switch {
		case same(i, j):
			pairEdited()
			positions[i] = j
			i, j, fromI, fromJ = i+1, j+1, i+1, j+1
		case common[(i+1)*width+j] >= common[i*width+j+1]:
			i++
		default:
			j++
		}
	}
	i, j = len(before), len(after)
	pairEdited()
	return positions
}
