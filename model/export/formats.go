// Package export writes what a view shows as a profile, a picture or a table.
//
// To start, pick one of the [Formats] with [Named] or [ForPath]. Then pass it with a collection
// and a view state to [Save] for a file, or to [Write] for a stream. The zero view state is
// the merge of all entries. [List], [Top], [Diff] and [Outliers] write the command line's reports.
package export

import (
	"context"
	"fmt"
	"io"
	"path/filepath"
	"slices"
	"strings"

	"flamebook/model"
	"flamebook/model/flame"
	"flamebook/model/query"
	"flamebook/model/view"
)

// Format is one kind of output.
type Format struct {
	// Name is what --to takes, and Title what a menu shows.
	Name, Title string
	// Extensions has the usual one first.
	Extensions []string
	// Separable is set if the format heeds Options.Separate.
	Separable bool
	// NeedsGraph is set if only a heap snapshot can be written so.
	NeedsGraph bool

	write func(io.Writer, *job) error
	// anyMeasure is set if the format holds every measure, so that a row need not have the chosen one.
	anyMeasure bool
	// compares is set if it can hold both sides of a comparison.
	compares bool
}

const gridFormat = "grid-csv"

// Formats is the one table of output formats.
var Formats = []*Format{
	{Name: "pprof", Title: "pprof", Extensions: []string{".pb.gz", ".pprof", ".prof", ".pgo"}, write: writePprof, anyMeasure: true, compares: true},
	{Name: "folded", Title: "Folded stacks", Extensions: []string{".folded", ".collapsed", ".txt"}, write: writeFolded, compares: true},
	{Name: "speedscope", Title: "speedscope", Extensions: []string{".speedscope.json"}, write: writeSpeedscope, compares: true},
	{Name: "aboutmemory", Title: "Firefox about:memory", Extensions: []string{".json.gz"}, Separable: true, write: writeAboutMemory},
	{Name: "heapsnapshot", Title: "V8 heap snapshot", Extensions: []string{".heapsnapshot"}, NeedsGraph: true, write: writeHeapSnapshot},
	{Name: "gexf", Title: "GEXF object graph", Extensions: []string{".gexf"}, NeedsGraph: true, write: writeGEXF},
	{Name: "png", Title: "PNG picture", Extensions: []string{".png"}, write: writePNG, compares: true},
	{Name: "svg", Title: "SVG picture", Extensions: []string{".svg"}, write: writeSVG, compares: true},
	{Name: "html", Title: "HTML page", Extensions: []string{".html", ".htm"}, write: writeHTML, compares: true},
	{Name: "markdown", Title: "Functions as Markdown", Extensions: []string{".md", ".markdown"}, write: writeMarkdown, compares: true},
	{Name: "functions-csv", Title: "Functions as CSV", Extensions: []string{".functions.csv"}, write: writeFunctionsCSV, compares: true},
	{Name: gridFormat, Title: "Grid as CSV", Extensions: []string{".csv"}, write: writeGridCSV, anyMeasure: true, compares: true},
}

// Named returns the format with a name, or nil.
func Named(name string) *Format {
	all := formatsAndBundle()
	if at := slices.IndexFunc(all, func(f *Format) bool { return f.Name == name }); at >= 0 {
		return all[at]
	}
	return nil
}

func formatsAndBundle() []*Format { return append(slices.Clip(Formats), Bundle) }

// ForOutput is ForPath for a name that the user typed. Its error lists the extensions that there are.
func ForOutput(path string) (*Format, error) {
	if format := ForPath(path); format != nil {
		return format, nil
	}
	var extensions []string
	for _, format := range formatsAndBundle() {
		extensions = append(extensions, format.Extensions[0])
	}
	return nil, fmt.Errorf("the name %s does not tell its format; end it in one of %s", filepath.Base(path), strings.Join(extensions, " "))
}

// ForPath returns the format with the longest extension that ends a path, or nil.
func ForPath(path string) (found *Format) {
	longest := 0
	for _, format := range formatsAndBundle() {
		for _, extension := range format.Extensions {
			if len(extension) > longest && strings.HasSuffix(strings.ToLower(path), extension) {
				found, longest = format, len(extension)
			}
		}
	}
	return found
}

// Options say how to export.
type Options struct {
	Format *Format
	// Each writes one file for each row of the working set, into a folder or archive.
	Each bool
	// Separate keeps the entries of one about:memory report apart, as processes.
	Separate bool
	// Width is that of a picture in units, or 0 for the default.
	Width int
	Dark  bool
	// Inputs are files to be refused as output, beside the collection's own.
	Inputs []string

	// path is that of the one file being saved, and empty for a stream or with Each.
	path string
}

// A job holds what a format needs to write one file.
type job struct {
	*query.Answer
	Options
	ctx   context.Context
	notes *[]string
}

// notef tells the user something about the file. Repeats are dropped.
func (j *job) notef(format string, args ...any) {
	const most = 20
	if note := fmt.Sprintf(format, args...); !slices.Contains(*j.notes, note) && len(*j.notes) < most {
		*j.notes = append(*j.notes, note)
	}
}

func (j *job) run(w io.Writer) error {
	if j.Comparing() && !j.Format.compares {
		return fmt.Errorf("%s cannot hold a comparison: export a merge or one entry", j.Format.Title)
	}
	// One row is written with the measures that it has, where the format holds them all.
	if err := j.Vacancy(); err != nil && (!j.Format.anyMeasure || j.State.Mode != view.Step || j.Current == nil) {
		return err
	}
	return j.Format.write(contextWriter{j.ctx, w}, j)
}

// eachStack visits the stacks of a sum after the frame filters, as functions in the order of the
// flamegraph's rows. Several stacks may have the same functions. The slice is reused.
func (j *job) eachStack(sum *model.Sum, visit func(functions []model.FunctionID, units int64)) {
	var functions []model.FunctionID
	var frames []model.FrameID
	for i, stack := range sum.Stacks {
		if sum.Values[i] != 0 && j.Filter.Keeps(stack) {
			frames = j.frames(stack, frames)
			functions = j.functions(frames, functions)
			visit(functions, sum.Values[i])
		}
	}
}

func (j *job) frames(stack model.StackID, buffer []model.FrameID) []model.FrameID {
	frames := j.Filter.Frames(stack, buffer)
	if j.State.View == view.BottomUp {
		slices.Reverse(frames)
	}
	return frames
}

func (j *job) functions(frames []model.FrameID, buffer []model.FunctionID) []model.FunctionID {
	functions := buffer[:0]
	for _, frame := range frames {
		functions = append(functions, j.Lens.Collection.FunctionOf(frame))
	}
	return functions
}

// sides returns the shown side, after the baseline if there is one.
func (j *job) sides() ([]flame.Side, error) {
	in, err := j.Input()
	if err == nil && j.Filter.Tree(in).Root().Weight == 0 {
		j.notef("no samples are left, so the file holds none")
	}
	if j.Comparing() {
		j.noteSharesIgnored()
		return []flame.Side{in.Base, in.Shown}, err
	}
	return []flame.Side{in.Shown}, err
}

func (j *job) noteSharesIgnored() {
	if j.State.Shares {
		j.notef("%s holds values, so the sides were not scaled to shares", j.Format.Title)
	}
}

// A contextWriter fails once its context is cancelled.
type contextWriter struct {
	ctx context.Context
	w   io.Writer
}

func (c contextWriter) Write(p []byte) (int, error) {
	if err := c.ctx.Err(); err != nil {
		return 0, err
	}
	return c.w.Write(p)
}
