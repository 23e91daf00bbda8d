package export

import (
	"bufio"
	"cmp"
	"encoding/json"
	"fmt"
	"io"
	"slices"
	"strings"
	"unicode/utf16"
	"unicode/utf8"

	"github.com/klauspost/compress/gzip"

	"flamebook/model"
	"flamebook/model/grid"
	"flamebook/model/memreport"
	"flamebook/model/query"
	"flamebook/model/view"
)

// writeAboutMemory writes every tree of an entry that came from a memory report, and the
// chosen measure of any other.
func writeAboutMemory(w io.Writer, j *job) error {
	// Firefox unpacks a file only if its name ends in .gz.
	if j.path != "" && !strings.HasSuffix(j.path, ".gz") {
		return j.writeReports(w)
	}
	compressor := gzip.NewWriter(w)
	return cmp.Or(j.writeReports(compressor), compressor.Close())
}

func (j *job) writeReports(w io.Writer) error {
	out, separator := bufio.NewWriter(w), "\n"
	fmt.Fprint(out, `{"version": 1, "hasMozMallocUsableSize": true, "reports": [`)
	for _, p := range j.processes() {
		reports, err := j.gatherReports(p)
		if err != nil {
			return err
		}
		for _, report := range reports {
			report.Process = p.name
			line, _ := json.Marshal(report) // it holds only strings and whole numbers
			if _, err := fmt.Fprintf(out, "%s%s", separator, asciiOnly(line)); err != nil {
				return err
			}
			separator = ",\n"
		}
	}
	fmt.Fprint(out, "\n]}\n")
	return out.Flush()
}

// asciiOnly escapes the rest of Unicode in JSON, which Firefox garbles in a gzipped file.
func asciiOnly(text []byte) []byte {
	escaped := make([]byte, 0, len(text))
	for _, r := range string(text) {
		if r < utf8.RuneSelf {
			escaped = append(escaped, byte(r))
			continue
		}
		for _, unit := range utf16.AppendRune(nil, r) {
			escaped = fmt.Appendf(escaped, `\u%04x`, unit)
		}
	}
	return escaped
}

// A process is the entries that about:memory shows as one process.
type process struct {
	name    string
	entries []*model.Entry
	// rows divides every amount, for a mean.
	rows int64
}

// processes merges the exported rows into one process, unless Separate is set. A single group
// whose entries all came from memory reports always keeps its processes apart.
func (j *job) processes() []process {
	rows := slices.DeleteFunc(slices.Clone(j.Subject()), func(row *grid.Row) bool { return !slices.ContainsFunc(row.Entries, j.hasReports) })
	entries := grid.Entries(rows)
	fromReports := !slices.ContainsFunc(entries, func(e *model.Entry) bool { return j.processName(e) == "" })
	var all []process
	switch mean := j.State.Mean && j.State.Mode == view.Merge; {
	case j.Separate && len(rows) > 1 && rows[0].IsGroup():
		for _, row := range rows {
			all = append(all, process{row.Label, row.Entries, 1})
		}
	case j.Separate || len(entries) == 1 || len(rows) == 1 && fromReports:
		for _, e := range entries {
			all = append(all, process{cmp.Or(j.processName(e), e.Label), []*model.Entry{e}, 1})
		}
	case mean:
		all = []process{{"mean of " + query.Counted(len(rows), "row", "rows"), entries, int64(len(rows))}}
	case len(rows) == 1:
		all = []process{{rows[0].Label, entries, 1}}
	default:
		all = []process{{"sum of " + query.Counted(len(entries), "entry", "entries"), entries, 1}}
		if fromReports {
			j.notef("the processes were added up; --separate, or the export of entries as processes, keeps them apart")
		}
	}
	return withUniqueNames(all)
}

func (j *job) hasReports(e *model.Entry) bool { return e.Has(j.Lens.Measure) || j.processName(e) != "" }

// processName is empty for an entry that did not come from a memory report.
func (j *job) processName(e *model.Entry) (name string) {
	for _, measure := range e.Measures() {
		lens, foreign := j.Lens.With(measure), false
		per, _ := lens.Per([]*model.Entry{e}) // checked when the entry was built
		lens.Each(e, per, func(_ model.StackID, labels model.LabelsID, value int64) {
			foreign = foreign || labels == 0
			if !foreign && name == "" && value == 0 {
				report, _ := memreport.FromLabels(lens.Collection.Labels(labels))
				name = report.Process
			}
		})
		if foreign || name != "" {
			break
		}
	}
	return name
}

// withUniqueNames renames processes that share a name, since about:memory would add them up.
func withUniqueNames(all []process) []process {
	sharing, taken := map[string]int{}, map[string]int{}
	for _, p := range all {
		sharing[p.name]++
	}
	for i := range all {
		p := &all[i]
		if label := p.entries[0].Label; sharing[p.name] > 1 && label != p.name {
			p.name += " [" + label + "]"
		}
		p.name = uniqueName(taken, p.name)
	}
	return all
}

// javaScriptObjectMembers break about:memory if they name a process or a tree.
var javaScriptObjectMembers = strings.Fields(`constructor hasOwnProperty isPrototypeOf propertyIsEnumerable toLocaleString
	toString valueOf __proto__ __defineGetter__ __defineSetter__ __lookupGetter__ __lookupSetter__`)

func uniqueName(taken map[string]int, wanted string) string {
	if slices.Contains(javaScriptObjectMembers, wanted) {
		wanted += "_"
	}
	name := wanted
	for taken[name] > 0 {
		taken[wanted]++
		name = fmt.Sprintf("%s ~%d", wanted, taken[wanted])
	}
	taken[name] = 1
	return name
}
