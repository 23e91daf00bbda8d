package query

import (
	"fmt"
	"math"
	"path/filepath"
	"slices"
	"strings"

	"flamebook/model"
	"flamebook/model/flame"
	"flamebook/model/internal/source"
	"flamebook/model/view"
)

type linesInput struct {
	filter   *flame.Filter
	side     flame.Side
	function model.FunctionID
}

func (in linesInput) compute() []flame.Line { return in.filter.Lines(in.side, in.function) }

// sourcesInput asks for the lines of each of some files, which are nil where it is not on disk.
type sourcesInput struct{ paths []string }

func sourcesOf(lines []flame.Line, mappings []view.PathMapping) (in sourcesInput) {
	for i, line := range lines {
		if i == 0 || line.File != lines[i-1].File {
			in.paths = append(in.paths, localPath(line.File, mappings))
		}
	}
	return in
}

func (in sourcesInput) compute() (sources [][]string) {
	for _, path := range in.paths {
		var lines []string
		if file, found := source.Read(path); found {
			lines = source.Lines(file)
		}
		sources = append(sources, lines)
	}
	return sources
}

func lineCosts(lines []flame.Line, unit string) (figures []Cell) {
	var largest float64
	for _, line := range lines {
		largest = max(largest, math.Abs(line.Total.Float()))
	}
	for _, line := range lines {
		figures = append(figures, Cell{Text: line.Total.Human(unit), Bar: flame.Share(math.Abs(line.Total.Float()), largest)})
	}
	return figures
}

// lineDetails gives each line of a function its figure, and its text where the file is on disk.
func lineDetails(lines []flame.Line, figures []Cell, sources [][]string) (details []Detail) {
	var fileLines []string
	for i, line := range lines {
		if i == 0 || line.File != lines[i-1].File {
			fileLines, sources = sources[0], sources[1:]
			switch title := heading("Lines of " + model.BaseName(line.File)); {
			case line.File == "":
				details = append(details, heading("Lines"), remark("The profile does not name their file."))
			case fileLines == nil:
				details = append(details, title, sourceLink("Look for their text in Source"))
			default:
				details = append(details, title, sourceLink("Show the whole function"))
			}
		}
		text := fmt.Sprint(line.Number)
		if line.Number <= int64(len(fileLines)) {
			text += "   " + strings.TrimSpace(fileLines[line.Number-1])
		}
		details = append(details, Detail{Figure: figures[i], Text: Cell{Text: text}, Code: true})
	}
	return details
}

func sourceLink(text string) Detail {
	return Detail{Text: Cell{Text: text}, Heading: true, Code: true, Go: func(s view.State) view.State {
		s.Panel = view.SourcePanel
		return s
	}}
}

// localPath applies the first mapping that fits.
func localPath(file string, paths []view.PathMapping) string {
	at := slices.IndexFunc(paths, func(m view.PathMapping) bool { return strings.HasPrefix(file, m.From) })
	if at < 0 {
		return strings.TrimPrefix(file, "file://")
	}
	return filepath.Join(paths[at].To, filepath.FromSlash(file[len(paths[at].From):]))
}
