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
	"fyne.io/fyne/v2/widget"

	"flamebook/importers/live"
	"flamebook/model/export"
	"flamebook/model/query"
	"flamebook/ui/internal/document"
	"flamebook/ui/internal/widgets"
)

// recordChoices is the Record form as it was typed.
type recordChoices struct {
	urls, seconds, every, count, store string
	profiles                           []string
	gc                                 bool
}

// mayBeSecret reports whether URLs have a part that can hold credentials.
func mayBeSecret(urls string) bool { return strings.ContainsAny(urls, "@?") }

func promptRecord(ws *workspace) {
	f, last := ws.dialogs.newForm("Record", "Record"), ws.lastRecord
	urls := f.newField(last.urls, ":6060 web=http://10.0.0.5:6060")
	seconds := f.newField(last.seconds, strconv.Itoa(live.DefaultPlan().Seconds))
	every := f.newField(last.every, "such as 5m")
	count := f.newField(last.count, "1")
	folder := f.newField(last.store, clipped(ws.recordings, 50))
	urls.OnChanged = func(text string) {
		if urls.Password != mayBeSecret(text) {
			urls.Password = !urls.Password
			urls.Refresh()
		}
	}
	boxes, profiles := container.NewHBox(), map[string]*widgets.TickBox{}
	for _, name := range live.Profiles() {
		profiles[name] = widgets.NewTickBox(ws.dialogs, name, slices.Contains(last.profiles, name))
		boxes.Add(profiles[name].Button)
	}
	browse := widgets.NewButton(ws.dialogs, "Choose…", nil, func() { ws.dialogs.pickFolder(folder.SetSilently) })
	fromFile := widgets.NewButton(ws.dialogs, "From a File…", nil, func() { pickTargets(ws, urls) })
	gc := widgets.NewTickBox(ws.dialogs, "Collect garbage first, so that heap and allocs are up to date", last.gc)
	content := container.NewVBox(
		prose("Asks the /debug/pprof endpoints of running Go programs, all at once. With no profile ticked it is cpu, or the one in the URL. "+
			"With Every and no Count it goes on until cancelled. Without a store of your own, the profiles are kept as Your Recordings."),
		widget.NewForm(
			widget.NewFormItem("URLs", container.NewBorder(nil, nil, nil, fromFile, urls)),
			widget.NewFormItem("Profiles", boxes), widget.NewFormItem("", container.NewHBox(gc.Button)), widget.NewFormItem("Seconds", seconds),
			widget.NewFormItem("Every", every), widget.NewFormItem("Count", count),
			widget.NewFormItem("Store", container.NewBorder(nil, nil, nil, browse, folder))))
	f.show(content, urls, func() error {
		choices := recordChoices{urls: urls.Text, seconds: seconds.Text, every: every.Text, count: count.Text, store: folder.Text, gc: gc.Ticked}
		for name, box := range profiles {
			if box.Ticked {
				choices.profiles = append(choices.profiles, name)
			}
		}
		return record(ws, choices)
	})
}

func pickTargets(ws *workspace, urls *widgets.Field) {
	ws.dialogs.pickFile(lastFolder(ws.settings), func(path string) {
		targets, err := live.ReadTargetFile(path)
		if err != nil {
			ws.dialogs.tell("The file gave no targets", err.Error())
			return
		}
		urls.SetText(strings.Join(targets, " "))
	})
}

func (c recordChoices) plan() (plan live.Plan, err error) {
	plan = live.DefaultPlan()
	plan.Targets, plan.Profiles, plan.GC = strings.Fields(c.urls), c.profiles, c.gc
	if text := strings.TrimSpace(c.seconds); text != "" {
		plan.Seconds, err = strconv.Atoi(text)
		if err != nil {
			return plan, errors.New("seconds must be a whole number")
		}
	}
	if text := strings.TrimSpace(c.every); text != "" {
		plan.Every, err = time.ParseDuration(text)
		if err != nil {
			return plan, errors.New("every must be a time with a unit, such as 90s or 5m")
		}
	}
	if text := strings.TrimSpace(c.count); text != "" {
		plan.Count, err = strconv.Atoi(text)
		if err != nil || plan.Count < 1 {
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

// record starts a recording, or says what is wrong with the choices.
func record(ws *workspace, choices recordChoices) error {
	plan, err := choices.plan()
	if err != nil {
		return err
	}
	isDefault := len(plan.Stores) == 0
	if isDefault {
		plan.Stores = []string{ws.recordings}
	}
	recording, err := live.Prepare(plan)
	if err != nil {
		return err
	}
	if isDefault {
		if err := os.MkdirAll(ws.recordings, 0o700); err != nil {
			return fmt.Errorf("choose a store, since the usual one cannot be made: %w", err)
		}
	}
	ws.lastRecord = choices
	if mayBeSecret(choices.urls) {
		ws.lastRecord.urls = ""
	}
	tally, post := &recordTally{store: plan.Stores[0]}, ws.doc.Poster()
	task := &document.Task{Title: recording.Progress(0), Writes: true}
	task.Run = func(ctx context.Context) func() {
		err := recording.Run(ctx, func(result live.Result) {
			post(func() {
				tally.add(ws, result)
				ws.doc.Retitle(task, recording.Progress(tally.attempts))
			})
		})
		return func() { tally.report(ws, err) }
	}
	ws.doc.Start(task)
	ws.doc.Say("Recording into "+tally.store, query.Plain)
	return nil
}

// recordTally is how a recording has gone so far.
type recordTally struct {
	store              string
	attempts, recorded int
	faults             []string
	// stale is the last word of a heap profile that stood still.
	stale string
}

// add counts the result of one attempt, and shows it.
func (t *recordTally) add(ws *workspace, result live.Result) {
	t.attempts++
	if result.Report != nil {
		t.recorded++
		var folder string
		if len(result.Stores) > 0 {
			folder = result.Stores[0]
			noteRecentOnce(ws, folder)
		}
		ws.doc.OpenReport(folder, result.Report)
	}
	if result.Err != nil {
		t.faults = append(t.faults, result.Err.Error())
		ws.doc.Say(export.OneLine(result.Err.Error()), query.More)
	}
	if result.Stale != "" {
		t.stale = export.OneLine(result.Stale) + "; tick Collect garbage in the Record form"
		ws.doc.Say(t.stale, query.More)
	}
}

func (t *recordTally) report(ws *workspace, err error) {
	if err != nil {
		t.faults = append(t.faults, err.Error())
	}
	message, tone := "Recorded "+query.Counted(t.recorded, "profile", "profiles")+" into "+t.store, query.Plain
	if t.stale != "" {
		message, tone = t.stale+". "+message, query.More
	}
	ws.doc.Say(message, tone)
	ws.dialogs.tellFaults("Not everything was recorded", t.faults)
}
