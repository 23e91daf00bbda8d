package main

import (
	"errors"
	"slices"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"flamebook/model"
	"flamebook/model/view"
)

// choices turns flags into changes of a view state. Only a flag that was given changes
// anything, so the rest of a saved view stands.
type choices struct {
	command *cobra.Command
	flags   *pflag.FlagSet
	changes []change
	view    string
}

type change struct {
	flag  string
	apply func(*view.State) error
}

func (c *choices) on(flag string, apply func(*view.State) error) {
	c.changes = append(c.changes, change{flag, apply})
}

func (c *choices) text(name, help string, field func(*view.State) *string) {
	value := c.flags.String(name, "", help)
	c.on(name, func(s *view.State) error { *field(s) = *value; return nil })
}

func (c *choices) toggle(name, help string, field func(*view.State) *bool) {
	value := c.flags.Bool(name, false, help)
	c.on(name, func(s *view.State) error { *field(s) = *value; return nil })
}

// patterns adds a flag that can be repeated.
func (c *choices) patterns(name, help string, add func(s view.State, pattern string) view.State) {
	values := c.flags.StringArray(name, nil, help)
	c.on(name, func(s *view.State) error {
		for _, pattern := range *values {
			if _, err := model.ParsePattern(pattern); err != nil {
				return err
			}
			*s = add(*s, pattern)
		}
		return nil
	})
}

// addSelection adds only the flags that pick entries.
func (c *choices) addSelection(cmd *cobra.Command) {
	c.command, c.flags = cmd, cmd.Flags()
	c.text("where", "keep the entries that match `EXPR`, such as 'dir1=v2 cpu>2s'", func(s *view.State) *string { return &s.Where })
	entries := c.flags.StringArray("entry", nil, "keep only the entry with this `KEY`; can be repeated")
	c.on("entry", func(s *view.State) error { s.Entries = *entries; return nil })
}

func (c *choices) addRows(cmd *cobra.Command) {
	c.addSelection(cmd)
	kind := c.flags.String("kind", "", "keep the entries of one `KIND`, such as cpu, heap, goroutine or contention")
	c.on("kind", func(s *view.State) error { *s = s.SetKind(*kind); return nil })
	c.text("sort", "order rows by `COLUMN`, or with a minus before it, falling", func(s *view.State) *string { return &s.Sort })
	groups := c.flags.StringSlice("group-by", nil, "make one row for each value of these `COLUMNS`")
	c.on("group-by", func(s *view.State) error { s.GroupBy = *groups; return nil })
	c.text("split", "make one row for each value of a sample `LABEL`", func(s *view.State) *string { return &s.Split })
	c.text("extract", "make columns from the named groups that `REGEX` matches in the path", func(s *view.State) *string { return &s.Extract })
	c.text("from", "begin the time window at `T`: 1.5s after each run's start, or @15s on its own clock", func(s *view.State) *string { return &s.From })
	c.text("until", "end the time window at `T`", func(s *view.State) *string { return &s.Until })
	c.text("measure", "use the measure with this `NAME`, and not the sources' default", func(s *view.State) *string { return &s.Measure })
	c.toggle("cluster", "add the column cluster: the role that each entry falls into, named by a function", func(s *view.State) *bool { return &s.Cluster })
	c.toggle("delta", "make each running total the increase since the run before it in its series", func(s *view.State) *bool { return &s.Delta })
	perSecond := c.flags.Bool("per-second", false, "divide flows, such as CPU time, by the duration of their run")
	c.on("per-second", func(s *view.State) error {
		s.Rate = view.WholeRun
		if *perSecond {
			s.Rate = view.PerSecond
		}
		return nil
	})
	for _, pin := range []struct {
		flag, help string
		share      bool
	}{{"pin", "add a column of the value in frames that match `P`", false}, {"pin-share", "add a column of the share in frames that match `P`", true}} {
		c.patterns(pin.flag, pin.help, func(s view.State, pattern string) view.State {
			if added := (view.Pin{Pattern: pattern, Share: pin.share}); !slices.Contains(s.Pins, added) {
				return s.TogglePin(added)
			}
			return s
		})
	}
	c.addFrames()
}

func (c *choices) addFrames() {
	addOneOf(c.command, &c.view, "view", "which way stacks are read", "top-down", string(view.BottomUp), string(view.TimeOrder))
	c.on("view", func(s *view.State) error {
		if c.view != "top-down" && c.flags.Changed("pivot") {
			return errors.New(c.view + " does not go with --pivot, which is a view of its own")
		}
		*s = s.SetView(map[string]view.View{"top-down": view.TopDown, "bottom-up": view.BottomUp, "time-order": view.TimeOrder}[c.view])
		return nil
	})
	c.patterns("pivot", "show the callers and callees of frames that match `P`: text, /regex/ or /regex/i", view.State.PivotOn)
	for _, filter := range []struct {
		kind view.FilterKind
		help string
	}{
		{view.ShowFrom, "cut stacks at the innermost frame that matches `P`"},
		{view.ShowStack, "keep the stacks with a frame that matches `P`"},
		{view.HideStack, "drop the stacks with a frame that matches `P`"},
		{view.HideFrame, "take the frames that match `P` out of every stack"},
	} {
		c.patterns(string(filter.kind), filter.help, func(s view.State, pattern string) view.State {
			return s.AddFilter(view.Filter{Kind: filter.kind, Pattern: pattern})
		})
	}
	c.toggle("collapse-recursion", "draw a function that calls itself once", func(s *view.State) *bool { return &s.Collapse })
	c.toggle("hide-idle", "drop the stacks in which a thread or a processor had nothing to do", func(s *view.State) *bool { return &s.HideIdle })
	var objects view.Objects
	addOneOf(c.command, &objects, "objects", "which objects of heap snapshots to take", "all", string(view.NewObjects), string(view.GoneObjects), string(view.Survivors))
	c.on("objects", func(s *view.State) error {
		if objects == "all" {
			objects = view.AllObjects
		}
		*s = s.SetObjects(objects)
		return nil
	})
	c.toggle("properties", "name in each frame of a heap snapshot the property that holds it", func(s *view.State) *bool { return &s.Properties })
	c.text("last-frame", "end each stack in the value of a sample `LABEL`, such as an allocation's class", func(s *view.State) *string { return &s.LastFrame })
}

func (c *choices) addMean() {
	c.toggle("mean", "divide the merge by its number of rows", func(s *view.State) *bool { return &s.Mean })
	c.toggle("latest", "merge only the latest moment of each series of levels or running totals", func(s *view.State) *bool { return &s.Latest })
}

func (c *choices) addBaseline() {
	base := c.flags.String("base", "", "compare the entries that match `EXPR` with the rest of the working set")
	c.on("base", func(s *view.State) error {
		if *base == "" {
			return errors.New("it needs a filter expression, such as dir1=v1")
		}
		*s = s.CompareWith(view.Baseline{Where: *base})
		return nil
	})
	var moment view.Moment
	addOneOf(c.command, &moment, "against", "compare the latest moment of each series with an earlier one", string(view.FirstMoment), string(view.PreviousMoment))
	c.on("against", func(s *view.State) error {
		if c.flags.Changed("base") {
			return errors.New("it does not go with --base, which names another baseline")
		}
		*s = s.CompareWith(view.Baseline{Moment: moment})
		return nil
	})
	var per view.Per
	addOneOf(c.command, &per, "per", "what counts as one observation", string(view.PerRun), string(view.PerRow))
	c.on("per", func(s *view.State) error { s.Per = per; return nil })
	pairBy := c.flags.StringSlice("pair-by", nil, "hold like against like by these `COLUMNS`, or with none, do not pair")
	c.on("pair-by", func(s *view.State) error { s.PairBy = *pairBy; return nil })
	c.toggle("assume-exact", "take each change at face value, for counts without noise", func(s *view.State) *bool { return &s.AssumeExact })
	c.toggle("shares", "compare shares of each entry, and not values", func(s *view.State) *bool { return &s.Shares })
}

func (c *choices) addLook() {
	c.toggle("flame", "put the root at the bottom", func(s *view.State) *bool { return &s.Flame })
	c.patterns("find", "highlight the frames that match `P`", func(s view.State, pattern string) view.State {
		s.Find = pattern
		return s
	})
}

// given reports whether any flag changes the view.
func (c *choices) given() bool {
	return slices.ContainsFunc(c.changes, func(change change) bool { return c.flags.Changed(change.flag) })
}

// apply fails only on what is wrong whatever the collection.
func (c *choices) apply(state view.State) (view.State, error) {
	for _, change := range c.changes {
		if !c.flags.Changed(change.flag) {
			continue
		}
		if err := change.apply(&state); err != nil {
			return state, usagef("--%s: %w", change.flag, err)
		}
	}
	if _, err := model.ParseWindow(state.From, state.Until); err != nil {
		return state, usage(err)
	}
	return state, nil
}
