package document

import (
	"context"
	"errors"
	"os/exec"
	"slices"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"flamebook/importers"
	"flamebook/model"
	"flamebook/model/paint"
	"flamebook/model/query"
	"flamebook/model/store"
	"flamebook/model/view"
	"flamebook/testdata/kit"
	"flamebook/testdata/standin"
)

// owner stands in for the window. Its UI goroutine is the test's, and its clock is synctest's.
type owner struct {
	*Document
	t      *testing.T
	folder string
	queue  chan func()

	// delay is how long the engine takes, and failure what it then returns, if anything.
	delay   time.Duration
	failure error
	started int

	drawn   []*query.Screen
	notices []string
	// onStatus, if set, is called for each change of status.
	onStatus func()
}

// slowEngine is the real one, behind its owner's delay and failure.
type slowEngine struct {
	real  query.Engine
	owner *owner
}

func (e *slowEngine) Show(ctx context.Context, r query.Request) (*query.Screen, error) {
	e.owner.started++
	time.Sleep(e.owner.delay) // even if cancelled, as a long loop would
	if e.owner.failure != nil {
		return nil, e.owner.failure
	}
	return e.real.Show(context.WithoutCancel(ctx), r)
}

// withDocument runs a test on a document that has three profiles open.
func withDocument(t *testing.T, test func(*testing.T, *owner)) {
	synctest.Test(t, func(t *testing.T) {
		o := &owner{t: t, folder: t.TempDir(), queue: make(chan func(), 1000)}
		for _, name := range []string{"a", "b", "c"} {
			kit.WriteFile(t, o.folder, name+".folded", []byte("main;work 2\nmain;rest 1\n"))
		}
		o.Document = New(Config{
			Options: importers.DefaultOptions(), Shelf: view.Shelf(t.TempDir()), Post: func(f func()) { o.queue <- f },
			Events: Events{
				OnScreen:   func() { o.drawn = append(o.drawn, o.Screen()); o.statusChanged() },
				OnStatus:   o.statusChanged,
				OnNotice:   func(title string, _ ...string) { o.notices = append(o.notices, title) },
				OnProblems: func(title string, _ *model.Collection) { o.notices = append(o.notices, title) },
			},
		})
		o.newEngine = func(context.Context, func()) engine { return &slowEngine{owner: o} }
		o.SetViewport(paint.Viewport{Width: 800, Height: 400})
		o.Open(o.folder)
		o.pass(time.Second)
		o.drawn, o.started = nil, 0
		defer time.Sleep(time.Hour) // for the engine to finish
		defer o.Close()
		test(t, o)
	})
}

func (o *owner) statusChanged() {
	if o.onStatus != nil {
		o.onStatus()
	}
}

// pass runs the UI goroutine for a while.
func (o *owner) pass(d time.Duration) {
	for end := time.After(d); ; {
		select {
		case run := <-o.queue:
			run()
		case <-end:
			synctest.Wait()
			return
		}
	}
}

func (o *owner) find(text, gesture string) {
	state := o.State()
	state.Find = text
	o.Commit(state, gesture)
}

func (o *owner) drawnSearches() (texts []string) {
	for _, screen := range o.drawn {
		texts = append(texts, screen.State.Find)
	}
	return texts
}

func TestItDoesNotDependOnFyne(t *testing.T) {
	out, err := exec.Command("go", "list", "-deps", "-test", ".").Output()
	kit.Must(t, err)
	packages := strings.Fields(string(out))
	kit.Equal(t, "the engine is listed", slices.Contains(packages, "flamebook/model/query"), true)
	for _, path := range packages {
		if strings.HasPrefix(path, "fyne.io/") {
			t.Fatalf("it depends on %s", path)
		}
	}
}

func TestOnlyTheNewestRequestIsShown(t *testing.T) {
	withDocument(t, func(t *testing.T, o *owner) {
		o.delay = 100 * time.Millisecond
		for _, text := range []string{"w", "wo", "wor", "work"} {
			o.find(text, "find")
			o.pass(10 * time.Millisecond)
		}
		o.pass(time.Second)
		kit.Equal(t, "drawn", o.drawnSearches(), []string{"work"})
		kit.Equal(t, "requests started: the first and the last", o.started, 2)
	})
}

func TestAGestureIsOneStepOfHistory(t *testing.T) {
	withDocument(t, func(t *testing.T, o *owner) {
		o.find("w", "find")
		o.find("work", "find")
		o.find("rest", "")
		scrolled := o.State()
		scrolled.Scroll = 1
		o.SetWithoutHistory(scrolled)
		var visited []string
		for _, move := range []func(){o.Back, o.Back, o.Back, o.Forward, o.Forward} {
			move()
			o.pass(time.Second)
			visited = append(visited, o.Screen().State.Find)
		}
		kit.Equal(t, "visited", visited, []string{"work", "", "", "work", "rest"})
	})
}

func TestAStatusThatResizesTheViewCannotKeepItComputing(t *testing.T) {
	// Fyne lays out at once in some cases, and at its next frame in others.
	for _, late := range []bool{false, true} {
		withDocument(t, func(t *testing.T, o *owner) {
			layOut := func() {
				viewport := paint.Viewport{Width: 800, Height: 400}
				if o.Status().Progress != "" {
					viewport.Height -= 5
				}
				o.SetViewport(viewport)
			}
			o.onStatus = layOut
			if late {
				o.onStatus = func() { o.queue <- layOut }
			}
			o.delay = time.Second
			o.find("work", "")
			o.pass(time.Minute)
			if o.Pending() || o.started > 3 {
				t.Errorf("with late layout %v: %d requests in a minute, and pending is %v", late, o.started, o.Pending())
			}
			kit.Equal(t, "the search", o.Screen().State.Find, "work")
			kit.Equal(t, "the scene's height", o.Screen().Scene.Height, 400)
		})
	}
}

func TestAResizeWaitsForTheAnswerAndIsThenMadeGood(t *testing.T) {
	withDocument(t, func(t *testing.T, o *owner) {
		o.delay = time.Second
		o.find("work", "")
		for height := 401.0; height <= 405; height++ {
			o.pass(10 * time.Millisecond)
			o.SetViewport(paint.Viewport{Width: 800, Height: height})
		}
		o.pass(time.Minute)
		kit.Equal(t, "requests started", o.started, 2)
		kit.Equal(t, "the scene's height", o.Screen().Scene.Height, 405)
	})
}

func TestALongWaitIsShownUntilItIsCancelled(t *testing.T) {
	withDocument(t, func(t *testing.T, o *owner) {
		o.delay = 10 * time.Second
		o.find("work", "")
		o.pass(300 * time.Millisecond)
		kit.Equal(t, "early", o.Status().Progress, "")
		o.pass(300 * time.Millisecond)
		kit.Equal(t, "later", o.Status().Progress, "Working…")
		o.find("rest", "")
		kit.Equal(t, "after a newer request", o.Status().Progress, "Working…")
		o.Cancel()
		o.pass(time.Minute)
		kit.Equal(t, "status", o.Status(), Status{})
		kit.Equal(t, "the state", o.State().Find, "")
		kit.Equal(t, "drawn", o.drawnSearches(), []string{""})
	})
}

func TestAFailureIsToldOnceAndKeepsTheScreen(t *testing.T) {
	withDocument(t, func(t *testing.T, o *owner) {
		before := o.Screen()
		o.failure = errors.New("no")
		o.SetViewport(paint.Viewport{Width: 900, Height: 400})
		o.pass(time.Minute)
		kit.Equal(t, "notices", o.notices, []string{"This view cannot be shown"})
		kit.Equal(t, "the same screen", o.Screen() == before, true)
	})
}

func TestAskingAgainKeepsAPendingSeek(t *testing.T) {
	withDocument(t, func(t *testing.T, o *owner) {
		o.find("rest", "")
		o.Seek(query.NextMatch)
		o.AskAgain()
		o.pass(time.Second)
		selected, _ := o.State().Selected.Last()
		kit.Equal(t, "selected", selected.Name, "rest")
	})
}

func TestCloseDropsLateAnswersAndRemembersTheView(t *testing.T) {
	withDocument(t, func(t *testing.T, o *owner) {
		o.delay = time.Second
		o.find("work", "")
		o.pass(time.Millisecond)
		o.Close()
		o.pass(time.Minute)
		kit.Equal(t, "nothing is shown", len(o.drawn) == 1 && o.Screen() == nil, true)
		kit.Equal(t, "the state", o.State(), view.State{})
		o.Open(o.folder)
		o.pass(time.Minute)
		kit.Equal(t, "the search on opening again", o.Screen().State.Find, "work")
	})
}

func TestLoadsTakeTurnsAndCancelDropsThoseWaiting(t *testing.T) {
	withDocument(t, func(t *testing.T, o *owner) {
		o.OpenBytes("d.folded", []byte("main 1\n"))
		o.OpenBytes("e.folded", []byte("main 2\n"))
		o.pass(time.Second)
		kit.Equal(t, "entries", len(o.Screen().Collection.Entries), 5)

		o.enqueue(func(ctx context.Context, l *importers.Loader) *model.Collection {
			<-ctx.Done()
			return l.Open(ctx)
		})
		o.OpenBytes("f.folded", []byte("main 3\n"))
		o.Cancel()
		o.pass(time.Second)
		kit.Equal(t, "entries after Cancel", len(o.Screen().Collection.Entries), 5)
		kit.Equal(t, "loading", o.Loading(), false)
	})
}

func TestShutdownWaitsForWritersEvenOfAClosedDocument(t *testing.T) {
	withDocument(t, func(t *testing.T, o *owner) {
		tidied := make([]bool, 2)
		write := func(i int, tidying time.Duration) {
			o.Start(&Task{Writes: true, Run: func(ctx context.Context) func() {
				<-ctx.Done()
				time.Sleep(tidying)
				tidied[i] = true
				return func() { t.Error("a closed document heard from its task") }
			}})
		}
		write(0, 2*time.Second)
		o.Close()
		write(1, time.Second)
		kit.Must(t, o.Shutdown())
		kit.Equal(t, "tidied", tidied, []bool{true, true})
		o.pass(time.Second)
	})
}

func TestRowsThatComeFasterThanScreensAreStillShown(t *testing.T) {
	withDocument(t, func(t *testing.T, o *owner) {
		o.delay = 300 * time.Millisecond
		for range 20 {
			o.OpenReport("", store.NewReport("cpu", kit.Encode(t, standin.Profile("cpu:nanoseconds", time.Now(), map[string]int64{"main": 1}))))
			o.pass(100 * time.Millisecond)
		}
		kit.Equal(t, "screens in two seconds", len(o.drawn), 6)
		o.pass(time.Second)
		kit.Equal(t, "entries shown", len(o.Screen().Collection.Entries), 23)
	})
}
