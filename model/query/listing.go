package query

import (
	"cmp"
	"math"
	"slices"

	"flamebook/model"
	"flamebook/model/flame"
	"flamebook/model/grid"
	"flamebook/model/internal/source"
)

// Listing is a function's lines in one file, with their costs.
type Listing struct {
	// File is as the profile names it. Place says where its text was found, and is empty if nowhere.
	// If onDisk is set, Place is a path that an editor can open.
	File, Place string
	onDisk      bool
	// Lines has the whole function if the text was found, and else the lines with a cost.
	Lines []ListedLine
	// Hottest is the position in Lines of the largest total, or in a comparison of the largest change.
	Hottest int
	// Notes say what a reader must know, such as that the file may be of another version.
	Notes []string
}

// ListedLine is one line of a Listing.
type ListedLine struct {
	// Number is 0 for a line that only the baseline has.
	Number      int64
	Text        string
	Self, Total model.Amount
	// BaseSelf and BaseTotal are the baseline's. Change is how much the total has grown, in the
	// measure's unit, or where shares are compared in percentage points.
	BaseSelf, BaseTotal model.Amount
	Change              float64
	// Heat is the size of the total as a part of the function's largest. In a comparison it is
	// that of the change, from -1 to 1.
	Heat float64
}

// Listings returns a function's source: one listing for each file that it has lines in, the
// costliest first. Figures are those of the flamegraph, under its filters. It reads from disk.
func (a *Answer) Listings(function model.FunctionID, sources *Sources) ([]Listing, error) {
	plain := a.Unpivoted()
	stacks, err := plain.Input()
	if err != nil {
		return nil, err
	}
	tree, err := plain.Tree()
	if err != nil {
		return nil, err
	}
	shown, err := plain.filesOf(function, stacks.Shown, a.Shown(), sources)
	if err != nil {
		return nil, err
	}
	var base []*functionFile
	if a.Comparing() {
		base, err = plain.filesOf(function, stacks.Base, a.Base(), sources)
		if err != nil {
			return nil, err
		}
	}
	var listings []Listing
	for _, pair := range pairFiles(shown, base) {
		listings = append(listings, pair.listing())
	}
	setHeat(listings, a.Comparing(), func(l ListedLine) float64 {
		if stacks.Shares {
			return 100 * (flame.Share(l.Total.Float(), tree.Whole) - flame.Share(l.BaseTotal.Float(), tree.BaseWhole))
		}
		return l.Total.Float() - l.BaseTotal.Float()
	})
	return listings, nil
}

// setHeat fills in what depends on all the lines, and puts the listings in order.
func setHeat(listings []Listing, comparing bool, change func(ListedLine) float64) {
	var largest float64
	for i := range listings {
		listing := &listings[i]
		for j := range listing.Lines {
			line := &listing.Lines[j]
			line.Heat = math.Abs(line.Total.Float())
			if comparing {
				line.Change = change(*line)
				line.Heat = line.Change
			}
			largest = max(largest, math.Abs(line.Heat))
			if math.Abs(line.Heat) > math.Abs(listing.Lines[listing.Hottest].Heat) {
				listing.Hottest = j
			}
		}
	}
	for _, listing := range listings {
		for j := range listing.Lines {
			listing.Lines[j].Heat = flame.Share(listing.Lines[j].Heat, largest)
		}
	}
	heat := func(l Listing) float64 {
		if len(l.Lines) == 0 {
			return -1
		}
		return math.Abs(l.Lines[l.Hottest].Heat)
	}
	slices.SortStableFunc(listings, func(x, y Listing) int { return cmp.Compare(heat(y), heat(x)) })
}

// functionFile is what one side has of a function in one file.
type functionFile struct {
	source.Function
	name   string
	costs  map[int64]flame.Line
	builds map[model.ModuleID]bool
	found  model.SourceFile
	text   []string
}

func (a *Answer) filesOf(function model.FunctionID, side flame.Side, rows []*grid.Row, sources *Sources) ([]*functionFile, error) {
	c := a.Lens.Collection
	var files []*functionFile
	named := func(name string) *functionFile {
		at := slices.IndexFunc(files, func(f *functionFile) bool { return f.name == name })
		if at >= 0 {
			return files[at]
		}
		files = append(files, &functionFile{
			Function: source.Function{Name: c.Name(function)}, name: name, costs: map[int64]flame.Line{}, builds: map[model.ModuleID]bool{},
		})
		return files[len(files)-1]
	}
	for _, line := range a.Filter.Lines(side, function) {
		f := named(line.File)
		f.Sampled, f.costs[line.Number] = append(f.Sampled, line.Number), line
	}
	for _, frame := range framesIn(c, side.Sum, function) {
		if symbol := c.Symbol(frame.Symbol); symbol.File != 0 && symbol.StartLine > 0 {
			f := named(c.Text(symbol.File))
			f.Starts, f.builds[frame.Module] = append(f.Starts, symbol.StartLine), true
		}
	}
	for _, f := range files {
		slices.Sort(f.Starts)
		f.Starts = slices.Compact(f.Starts)
		if err := sources.find(a.ctx, f, rows); err != nil {
			return nil, err
		}
	}
	return files, nil
}

// framesIn returns a function's frames in the stacks of a sum.
func framesIn(c *model.Collection, sum *model.Sum, function model.FunctionID) (frames []model.Frame) {
	visited, listed := make([]bool, c.Sizes().Stacks), map[model.FrameID]bool{}
	for i, stack := range sum.Stacks {
		for stack != 0 && !visited[stack] && sum.Values[i] != 0 {
			visited[stack] = true
			var id model.FrameID
			stack, id = c.Stack(stack)
			if c.FunctionOf(id) == function && !listed[id] {
				frames, listed[id] = append(frames, c.Frame(id)), true
			}
		}
	}
	return frames
}

// filePair is a file on both sides of a comparison. One of them can be nil.
type filePair struct{ shown, base *functionFile }

// pairFiles goes by the ends of the paths, since two versions are often built in different folders.
func pairFiles(shown, base []*functionFile) (pairs []filePair) {
	for _, f := range shown {
		pairs = append(pairs, filePair{shown: f})
	}
	for _, f := range base {
		best, longest := -1, 0
		for i, pair := range pairs[:len(shown)] {
			if shared := source.SharedEnd(pair.shown.name, f.name); pair.base == nil && shared > longest {
				best, longest = i, shared
			}
		}
		if best < 0 {
			pairs = append(pairs, filePair{base: f})
		} else {
			pairs[best].base = f
		}
	}
	return pairs
}

func (f *functionFile) lines() (lines []ListedLine) {
	for _, number := range f.Numbers(f.text) {
		line := ListedLine{Number: number, Self: f.costs[number].Self, Total: f.costs[number].Total}
		if number <= int64(len(f.text)) {
			line.Text = f.text[number-1]
		}
		lines = append(lines, line)
	}
	return lines
}

func (p filePair) listing() Listing {
	f := cmp.Or(p.shown, p.base)
	listing := Listing{File: f.name, Place: f.found.Place, onDisk: f.found.OnDisk, Lines: f.lines()}
	note := func(applies bool, text string) {
		if applies {
			listing.Notes = append(listing.Notes, text)
		}
	}
	note(f.name == "", "The profile does not name the file of these lines.")
	note(f.name != "" && f.text == nil, "The file was not found.")
	note(f.text != nil && !f.Fits(f.text), "The file may be of another version: the function is not where the profile says.")
	note(len(f.Sampled) == 0, "The profile has no costs by line.")
	note(len(f.builds) > 1 && len(f.Starts) > 1, "The function begins at different lines in the builds that are added up, so their lines are mixed.")
	switch {
	case p.shown == nil:
		for i, line := range listing.Lines {
			listing.Lines[i] = ListedLine{Number: line.Number, Text: line.Text, BaseSelf: line.Self, BaseTotal: line.Total}
		}
	case p.base != nil && p.hasTwoTexts():
		listing.Lines = mergeByText(listing.Lines, p.base.lines())
	case p.base != nil:
		shift := p.shift()
		listing.Lines = p.mergeByNumber(listing.Lines, shift)
		note(shift != 0, "The function has moved, and the baseline's text was not found. Lines are matched by their distance from its start.")
	}
	return listing
}

func (p filePair) hasTwoTexts() bool {
	return p.shown.text != nil && p.base.text != nil && p.base.Fits(p.base.text) && !slices.Equal(p.shown.text, p.base.text)
}

func (p filePair) shift() int64 {
	if len(p.shown.Starts) == 0 || len(p.base.Starts) == 0 || slices.ContainsFunc(p.base.Starts, func(start int64) bool { return slices.Contains(p.shown.Starts, start) }) {
		return 0
	}
	return p.shown.Starts[0] - p.base.Starts[0]
}

func (p filePair) mergeByNumber(lines []ListedLine, shift int64) []ListedLine {
	for _, number := range p.base.Sampled {
		at, isListed := slices.BinarySearchFunc(lines, number+shift, func(l ListedLine, n int64) int { return cmp.Compare(l.Number, n) })
		if !isListed {
			lines = slices.Insert(lines, at, ListedLine{Number: number + shift})
		}
		if n := number + shift; n >= 1 && n <= int64(len(p.shown.text)) {
			lines[at].Text = p.shown.text[n-1]
		}
		lines[at].BaseSelf, lines[at].BaseTotal = p.base.costs[number].Self, p.base.costs[number].Total
	}
	return lines
}

// mergeByText keeps those lines of the baseline that are gone and had a cost.
func mergeByText(shown, base []ListedLine) (lines []ListedLine) {
	texts := func(lines []ListedLine) (texts []string) {
		for _, line := range lines {
			texts = append(texts, line.Text)
		}
		return texts
	}
	next := 0
	for i, at := range source.Align(texts(base), texts(shown)) {
		switch {
		case at >= 0:
			shown[at].BaseSelf, shown[at].BaseTotal = base[i].Self, base[i].Total
			lines, next = append(lines, shown[next:at+1]...), at+1
		case base[i].Total.Units != 0:
			lines = append(lines, ListedLine{Text: base[i].Text, BaseSelf: base[i].Self, BaseTotal: base[i].Total})
		}
	}
	return append(lines, shown[next:]...)
}
