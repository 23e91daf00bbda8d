// Package awsy reads the files of the AreWeSlimYet site: the memory of one build of Firefox
// at each checkpoint of each iteration of a test.
package awsy

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"flamebook/importers/internal/shared/jsonread"
	"flamebook/importers/internal/shared/lazy"
	"flamebook/importers/internal/shared/member"
	"flamebook/importers/internal/shared/processes"
	"flamebook/model"
)

// Format is one changeset's file, with or without a level for processes.
var Format = member.Format{Name: "awsy", Sniff: sniff, Read: read}

// Summary is the files that have only totals, and lie beside those with the trees.
var Summary = member.Format{
	Name: "awsy summary",
	Sniff: func(m *member.Member) bool {
		return m.HasJSON("builds", "series") || m.HasJSON("framework.name", "suites") && awsyFramework().Match(m.TextHead())
	},
	Read: func(m *member.Member, _ *model.Builder) error {
		if m.HasJSON("framework.name") {
			return member.ErrCompanion
		}
		return errors.New("the graph lines of AreWeSlimYet, which have no trees; open a changeset's own file")
	},
}

var (
	awsyFramework = lazy.Regexp(`"name"\s*:\s*"awsy"`)
	// The keys above these are the names of tests, which can be anything.
	firstIteration = lazy.Regexp(`"nodes"\s*:\s*\{[^{}]*"Iteration \d+"\s*:\s*\{`)
	iterationKey   = lazy.Regexp(`^Iteration (\d{1,6})$`)
	revisionFile   = lazy.Regexp(`^([0-9a-f]{12,40})\.json`)
)

func sniff(m *member.Member) bool { return m.HasJSON() && firstIteration().Match(m.TextHead()) }

// test is one run of one test on one build.
type test struct {
	name, repo, revision string
	time                 time.Time
	rows                 []row
	fault                error // of the first checkpoint that was left out
}

type row struct {
	iteration  int
	checkpoint string
	process
}

func read(m *member.Member, b *model.Builder) error {
	r, recorder := m.JSON(), processes.NewRecorder(b)
	var tests []*test
	var fault error
	for name := range r.Object() {
		if t := (&test{name: name}); r.Peek() == jsonread.Object {
			t.read(r, b, recorder)
			fault = cmp.Or(fault, t.fault)
			if len(t.rows) > 0 {
				tests = append(tests, t)
			}
		}
	}
	r.End()
	if err := m.Salvage(b, r.Err(), len(tests) > 0); err != nil {
		return err
	}
	if len(tests) == 0 {
		return fault
	}
	for _, t := range tests {
		if match := revisionFile().FindStringSubmatch(model.BaseName(m.Path)); match != nil {
			t.revision = cmp.Or(t.revision, match[1])
		}
		slices.SortStableFunc(t.rows, func(a, b row) int {
			return cmp.Or(cmp.Compare(a.iteration, b.iteration), cmp.Compare(processes.CheckpointRank(a.checkpoint), processes.CheckpointRank(b.checkpoint)),
				strings.Compare(a.checkpoint, b.checkpoint), model.CompareNatural(a.name, b.name))
		})
		for _, row := range t.rows {
			if err := recorder.Record(t.entry(b, m.Path, row, len(tests) > 1), row.name+" Process", &row.Process); err != nil {
				return err
			}
		}
	}
	return nil
}

func (t *test) read(r *jsonread.Reader, b *model.Builder, recorder *processes.Recorder) {
	for key := range r.Object() {
		switch key {
		case "repo":
			t.repo = r.String()
		case "revision":
			t.revision = r.String()
		case "time":
			if seconds := r.Float(); seconds > 0 && seconds < 1<<33 {
				t.time = time.Unix(int64(seconds), 0)
			}
		case "nodes":
			for key := range r.Object() {
				if match := iterationKey().FindStringSubmatch(key); match != nil {
					iteration, _ := strconv.Atoi(match[1]) // it has at most six digits
					t.readIteration(r, b, recorder, iteration)
				} else if !reserved(key) {
					b.Warnf("%s: %q is no iteration, and was left out", t.name, key)
				}
			}
		}
	}
}

func (t *test) readIteration(r *jsonread.Reader, b *model.Builder, recorder *processes.Recorder, iteration int) {
	for checkpoint := range r.Object() {
		if reserved(checkpoint) {
			continue
		}
		raw := r.Raw()
		if r.Err() != nil {
			return
		}
		nodes, err := readTree(raw)
		if err != nil {
			err = fmt.Errorf("iteration %d, %s was left out: %w", iteration, checkpoint, err)
			b.Partialf("%v", err)
			t.fault = cmp.Or(t.fault, err)
			continue
		}
		for _, p := range nodes.processes(b, recorder) {
			t.rows = append(t.rows, row{iteration, checkpoint, p})
		}
	}
}

// entry puts the checkpoint's rank into the key, so that the default order is that of time.
func (t *test) entry(b *model.Builder, path string, row row, amongOthers bool) *model.Draft {
	run := fmt.Sprintf("%d/%d-%s", row.iteration, processes.CheckpointRank(row.checkpoint), row.checkpoint)
	target := cmp.Or(t.revision, path) + " · " + t.name
	if amongOthers {
		run, path = t.name+"/"+run, path+" · "+t.name
	}
	draft := b.Entry(run + "/" + row.name)
	draft.Run, draft.Target = run, target
	draft.Label = fmt.Sprintf("%s · %d %s · %s", path, row.iteration, row.checkpoint, row.name)
	draft.Set(model.ProcessColumn, model.TextValue(row.name))
	draft.Set(model.TimeColumn, model.TimeValue(t.time))
	draft.Set("test", model.TextValue(t.name))
	draft.Set("repo", model.TextValue(t.repo))
	draft.Set("revision", model.TextValue(t.revision))
	processes.SetMoment(draft, row.iteration, row.checkpoint)
	draft.Set("explicit-stored", row.storedExplicit)
	return draft
}
