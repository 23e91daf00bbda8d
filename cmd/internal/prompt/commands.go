package prompt

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"flamebook/model/export"
	"flamebook/model/grid"
	"flamebook/model/heap"
	"flamebook/model/view"
)

// UsageError is a command that is wrong whatever the graph.
type UsageError struct{ error }

var errQuit = errors.New("quit")

// command is one word of the prompt. Its argument is as help shows it: in brackets if it can be left out.
type command struct {
	name, argument, help string
	run                  runner
}

type runner func(context.Context, *Explorer, request) error

// request is what follows a command's name.
type request struct {
	argument string
	// rows is how many to list, or 0 for all.
	rows int
}

const usualRows = 20

func commands() []command {
	return []command{
		{"summary", "", "totals, and sizes by type", onGraph((*Explorer).summary)},
		{"classes", "[PATTERN]", "classes by retained size", onGraph((*Explorer).classes)},
		{"new", "[PATTERN]", "classes of the objects that the snapshot before did not have", compared(view.NewObjects)},
		{"gone", "[PATTERN]", "classes of the objects that only the snapshot before had", compared(view.GoneObjects)},
		{"survivors", "[PATTERN]", "classes of what was made between the first two snapshots and is still alive", compared(view.Survivors)},
		{"find", "PATTERN", "objects whose class, name or string content matches", onGraph((*Explorer).find)},
		{"strings", "", "texts that several strings hold, by what the copies waste", onGraph((*Explorer).repeats)},
		{"detached", "", "DOM nodes that are in no document", onGraph((*Explorer).detached)},
		{"show", "OBJECT", "an object's sizes, distance and dominator", onObject((*Explorer).show)},
		{"refs", "OBJECT", "what it refers to, the largest first", onObject((*Explorer).refs)},
		{"retainers", "OBJECT", "what refers to it, the nearest to a root first", onObject((*Explorer).retainers)},
		{"path", "OBJECT", "the shortest path to it from a root", onObject((*Explorer).path)},
		{"dominators", "[OBJECT]", "what alone keeps it alive, and what it alone keeps alive", onObject((*Explorer).dominators)},
		{"roots", "", "the roots, and what their groups hold", onGraph((*Explorer).roots)},
		{"use", "[NUMBER]", "turn to another snapshot, or list them", use},
		{"help", "", "this list", help},
		{"quit", "", "leave", func(context.Context, *Explorer, request) error { return errQuit }},
	}
}

// Help lists the commands and their arguments.
func Help() string {
	var text strings.Builder
	for _, c := range commands() {
		fmt.Fprintf(&text, "  %-21s%s\n", c.name+" "+c.argument, c.help)
	}
	fmt.Fprintf(&text, `
An OBJECT is an id such as @6047, or a class or name, which stands for its largest object.
A PATTERN is text, /regex/ or /regex/i. Lists have %d rows; add -n N for more, or -n 0 for all.
Sizes are in bytes. Of several snapshots, commands are about the last until you use another.
`, usualRows)
	return text.String()
}

func help(_ context.Context, e *Explorer, _ request) error {
	_, err := e.out.WriteString(Help())
	return err
}

var rowsOption = regexp.MustCompile(`^-n\s*(\d{1,9})(?:\s+|$)|\s+-n\s*(\d{1,9})$`)

func parse(line string) (command, request, error) {
	name, rest, _ := strings.Cut(strings.TrimSpace(line), " ")
	r := request{strings.TrimSpace(rest), usualRows}
	if match := rowsOption.FindStringSubmatch(r.argument); match != nil {
		r.rows, _ = strconv.Atoi(match[1] + match[2]) // it has at most nine digits
		r.argument = rowsOption.ReplaceAllString(r.argument, "")
	}
	if name == "exit" {
		name = "quit"
	}
	var names []string
	for _, c := range commands() {
		names = append(names, c.name)
		switch {
		case c.name != name:
		case r.argument == "" && c.argument != "" && c.argument[0] != '[', r.argument != "" && c.argument == "" && name != "help":
			return c, r, UsageError{fmt.Errorf("usage: %s", strings.TrimSpace(c.name+" "+c.argument))}
		default:
			return c, r, nil
		}
	}
	return command{}, r, UsageError{fmt.Errorf("unknown command %q%s", name, grid.Suggestion(name, names))}
}

// Check returns what is wrong with a command before any graph is read.
func Check(line string) error {
	_, _, err := parse(line)
	return err
}

func (e *Explorer) run(ctx context.Context, line string) error {
	if strings.TrimSpace(line) == "" {
		return nil
	}
	c, r, err := parse(line)
	if err != nil {
		return err
	}
	return cmp.Or(c.run(ctx, e, r), e.out.Flush())
}

// onGraph reads the current snapshot's graph first, if that has not been done.
func onGraph(run func(*Explorer, request) error) runner {
	return func(ctx context.Context, e *Explorer, r request) (err error) {
		e.graph, err = e.snapshots[e.current].Heap.Graph(ctx)
		if err != nil {
			return err
		}
		return run(e, r)
	}
}

func onObject(run func(e *Explorer, o heap.Object, rows int)) runner {
	return onGraph(func(e *Explorer, r request) error {
		o, err := e.object(r.argument)
		if err == nil {
			run(e, o, r.rows)
		}
		return err
	})
}

// pastedID matches an id, also at the end of a whole title, such as "Order @6047".
var pastedID = regexp.MustCompile(`(?:^|@)(\d+)$`)

// object finds the object that a command names. An empty name means the root.
func (e *Explorer) object(name string) (heap.Object, error) {
	g := e.graph
	if name == "" {
		return g.Root(), nil
	}
	if match := pastedID.FindStringSubmatch(name); match != nil {
		id, err := strconv.ParseUint(match[1], 10, 64)
		if o, found := g.WithID(id); found && err == nil {
			return o, nil
		}
		return 0, fmt.Errorf("no object has the id @%s", match[1])
	}
	for _, nameOf := range []func(heap.Object) string{g.Class, g.Name} {
		if largest, _ := g.Largest(g.Where(func(o heap.Object) bool { return nameOf(o) == name }), 1); len(largest) > 0 {
			return largest[0], nil
		}
	}
	return 0, fmt.Errorf("no class or object is named %q; find looks for part of a name", name)
}

// complete returns the whole lines that a line can become: commands, then classes.
func (e *Explorer) complete(line string) (lines []string) {
	const most = 100
	name, rest, hasArgument := strings.Cut(strings.TrimLeft(line, " "), " ")
	for _, c := range commands() {
		switch {
		case !hasArgument && strings.HasPrefix(c.name, name):
			lines = append(lines, c.name+" ")
		case hasArgument && c.name == name && c.argument != "" && name != "use":
			for _, tally := range e.snapshots[e.current].Heap.Census().All().Classes() {
				if strings.HasPrefix(tally.Class, strings.TrimLeft(rest, " ")) && tally.Class == export.OneLine(tally.Class) && len(lines) < most {
					lines = append(lines, name+" "+tally.Class)
				}
			}
		}
	}
	slices.Sort(lines)
	return lines
}
