package main

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"testing"

	"github.com/google/pprof/profile"

	"flamebook/testdata/kit"
)

type listedLine struct {
	Line                int64
	Text                string
	Self, Total, Change float64
	BaseTotal           float64 `json:"base_total"`
}

type listedFile struct {
	Found string
	Notes []string
	Lines []listedLine
}

type listedFunction struct {
	Name, Qualifier string
	Self, Total     float64
	Files           []listedFile
}

func functionsOf(t *testing.T, line string) []listedFunction {
	t.Helper()
	got := flamebook(t, line+" --format json", "")
	var report struct{ Functions []listedFunction }
	if err := json.Unmarshal([]byte(got.stdout), &report); err != nil {
		t.Fatalf("%s: %v\n%s", line, err, got.stderr)
	}
	return report.Functions
}

var (
	pprofRoutine = regexp.MustCompile(`^ROUTINE =+ (\S+) in `)
	pprofLine    = regexp.MustCompile(`^ +(\d+|\.) +(\d+|\.) +(\d+):`)
)

func TestLineCostsAgreeWithPprofList(t *testing.T) {
	binary := kit.BuildGo(t)
	t.Chdir(filepath.Dir(binary))
	recorded := kit.Run(t, "", binary)
	kit.WriteFile(t, ".", "cpu.pb.gz", recorded)
	want, function := map[string][2]float64{}, ""
	for line := range strings.Lines(string(kit.Run(t, "", "go", "tool", "pprof", "-sample_index=samples", "-list", `^main\.`, "cpu.pb.gz"))) {
		if match := pprofRoutine.FindStringSubmatch(line); match != nil {
			function = match[1]
		} else if match := pprofLine.FindStringSubmatch(line); match != nil && match[2] != "." {
			self, _ := strconv.ParseFloat(match[1], 64) // a dot is 0
			total, _ := strconv.ParseFloat(match[2], 64)
			want[function+":"+match[3]] = [2]float64{self, total}
		}
	}
	kit.Equal(t, "pprof lists several lines", len(want) > 5, true)

	// The same samples without their names, and the program without its symbols.
	bare, err := profile.ParseData(recorded)
	kit.Must(t, err)
	for _, location := range bare.Location {
		location.Line = nil
	}
	kit.WriteFile(t, ".", "bare.pb.gz", kit.Encode(t, bare))
	kit.Run(t, "", "strip", binary)

	for _, path := range []string{"cpu.pb.gz", "bare.pb.gz"} {
		got := map[string][2]float64{}
		for _, f := range functionsOf(t, "source "+path+` --measure samples --function /^main\./`) {
			kit.Equal(t, f.Name+" has notes", f.Files[0].Notes, []string{})
			lines := f.Files[0].Lines
			for _, line := range lines {
				if line.Total != 0 {
					got[fmt.Sprint(f.Name, ":", line.Line)] = [2]float64{line.Self, line.Total}
				}
			}
			if f.Name == "main.sift" {
				kit.Equal(t, "its extent", []string{lines[0].Text, lines[len(lines)-1].Text, fmt.Sprint(len(lines))}, []string{"func sift(depth int, grains []int) int {", "}", "10"})
			}
		}
		kit.Equal(t, path, got, want)
	}
}

// profileOf has one function, and a sample for each pair of a line and its value.
func profileOf(t *testing.T, name, file string, start int64, costs ...int64) []byte {
	function := &profile.Function{ID: 1, Name: name, Filename: file, StartLine: start}
	p := &profile.Profile{SampleType: []*profile.ValueType{{Type: "samples", Unit: "count"}}, Function: []*profile.Function{function}}
	for i := 0; i < len(costs); i += 2 {
		location := &profile.Location{ID: uint64(i + 1), Line: []profile.Line{{Function: function, Line: costs[i]}}}
		p.Location, p.Sample = append(p.Location, location), append(p.Sample, &profile.Sample{Location: []*profile.Location{location}, Value: costs[i+1 : i+2]})
	}
	return kit.Encode(t, p)
}

func TestWhereSourcesAreFound(t *testing.T) {
	t.Chdir(t.TempDir())
	here, _ := os.Getwd()
	t.Setenv("GOROOT", filepath.Join(here, "go"))
	t.Setenv("GOMODCACHE", filepath.Join(here, "modules"))
	for _, name := range []string{"chosen/a/oven/heat.go", "chosen/b/mill/heat.go", "go/src/sort/heat.go", "modules/example.com/!shop@v1.0.0/heat.go", "in/src/beside.go"} {
		kit.WriteFile(t, ".", name, []byte("package p\r\n\r\nfunc Heat() {\r\n\twarm()\r\n}\r\n"))
	}
	kit.WriteFile(t, ".", "chosen/heat.go", []byte("package p\n\nfunc Cool() {\n\trest()\n}\n"))
	for recorded, want := range map[string]string{
		"/build/shop/mill/heat.go --sources chosen":            "chosen/b/mill/heat.go",
		`C:\build\oven\heat.go --sources chosen`:               "chosen/a/oven/heat.go",
		"/opt/go1.26/src/sort/heat.go":                         "go/src/sort/heat.go",
		"sort/heat.go":                                         "go/src/sort/heat.go",
		"/home/ci/go/pkg/mod/example.com/!shop@v1.0.0/heat.go": "modules/example.com/!shop@v1.0.0/heat.go",
		"example.com/Shop@v1.0.0/heat.go":                      "modules/example.com/!shop@v1.0.0/heat.go",
		"/build/src/beside.go":                                 "in/src/beside.go",
	} {
		file, flags, _ := strings.Cut(recorded, " ")
		kit.WriteFile(t, ".", "in/cpu", profileOf(t, "p.Heat", file, 3, 4, 7))
		got := functionsOf(t, "source in/cpu --function heat "+flags)[0].Files[0]
		kit.Equal(t, recorded, strings.TrimPrefix(filepath.ToSlash(got.Found), filepath.ToSlash(here)+"/"), want)
		kit.Equal(t, recorded, got.Lines, []listedLine{{Line: 3, Text: "func Heat() {"}, {Line: 4, Text: "\twarm()", Self: 7, Total: 7}, {Line: 5, Text: "}"}})
	}
	for file, note := range map[string]string{"/build/none.go": "The file was not found", "/build/heat.go": "may be of another version"} {
		kit.WriteFile(t, ".", "in/cpu", profileOf(t, "p.Bake", file, 3, 4, 7))
		got := flamebook(t, "source in/cpu --function bake --sources chosen", "").stdout
		kit.Equal(t, got, strings.Contains(got, note) && strings.Contains(got, "7  >     4"), true)
	}
	for line, status := range map[string]int{"": exitUsage, "--function none": exitFailed, "--function bake --sources none": exitUsage} {
		kit.Equal(t, line, flamebook(t, "source in/cpu "+line, "").status, status)
	}
}

func TestLinesOfTwoVersionsAreMatched(t *testing.T) {
	t.Chdir(t.TempDir())
	kit.WriteFile(t, "both", "v1/cpu", profileOf(t, "heat", "/build/1/oven.py", 1, 2, 10, 3, 5, 4, 20))
	kit.WriteFile(t, "both", "v1/oven.py", []byte("def heat():\n  warm()\n  wait()\n  bake()\n\ndef other():\n  pass\n"))
	kit.WriteFile(t, "both", "v2/cpu", profileOf(t, "heat", "/build/2/oven.py", 3, 4, 10, 5, 21, 6, 40))
	kit.WriteFile(t, "both", "v2/oven.py", []byte("import glaze\n\ndef heat():\n  warm()\n  bake()\n  glaze.all()\n"))
	kit.Run(t, "", "tar", "czf", "both.tar.gz", "-C", "both", "v1", "v2")
	kit.Equal(t, "by their text", functionsOf(t, "source both.tar.gz --function heat --base dir1=v1")[0].Files[0].Lines, []listedLine{
		{Line: 3, Text: "def heat():"}, {4, "  warm()", 10, 10, 0, 10}, {0, "  wait()", 0, 0, -5, 5}, {5, "  bake()", 21, 21, 1, 20}, {6, "  glaze.all()", 40, 40, 40, 0},
	})
	kit.Must(t, os.Remove("both/v1/oven.py"))
	got := functionsOf(t, "source both --function heat --base dir1=v1")[0].Files[0]
	kit.Equal(t, "by their distance", []float64{got.Lines[1].Change, got.Lines[2].Change, got.Lines[3].Change}, []float64{0, 16, 20})
	kit.Equal(t, "which is said", len(got.Notes), 1)
}
