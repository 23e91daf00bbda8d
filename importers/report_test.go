package importers_test

import (
	"archive/tar"
	"archive/zip"
	"bytes"
	"errors"
	"fmt"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"flamebook/importers"
	"flamebook/importers/internal/formattest"
	"flamebook/model"
	"flamebook/testdata/kit"
	"flamebook/testdata/large"
)

func openReports(t *testing.T, paths ...string) *model.Collection {
	return importers.NewLoader(importers.DefaultOptions()).Open(t.Context(), paths...)
}

type expectedStore struct {
	Reports []struct{ Folder, Status, ReportUID, StoredAt, Machine, GTVersion string }
	Rows    []struct {
		Folder, Name string
		Index        int
		Columns      map[string]formattest.Scalar
		Totals       map[string]float64
		Stacks       []struct {
			Frames []string
			Values map[string]float64
		}
	}
}

// renamed gives our name for each of the samples', and what its values are multiplied by.
var renamed = map[string]struct {
	name   string
	factor float64
}{
	"ms": {"wall", 1e6}, "durationMicros": {"gc_time", 1e3}, "freedBytes": {"freed_space", 1}, "instanceBytes": {"instance_space", 1},
	"codeBytes": {"code_space", 1}, "startedAt": {"time", 1}, "recordedAt": {"time", 1}, "freedBytesSigned": {"net_freed", 1},
	"largestFreeChunk": {"largest_free_chunk", 1}, "requestedSize": {"requested_size", 1}, "unrecordedGCs": {"unrecorded_gcs", 1},
	"reportTallies": {"tallies", 1}, "reportMs": {"duration", 1e6}, "topLevelMs": {"top_level_time", 1e6}, "fullGCs": {"full_gcs", 1},
	"fullGCMs": {"full_gc_time", 1e6}, "incrGCs": {"scavenges", 1}, "incrGCMs": {"scavenge_time", 1e6}, "items": {"classes", 1},
	"vmMemoryBytes": {"vm_memory", 1}, "vmOldSpaceBytes": {"vm_old_space", 1}, "vmFreeBytes": {"vm_free", 1},
}

func ourName(name string) (string, float64) {
	if ours, is := renamed[name]; is {
		return ours.name, ours.factor
	}
	return name, 1
}

func checkCell(t *testing.T, e *model.Entry, name, text string) {
	column, factor := ourName(name)
	if number, err := strconv.ParseFloat(text, 64); err == nil {
		text = fmt.Sprintf("%.0f", number*factor)
	} else if moment, err := time.Parse(time.RFC3339, text); err == nil {
		text = moment.Format(time.RFC3339Nano)
	}
	kit.Equal(t, e.Key+" "+column, e.Value(column).String(), text)
}

func TestSampleStore(t *testing.T) {
	folder := kit.SampleFolder(t, "gt-reports")
	want := formattest.Decoded[expectedStore](t, filepath.Join(folder, "expected.json"))
	var zipped, tarred bytes.Buffer
	zipper, tarrer := zip.NewWriter(&zipped), tar.NewWriter(&tarred)
	kit.Must(t, errors.Join(zipper.AddFS(os.DirFS(folder)), zipper.Close(), tarrer.AddFS(os.DirFS(folder)), tarrer.Close()))
	for _, source := range []string{folder, kit.WriteFile(t, t.TempDir(), "s.zip", zipped.Bytes()), kit.WriteFile(t, t.TempDir(), "s.tar", tarred.Bytes())} {
		c, rows := openReports(t, source), map[string][]*model.Entry{}
		for _, e := range c.Entries {
			rows[path.Dir(e.Value("path").String())] = append(rows[path.Dir(e.Value("path").String())], e)
		}
		kit.Equal(t, "rows", len(c.Entries), len(want.Rows))
		for _, report := range want.Reports {
			about := slices.DeleteFunc(slices.Clone(c.Skipped), func(p model.Problem) bool { return !strings.Contains(p.Path, report.Folder) })
			if skipped := report.Status == "incomplete" || report.Status == "unsupported"; skipped != (len(about) == 1 && strings.Contains(about[0].Reason, report.Status)) {
				t.Errorf("%s is %s, and skipped are %v", report.Folder, report.Status, about)
			}
			for _, e := range rows[report.Folder] {
				for column, value := range map[string]string{"uid": report.ReportUID, "stored": report.StoredAt, "machine": report.Machine, "gt_version": report.GTVersion} {
					checkCell(t, e, column, value)
				}
			}
		}
		for _, row := range want.Rows {
			e := rows[row.Folder][row.Index]
			kit.Equal(t, "label", e.Label, row.Name)
			for column, value := range row.Columns {
				checkCell(t, e, column, string(value))
			}
			for name, total := range row.Totals {
				measure, factor := ourName(name)
				stacks := map[string]float64{}
				for _, stack := range row.Stacks {
					if value := stack.Values[name]; value != 0 {
						stacks[strings.Join(stack.Frames, ";")] += value * factor
					}
				}
				kit.Equal(t, e.Key+" "+measure, kit.Total(kit.Lens(t, c, measure), e), total*factor)
				kit.Equal(t, e.Key+" "+measure, kit.Stacks(t, kit.Lens(t, c, measure), e), stacks)
			}
		}
	}
}

func TestReportFolders(t *testing.T) {
	const id, files = "20260301T090000Z-0000abcd", `"files":[{"name":"p.json"}]`
	data := kit.ReadFile(t, kit.Fixture("gt/processes.json"))
	for how, c := range map[string]struct {
		folder, meta, opened string
		rows                 int
		problem              string
	}{
		"by its alias":       {id, `"reportType":"space-tally","reportClassName":"New","reportAlias":"gtProcessesReport",` + files, "", 3, ""},
		"by its class":       {id, `"reportType":"p","reportClassName":"GtProcessesReport",` + files, "", 3, ""},
		"by its type":        {id, `"reportType":"processes",` + files, "", 3, ""},
		"without a list":     {id, `"reportType":"p","reportAlias":"gtProcessesReport"`, "", 3, ""},
		"renamed":            {"slow morning", `"reportType":"processes",` + files, "", 3, ""},
		"by its meta.json":   {id, `"reportType":"processes",` + files, "meta.json", 3, ""},
		"by its data":        {id, `"reportType":"processes",` + files, "p.json", 3, ""},
		"newer":              {id, `"formatVersion":2,"reportType":"processes",` + files, "", 3, "format version 2"},
		"with an odd field":  {id, `"machineName":7,"reportType":"processes",` + files, "", 3, "machineName was not understood"},
		"of another size":    {id, `"reportType":"processes","files":[{"name":"p.json","numberOfBytes":9}]`, "", 3, "was stored with 9"},
		"of an unknown type": {id, `"reportType":"debugger",` + files, "", 0, `unsupported type "debugger"`},
		"without its data":   {id, `"reportType":"processes","files":[{"name":"q.json"}]`, "", 0, "is missing"},
		"naming a path":      {id, `"reportType":"processes","files":[{"name":"../` + id + `/p.json"}]`, "", 0, "is missing"},
		"half written":       {id, `"reportType":"proc`, "", 0, "incomplete"},
	} {
		folder := filepath.Join(t.TempDir(), c.folder)
		kit.WriteFile(t, folder, "p.json", data)
		kit.WriteFile(t, folder, "meta.json", []byte("\ufeff{\r"+`"__type":"gtReportMetadata",`+c.meta+"}"))
		got := openReports(t, filepath.Join(folder, c.opened))
		problems := slices.Concat(got.Skipped, got.Warnings)
		if len(got.Entries) != c.rows || len(problems) != min(1, len(c.problem)) || !strings.Contains(fmt.Sprint(problems), c.problem) {
			t.Errorf("a report %s gave %d rows and %v", how, len(got.Entries), problems)
		}
		for _, e := range got.Entries {
			kit.Equal(t, how+" has a type", e.Value("type").Kind(), model.Text)
		}
	}
}

func TestReportsWithoutUIDAreNoCopies(t *testing.T) {
	folder := t.TempDir()
	data := bytes.Replace(kit.ReadFile(t, kit.Fixture("gt/processes.json")), []byte("4000-8000-000000000001"), []byte("0000-0000-000000000000"), 1)
	kit.WriteFile(t, folder, "a.json", data)
	kit.WriteFile(t, folder, "b.json", data)
	kit.Equal(t, "rows", len(openReports(t, folder).Entries), 6)
}

// The generator states each class's count once more in its details, which the importer skips.
func TestGeneratedSpaceTally(t *testing.T) {
	folder := t.TempDir()
	file, err := large.SpaceTally(folder, 1e6)
	kit.Must(t, err)
	var want, count float64
	for _, details := range strings.Split(string(formattest.Unpacked(t, file)), "#amountOfObjects:")[1:] {
		_, err := fmt.Sscanf(details, "%f", &count)
		kit.Must(t, err)
		want += count
	}
	c := openReports(t, folder)
	kit.Equal(t, "instances", kit.Total(kit.Lens(t, c, "instances"), c.Entries...), want)
	kit.Equal(t, "problems", len(c.Skipped)+len(c.Warnings), 0)
}
