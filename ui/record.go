package ui

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"fyne.io/fyne/v2/container"
	"fyne.io/fyne/v2/dialog"
	"fyne.io/fyne/v2/widget"

	"flamebook/importers"
	"flamebook/importers/live"
	"flamebook/model"
	"flamebook/model/export"
	"flamebook/model/query"
	"flamebook/ui/internal/widgets"
)

// recordChoices is the Record form as it was typed.
type recordChoices struct {
	urls, seconds, every, count, store string
	profiles                           []string
}

// mayBeSecret reports whether URLs have a part that can hold credentials.
func mayBeSecret(urls string) bool { return strings.ContainsAny(urls, "@?") }

func (w *window) promptRecord() {
	var submit func()
	last, usual := w.lastRecord, strconv.Itoa(live.DefaultPlan().Seconds)
	urls, folder := w.field(last.urls, "localhost:6060 web=http://10.0.0.5:6060", &submit), w.field(last.store, "none: the profiles are only shown", &submit)
	seconds, every, count := w.field(last.seconds, usual, &submit), w.field(last.every, "such as 5m", &submit), w.field(last.count, "1", &submit)
	urls.OnChanged = func(text string) {
		if urls.Password != mayBeSecret(text) {
			urls.Password = !urls.Password
			urls.Refresh()
		}
	}
	boxes, profiles := container.NewHBox(), map[string]*tickBox{}
	for _, name := range live.Profiles() {
		profiles[name] = w.newTickBox(name, slices.Contains(last.profiles, name))
		boxes.Add(profiles[name].button)
	}
	browse := widgets.NewButton(w, "Choose…", nil, func() { w.pick(w.pickers.Folder, folder.Reflect) })
	form := container.NewVBox(
		prose("Asks the /debug/pprof endpoints of running Go programs, all at once. With no profile ticked it is cpu, or the one in the URL. "+
			"With Every and no Count it goes on until cancelled."),
		widget.NewForm(
			widget.NewFormItem("URLs", urls), widget.NewFormItem("Profiles", boxes), widget.NewFormItem("Seconds", seconds),
			widget.NewFormItem("Every", every), widget.NewFormItem("Count", count),
			widget.NewFormItem("Store", container.NewBorder(nil, nil, nil, browse, folder))))
	submit = w.confirm("Record", "Record", form, urls, func() error {
		choices := recordChoices{urls: urls.Text, seconds: seconds.Text, every: every.Text, count: count.Text, store: folder.Text}
		for name, box := range profiles {
			if box.ticked {
				choices.profiles = append(choices.profiles, name)
			}
		}
		return w.record(choices)
	})
}

// tickBox is ticked by a click, Enter or Space, and passes other keys on to the window.
type tickBox struct {
	*window
	button *widgets.Button
	ticked bool
}

func (w *window) newTickBox(text string, ticked bool) *tickBox {
	box := &tickBox{window: w, ticked: ticked}
	box.button = widgets.NewButton(box, text, nil, func() {
		box.ticked = !box.ticked
		box.button.SetTicked(text, box.ticked)
	})
	box.button.SetTicked(text, ticked)
	return box
}

// TypedRune implements widgets.Keys.
func (b *tickBox) TypedRune(r rune) {
	if r == ' ' {
		b.button.OnTapped()
	}
}

func (c recordChoices) plan() (plan live.Plan, err error) {
	plan = live.DefaultPlan()
	plan.Targets, plan.Profiles = strings.Fields(c.urls), c.profiles
	if text := strings.TrimSpace(c.seconds); text != "" {
		if plan.Seconds, err = strconv.Atoi(text); err != nil {
			return plan, errors.New("seconds must be a whole number")
		}
	}
	if text := strings.TrimSpace(c.every); text != "" {
		if plan.Every, err = time.ParseDuration(text); err != nil {
			return plan, errors.New("every must be a time with a unit, such as 90s or 5m")
		}
	}
	if text := strings.TrimSpace(c.count); text != "" {
		if plan.Count, err = strconv.Atoi(text); err != nil || plan.Count < 1 {
			return plan, errors.New("count must be a whole number above 0")
		}
	}
	if folder := strings.TrimSpace(c.store); folder != "" {
		if home, err := os.UserHomeDir(); err == nil && strings.HasPrefix(folder, "~/") {
			folder = filepath.Join(home, folder[2:])
		}
		plan.Stores = []string{folder}
	}
	return plan, nil
}

func (w *window) record(choices recordChoices) error {
	plan, err := choices.plan()
	if err != nil {
		return err
	}
	recording, err := live.Prepare(plan)
	if err != nil {
		return err
	}
	if w.lastRecord = choices; mayBeSecret(choices.urls) {
		w.lastRecord.urls = ""
	}
	var t *task
	var ended, recorded int
	var faults []string
	d := w.document
	t = w.start(recording.Progress(0), func(ctx context.Context) func() {
		err := recording.Run(ctx, func(result live.Result) {
			w.later(d, func() {
				if ended++; result.Report != nil {
					recorded++
					w.showRecorded(result)
				}
				if result.Err != nil {
					faults = append(faults, result.Err.Error())
					w.status.say(export.OneLine(result.Err.Error()), query.More)
				}
				t.title = recording.Progress(ended)
				w.status.render()
			})
		})
		return func() {
			if err != nil {
				faults = append(faults, err.Error())
			}
			w.status.say("Recorded "+query.Counted(recorded, "profile", "profiles"), query.Plain)
			w.tellFaults("Not everything was recorded", faults)
		}
	})
	t.writes = len(plan.Stores) > 0
	return nil
}

func (w *window) showRecorded(result live.Result) {
	var folder string
	if len(result.Stores) > 0 {
		folder = result.Stores[0]
		w.noteRecent(folder)
	}
	w.enqueue(func(ctx context.Context, l *importers.Loader) *model.Collection {
		return l.OpenReport(ctx, folder, result.Report)
	})
}

// tellFaults says each once, and no more than fit.
func (w *window) tellFaults(title string, faults []string) {
	const most = 8
	var lines []string
	seen := map[string]bool{}
	for _, fault := range faults {
		if !seen[fault] {
			seen[fault], lines = true, append(lines, export.OneLine(fault))
		}
	}
	if len(lines) > most {
		lines = append(lines[:most], fmt.Sprintf("And %d more.", len(lines)-most))
	}
	if len(lines) > 0 {
		w.present(dialog.NewCustom(title, "Close", prose(strings.Join(lines, "\n")), w), 1.4*dialogWidth)
	}
}
