package export_test

import (
	"bytes"
	"encoding/json"
	"fmt"
	"html"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"flamebook/model"
	"flamebook/model/export"
	"flamebook/model/view"
	"flamebook/testdata/kit"
	"flamebook/testdata/load"
)

// printed returns the lines of flamebook top or diff, without causes, headings and the spaces that align them.
func printed(t *testing.T, c *model.Collection, state view.State) (lines []string) {
	answer, write := load.Ask(t, c, state), export.Top
	if answer.Comparing() {
		write = export.Diff
	}
	var out strings.Builder
	kit.Must(t, write(&out, answer, export.Table, 0))
	for line := range strings.Lines(out.String()) {
		if !strings.HasPrefix(line, "cause: ") {
			lines = append(lines, strings.Join(strings.Fields(line), " "))
		}
	}
	return slices.Delete(lines, 1, 2)
}

const sayTable = `{
	const plain = (text) => text.trim().replace(/\s+/g, " ");
	$("[value=functions]").click();
	while (!$("#more").hidden) $("#more").click();
	say(plain(text("#headline")));
	for (const row of all("tbody tr")) say(plain([...row.cells].map((cell) => cell.textContent).join(" ")));
	if (overflows()) say("something is off screen");
}`

func TestThePagesFiguresAreTheCommandLines(t *testing.T) {
	demo := load.Demo(t)
	cpu := view.State{Measure: "cpu"}
	compared := cpu.CompareWith(view.Baseline{Where: "version=v1"})
	with := func(state view.State, change func(*view.State)) view.State {
		change(&state)
		return state
	}
	var visits []visit
	add := func(name string, c *model.Collection, state view.State) {
		v := visit{name, written(t, "html", c, state), sayTable, printed(t, c, state)}
		if answer := load.Ask(t, c, state); !answer.Comparing() {
			row := answer.Shown()[1]
			state.Mode, state.Current = view.Step, row.Key
			v.script += fmt.Sprintf(`type("#entry", %q);`, row.Label) + sayTable
			v.want = append(v.want, printed(t, c, state)...)
		}
		visits = append(visits, v)
	}
	add("filtered", demo, cpu.TypeFilters("HS: runJobs HF: /^runtime/"))
	add("bottom up", demo, view.State{Measure: "alloc_space"}.SetView(view.BottomUp))
	add("mean", demo, view.State{Measure: "alloc_objects", Mean: true})
	add("latest", demo, view.State{Measure: "inuse_space", Latest: true})
	add("sandwich per second", demo, with(cpu.PivotOn("main.render"), func(s *view.State) { s.Rate = view.PerSecond }))
	add("compared", demo, compared)
	add("shares compared", demo, with(compared.TypeFilters("SS: main.render"), func(s *view.State) { s.Shares = true }))
	add("fractions and signs", kit.Collect(t,
		kit.Profile{Path: "a", Folded: "f;g;f 1.0625\nf;h -3\ni 1234567.5"}, kit.Profile{Path: "b", Folded: "f;g 1\nf;h 15"}), view.State{Mean: true})
	visits = append(visits, anyFigure(t, visits[len(visits)-1].page))
	inBrowsers(t, visits...)
}

// anyFigure holds the page's way of writing a figure to the model's, over all sizes and at the ties of rounding.
func anyFigure(t *testing.T, page []byte) visit {
	random := rand.New(rand.NewPCG(18, 1))
	values := []float64{0, 0.0004, 0.04, 0.25, 1.125, 6.25, 10.25, 100.5, 999.5, 1023.5, 56.55e9, 99.5e9, 3599.5e9, 1e15, 1010.8947763442993 * (1 << 20)}
	for range 300 {
		values = append(values, math.Pow(10, 19*random.Float64()-2), -float64(random.IntN(1<<20))/8, float64(random.IntN(2000))*5e7)
	}
	list, err := json.Marshal(values)
	kit.Must(t, err)
	v := visit{name: "any figure", page: page, script: string(kit.ReadFile(t, "page/figures.js")) +
		`for (const value of ` + string(list) + `) say(...["nanoseconds", "bytes", "percent", "count"].map((unit) => human(value, unit)));`}
	for _, value := range values {
		var texts []string
		for _, unit := range []string{model.Nanoseconds, model.Bytes, model.Percent, model.Count} {
			texts = append(texts, model.HumanFloat(value, unit))
		}
		v.want = append(v.want, strings.Join(texts, "|"))
	}
	return v
}

func TestAReaderFindsTheWayAroundThePage(t *testing.T) {
	awkward := written(t, "html", awkwardNames(t), view.State{})
	c, compared := changed(t)
	const look = `const look = () => say(text("#place"), text("#found"), text("#notice"),
		...all("#graph div").slice(1).map((box) => Math.round(parseFloat(box.style.width)) + (box.className && " " + box.className)));`
	const merged = "all 2|||100|35|30|20|15|10"
	inBrowsers(t, visit{
		"zoom, search and step", awkward, look + `say(page.document.title); look(); press("ArrowRight"); say(text("#headline"));
			type("#find", "/B>/i"); look(); type("#find", "absent"); look(); type("#find", "/(/"); say(text("#found"));
			type("#find", ""); point(box('` + markup + `'), "mouse"); look(); press("ArrowRight"); look();`,
		[]string{
			"made-up · Flamebook", merged, "samples 100  ·  <i>one", "1 of 2|40.0 % match||100 dim|60 dim|40 match|20 match",
			"1 of 2|no match||100|60|40|20", "bad pattern", "1 of 2|||100 dim|100 chosen|50", "2 of 2||The zoomed frame is absent here.|100 dim",
		},
	}, visit{
		"link and Back", awkward, look + `type("#entry", "TWO"); point(box("=1+1"), "mouse"); type("#find", "1+"); look();
			await reload(); look(); await back(); look(); await back(); look(); type("#entry", "three"); say(text("#notice"));`,
		[]string{
			"2 of 2|70.0 % match||100 dim|100 match chosen", "2 of 2|70.0 % match||100 dim|100 match chosen", "2 of 2|||100|70|30", merged, "No entry is named three.",
		},
	}, visit{
		"touch", awkward, look + `point(box("=1+1"), "touch"); say(told()); look(); point(box("=1+1"), "touch"); look(); say(overflows());`,
		[]string{formula + "|total 70 (35.0 % of all, 35.0 % of parent)|self 70 (35.0 %)", "all 2|||100|35 chosen|30|20|15|10", "all 2|||100 dim|100 chosen", "false"},
	}, visit{
		"keys", awkward, look + `press("s"); press("ArrowDown", true); press("d"); say(text("#name")); press("d"); press("Enter"); look();
			press("w"); say(text("#name")); press("Escape"); look(); press("e"); say(page.document.activeElement.id);`,
		[]string{endsScript, "all 2|||100 dim|100 chosen|50", "main", merged, "entry"},
	}, visit{
		"steady buttons", awkward, `const places = () => all("header :is(button, input)").map((part) => JSON.stringify(part.getBoundingClientRect())).join();
			const before = places();
			for (const act of [() => $("#next").click(), () => type("#find", "main"), () => $("[value=help]").click()]) { act(); say(places() === before); }`,
		[]string{"true", "true", "true"},
	}, visit{
		"sorting", awkward, `$("[value=functions]").click(); all("th button")[1].click(); $("tbody button").click(); say(told(), all("#graph .chosen").length);`,
		[]string{"main|total 200 (100.0 %)|self 0 (0.0 %)|1"},
	}, visit{
		"comparison", written(t, "html", c, compared), `point(box("a"), "touch"); say(told());`,
		[]string{"a|base 15, new 30|change +15 (+100.0 %)|over all its frames, this function is untested"},
	}, visit{
		"classes", written(t, "html", load.Paths(t, kit.Fixture("heapsnapshot/bakery.heapsnapshot")), view.State{}),
		`$("[value=functions]").click(); $("th.name button").click(); say(text("[value=functions]"), text("th[aria-sort=ascending]"), /function|call/.test(text("#help")));`,
		[]string{"Classes|class|false"},
	}, visit{
		"narrow frames", written(t, "html", kit.Collect(t, kit.Profile{Path: "p", Folded: manyLeaves(2000, "")}), view.State{}), `say(text(".fused"));`,
		[]string{"2,000 frames too narrow to show"},
	}, visit{
		"finding", written(t, "html", load.Demo(t), view.State{Measure: "cpu"}),
		`all("#findings button").find((finding) => finding.textContent.includes("verifyPassword")).click(); say(text("#name"), text("#headline").includes("host-5."));`,
		[]string{"main.verifyPassword|true"},
	})
}

func TestThePageSaysWhatItShowsWithoutScripts(t *testing.T) {
	c, state := load.Demo(t), view.State{Measure: "cpu"}.TypeFilters("HF: gcDrain")
	markup, _, _ := bytes.Cut(written(t, "html", c, state), []byte("<script"))
	report, err := load.Ask(t, c, state).Findings("")
	kit.Must(t, err)
	wanted := []string{"<dd>demo (76 entries)</dd>", "<dd>hide frame gcDrain</dd>", "<div><svg ", ">main.(*shop).serve</text>", report.Checked[0]}
	for _, finding := range report.Findings {
		wanted = append(wanted, finding.Text)
	}
	for _, text := range wanted {
		if !strings.Contains(html.UnescapeString(string(markup)), text) {
			t.Errorf("the page lacks %q", text)
		}
	}
}

func manyLeaves(count int, suffix string) string {
	var folded strings.Builder
	for i := range count {
		fmt.Fprintf(&folded, "main;f%d%s 1\n", i, suffix)
	}
	return folded.String()
}

func TestAHeavyPageIsPackedAndAsksFirst(t *testing.T) {
	folded := manyLeaves(400, strings.Repeat("o", 100_000))
	var page bytes.Buffer
	c := kit.Collect(t, kit.Profile{Path: "p", Folded: folded})
	notes, err := export.Write(t.Context(), &page, c, view.State{}, export.Options{Format: export.Named("html")})
	kit.Must(t, err)
	kit.Equal(t, "a warning", strings.Contains(strings.Join(notes, "\n"), "asks before it opens"), true)
	kit.Equal(t, "a button", bytes.Contains(page.Bytes(), []byte(`<button id="proceed">`)), true)
	kit.Equal(t, "under a tenth of its names", page.Len() < len(folded)/10, true)
}

// twoReports have a process that is gone in the second, and one that is new there. Each holds 1,000 bytes.
func twoReports(t *testing.T) *model.Collection {
	folder := t.TempDir()
	for name, process := range map[string]string{"before.json": "old", "after.json": "young"} {
		const report = `{"process": "%s (pid 1)", "path": "explicit/a", "kind": 0, "units": 0, "amount": 1000, "description": ""}`
		kit.WriteFile(t, folder, name, fmt.Appendf(nil, `{"version": 1, "hasMozMallocUsableSize": true, "reports": [`+report+`]}`, process))
	}
	return load.Paths(t, folder)
}

func TestAProcessOnOneSideOnlyIsExported(t *testing.T) {
	c := twoReports(t)
	var visits []visit
	for process, want := range map[string]struct {
		change         int64
		cause, byShare string
	}{
		"old":   {-1000, "a fell from 1000 B to 0 B", "| 100.0 % | 0.0 % |"},
		"young": {1000, "a rose from 0 B to 1000 B", "a went from 0 % to 100 %"},
	} {
		state := view.State{Rows: view.Rows{Where: "process=" + process}, AssumeExact: true}.CompareWith(view.Baseline{Where: "file=before.json"})
		kit.Equal(t, "pprof of "+process, asPprof(t, c, state).Sample[0].Value, []int64{want.change})
		visits = append(visits, visit{
			process, written(t, "html", c, state), `point(box("a"), "touch"); say(told().split("|")[1]);`,
			[]string{fmt.Sprintf("base %d B, new %d B", max(0, -want.change), max(0, want.change))},
		})
		for _, text := range []string{want.cause, want.byShare} {
			if markdown := string(written(t, "markdown", c, state)); !strings.Contains(markdown, text) {
				t.Errorf("%q is missing from: %s", text, markdown)
			}
			state.Shares = true
		}
	}
	inBrowsers(t, visits...)
}
