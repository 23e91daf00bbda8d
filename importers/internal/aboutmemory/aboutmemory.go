// Package aboutmemory reads the memory reports that Firefox saves from about:memory.
package aboutmemory

import (
	"cmp"
	"errors"
	"path"
	"strconv"
	"strings"

	"flamebook/importers/internal/shared/jsonread"
	"flamebook/importers/internal/shared/lazy"
	"flamebook/importers/internal/shared/member"
	"flamebook/importers/internal/shared/processes"
	"flamebook/model"
	"flamebook/model/memreport"
)

// Format is a report on its own, or inside a crash report.
var Format = member.Format{Name: "aboutmemory", Sniff: sniff, Read: read}

func sniff(m *member.Member) bool {
	return m.HasJSON("reports[].path", "reports[].amount") || m.HasJSON("reports", "hasMozMallocUsableSize") ||
		m.HasJSON("memory_report.reports")
}

type reader struct {
	json     *jsonread.Reader
	recorder *processes.Recorder
	names    []string // in order of arrival
	byName   map[string]*processes.Process
	texts    map[string]string
	skipped  int
}

func read(m *member.Member, b *model.Builder) error {
	r := reader{json: m.JSON(), recorder: processes.NewRecorder(b), byName: map[string]*processes.Process{}, texts: map[string]string{}}
	known := true
	field := func(key string) {
		switch key {
		case "version":
			if version := strings.Trim(string(r.json.Raw()), `"`); r.json.Err() == nil && version != "1" && version != "1.0" {
				known = false
				r.json.Failf("only version 1 is known, not %.20s", version)
			}
		case "reports":
			for range r.json.Array() {
				r.readReport()
			}
		}
	}
	for key := range r.json.Object() {
		field(key)
		if key == "memory_report" {
			for inner := range r.json.Object() {
				field(inner)
			}
		}
	}
	r.json.End()
	if err := m.Salvage(b, r.json.Err(), known && len(r.names) > 0); err != nil {
		return err
	}
	if r.skipped > 0 && len(r.names) == 0 {
		return errors.New("each of its reports lacks a path, an amount or known units")
	}
	if r.skipped > 0 {
		b.Partialf("reports left out for lack of a path, an amount or known units: %d", r.skipped)
	}
	for _, name := range r.names {
		draft := b.Entry(name)
		setProcessColumns(draft, name)
		setMoment(draft, m.Path)
		if err := cmp.Or(r.recorder.ComputeUnclassified(r.byName[name]), r.recorder.Record(draft, name, r.byName[name])); err != nil {
			return err
		}
	}
	return nil
}

// repeated returns a string that many reports share.
func (r *reader) repeated() string {
	raw := r.json.Bytes()
	text, known := r.texts[string(raw)]
	if !known {
		text = string(raw)
		r.texts[text] = text
	}
	return text
}

func (r *reader) readReport() {
	var report memreport.Report
	hasKind, hasAmount := false, false
	for key := range r.json.Object() {
		switch key {
		case "process":
			report.Process = r.repeated()
		case "path":
			report.Path = r.json.String()
		case "description":
			report.Description = r.repeated()
		case "units":
			report.Units = memreport.Units(r.json.Int())
		case "kind":
			hasKind = r.json.Peek() == jsonread.Number
			if hasKind {
				report.Kind = memreport.Kind(r.json.Int())
			}
		case "amount":
			hasAmount = r.json.Peek() == jsonread.Number
			if hasAmount {
				report.Amount = r.json.Int()
			}
		}
	}
	switch {
	case r.json.Err() != nil:
	case report.Path == "" || !hasAmount || report.Units < memreport.Bytes || report.Units > memreport.Percent:
		r.skipped++
	default:
		r.add(report, hasKind)
	}
}

func (r *reader) add(report memreport.Report, hasKind bool) {
	name := cmp.Or(report.Process, "Main Process")
	p := r.byName[name]
	if p == nil {
		p = &processes.Process{}
		r.byName[name], r.names = p, append(r.names, name)
	}
	tree, rest, inTree := strings.Cut(report.Path, "/")
	if !hasKind {
		report.Kind = memreport.DefaultKind(tree, report.Units)
	}
	if !inTree || report.Units == memreport.Percent {
		p.AddStandalone(report)
		return
	}
	var stack model.StackID
	if rest != memreport.Self {
		for name := range strings.SplitSeq(strings.TrimSuffix(rest, "/"+memreport.Self), "/") {
			stack = r.recorder.Push(stack, name)
		}
	}
	first, _, _ := strings.Cut(rest, "/")
	report.Path = tree
	p.AddLeaf(report, stack, first == memreport.Unclassified)
}

// withPID matches "web (pid 7)" and "Utility (pid 7, sandboxingKind 0)".
var withPID = lazy.Regexp(`^(.*) \(pid (\d{1,18})(?:, ([^()]*))?\)$`)

func setProcessColumns(draft *model.Draft, name string) {
	plain := name
	if match := withPID().FindStringSubmatch(name); match != nil {
		plain, name = match[1], match[1]
		if match[3] != "" {
			name += " (" + match[3] + ")"
		}
		pid, _ := strconv.ParseInt(match[2], 10, 64) // it has at most 18 digits
		draft.Set(model.PIDColumn, model.NumberValue(model.Whole(pid), ""))
	}
	kind, origin, _ := strings.Cut(plain, "=")
	draft.Set(model.ProcessColumn, model.TextValue(name))
	draft.Set("type", model.TextValue(kind))
	draft.Set("origin", model.TextValue(origin))
}

// runName is how Firefox's own AreWeSlimYet test names its reports.
var runName = lazy.Regexp(`^memory-report-(\w+)-(\d{1,6})\.json`)

// setMoment takes the reports of one folder for those of one test.
func setMoment(draft *model.Draft, file string) {
	if match := runName().FindStringSubmatch(model.BaseName(file)); match != nil {
		draft.Target = path.Join("awsy", path.Dir(file))
		iteration, _ := strconv.Atoi(match[2]) // it has at most six digits
		processes.SetMoment(draft, iteration, match[1])
	}
}
