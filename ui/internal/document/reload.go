package document

import (
	"context"
	"slices"

	"flamebook/importers"
	"flamebook/model"
	"flamebook/model/query"
	"flamebook/model/view"
)

// Options returns those that files are read with, once the loads that are under way have ended.
func (d *Document) Options() importers.Options {
	for _, l := range slices.Backward(d.loads) {
		if l.options != nil {
			return *l.options
		}
	}
	return d.options
}

// Reload reads all that is open again with other options, and keeps the view. The old
// collection stays until the new one is whole, and for good if that is cancelled or has lost entries.
func (d *Document) Reload(options importers.Options) {
	if d.unrepeatable {
		d.config.OnNotice("This cannot be read again",
			"What came from standard input, a URL or a recording is read only once. Save it to a store or a file, and open that.")
		return
	}
	replays := slices.Clone(d.replays)
	if len(replays) == 0 {
		return
	}
	d.enqueueLoad(load{options: &options, read: func(ctx context.Context, l *importers.Loader) (c *model.Collection) {
		for _, read := range replays {
			c = read(ctx, l)
		}
		return c
	}})
}

func (d *Document) startReload() {
	read, options := d.loads[0].read, *d.loads[0].options
	loader := d.newLoader(options)
	d.loads[0].task = &Task{Title: "Reading again", Run: func(ctx context.Context) func() {
		c := read(ctx, loader)
		return func() {
			switch old := d.collection; {
			case ctx.Err() != nil:
				d.loaded(old, true)
			case len(c.Entries) < len(old.Entries):
				d.loaded(old, false)
				d.config.OnProblems("Nothing was changed, since not all could be read again", c)
			default:
				d.loader, d.options, d.reloaded = loader, options, true
				d.restartWatch()
				d.loaded(c, false)
				d.Say(namesGained(old, c), query.Plain)
			}
		}
	}}
	d.Start(d.loads[0].task)
}

// refindFrames looks for the zoomed and the selected function anew, where a reload has changed the paths to them.
func (d *Document) refindFrames() {
	scene, state := d.screen.Scene, d.state
	if !d.reloaded || scene == nil {
		return
	}
	d.reloaded = false
	function, selected := state.Selected.Last()
	if scene.ZoomAbsent && !selected {
		function, selected = state.Zoom.Last()
	}
	if !selected || scene.Selected != nil {
		return
	}
	if scene.ZoomAbsent {
		state = state.ZoomTo(view.Path{})
	}
	d.state = state.Select(view.Anywhere(function))
	d.ask(query.Stay)
}

func namesGained(before, after *model.Collection) string {
	unnamed := func(c *model.Collection) (count int) {
		for id := 1; id < c.Sizes().Functions; id++ {
			if c.Function(model.FunctionID(id)).Unsymbolized {
				count++
			}
		}
		return count
	}
	switch had, has := unnamed(before), unnamed(after); {
	case has < had:
		return "Named " + query.Counted(had-has, "address", "addresses")
	case has > 0:
		return "Read again; no more addresses were named"
	}
	return "Read again"
}
