package threaddump

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"flamebook/importers/internal/shared/calltree"
	"flamebook/importers/internal/shared/javaname"
	"flamebook/importers/internal/shared/lazy"
	"flamebook/importers/internal/shared/text"
	"flamebook/model"
)

var javaDialect = dialect{
	name: "java-threads", measure: threads, clues: []string{"Full thread dump", "tid=", " Id=", " t@", ` "`, ` \"`},
	opening: lazy.Regexp(`Full thread dump |` + javaThread + `|` + plainThread), frame: javaFrame,
	newParser: func(f *file) parser {
		return &javaParser{file: f, held: map[*dumpedThread][]string{}, wanted: map[*dumpedThread]string{}, blamed: map[*dumpedThread]string{}}
	},
}

const (
	// javaThread is the header of jstack, of ThreadMXBean, or of VisualVM and Spring Boot.
	javaThread = `"(.*)" ([^"]*(?:prio=\d+ [^"]*\btid=(?:0x)?[0-9a-f]+|\bId=\d+ (?:in )?[A-Z_]{3,}|- Thread t@\d+)\b.*)$`
	// plainThread is the header of Thread.dump_to_file.
	plainThread = `#(\d+) "(.*)"( virtual)?(?: ([A-Z_]+) \d\S+)?$`
	// heldBy names a lock's owner in the report of a deadlock, even where jstack ran without -l.
	heldBy = `which is held by "`
)

var (
	javaHeader  = lazy.Regexp(`^` + javaThread)
	plainHeader = lazy.Regexp(`^` + plainThread)
	javaFrame   = lazy.Regexp(`^(?:at ([^(]+)|([^\s(]+))\.([^.(]+)\(([^()]*)\)(?: [~\[].*)?$`)
	javaID      = lazy.Regexp(`(?:^#|\bId=|t@)(\d+)|\btid=(\w+)`)
	javaNID     = lazy.Regexp(`\bnid=(\w+)`)
	javaCPU     = lazy.Regexp(`\bcpu=(\d+)[.,](\d+)ms`)
	javaState   = lazy.Regexp(`\b(RUNNABLE|BLOCKED|TIMED_WAITING|WAITING|NEW|TERMINATED)\b`)
	javaLock    = lazy.Regexp(`^- (locked |waiting to lock |waiting on |waiting to re-lock in wait\(\) |parking to wait for +|blocked on )?<?([^\s<>]+)>?(?: \(a (.*?)\))?(?: owned by .*)?$`)
	javaPID     = lazy.Regexp(`^(\d+):?$`)
	poolNumber  = lazy.Regexp(`[-_ #]*\d+$`)
)

type javaParser struct {
	*file
	current *dumpedThread
	// carrier is the frames under the virtual thread that current has mounted.
	carrier []calltree.Place
	// pid is the line with which jcmd begins. It ends in a colon, except in a file that the JVM wrote.
	pid string
	// unended is true within a dump of HotSpot's, which has a last line.
	unended bool
	held    map[*dumpedThread][]string
	wanted  map[*dumpedThread]string
	// reported is the thread that the report of a deadlock is at, and blamed the owners that it names.
	reported *dumpedThread
	blamed   map[*dumpedThread]string
}

func (p *javaParser) take(line string) {
	switch {
	case line == "":
	case strings.HasPrefix(line, "Full thread dump "):
		if !strings.HasSuffix(p.pid, ":") {
			p.pid = ""
		}
		p.beginDump()
	case strings.HasPrefix(line, "JNI global ref"):
		p.finish()
		p.unended = false
	case line[0] == '"' || line[0] == '#':
		p.takeHeader(line)
	case isDigit(line[0]) && javaPID().MatchString(line):
		p.finish()
		p.pid = line
	case p.reported != nil && strings.HasPrefix(line, heldBy):
		p.blamed[p.reported] = strings.TrimSuffix(line[len(heldBy):], `"`)
	case p.current != nil:
		p.takeInThread(line)
	}
}

func (p *javaParser) beginDump() {
	p.finish()
	p.last().partial = p.unended && len(p.last().threads) > 0
	d := p.begin()
	d.time, d.pid = p.now, strings.TrimSuffix(p.pid, ":")
	p.pid, p.unended = "", false
}

func (p *javaParser) takeHeader(line string) {
	if header := javaHeader().FindStringSubmatch(line); header != nil {
		p.finish()
		p.open(header[1], header[2])
	} else if header := plainHeader().FindStringSubmatch(line); header != nil {
		if p.pid != "" {
			p.beginDump()
		}
		p.finish()
		p.current = newJavaThread(header[1], header[2], header[4])
		p.current.setFlag("virtual", header[3] != "")
	} else if name, isInReport := strings.CutSuffix(line[1:], `":`); isInReport {
		// The report of a deadlock repeats stacks, which must not count again.
		p.finish()
		p.reported = nil
		if at := slices.IndexFunc(p.last().threads, func(t *dumpedThread) bool { return t.name == name && p.wanted[t] != "" }); at >= 0 {
			p.reported = p.last().threads[at]
			p.reported.setFlag("deadlocked", true)
		}
	}
}

func newJavaThread(id, name, state string) *dumpedThread {
	t := &dumpedThread{id: id, name: name}
	t.setText(stateColumn, state)
	t.setText("pool", poolNumber().ReplaceAllString(name, ""))
	return t
}

func (p *javaParser) open(name, facts string) {
	id := name
	if match := javaID().FindStringSubmatch(facts); match != nil {
		id = cmp.Or(match[1], match[2])
	}
	t := newJavaThread(id, name, javaState().FindString(facts))
	t.setFlag("daemon", slices.Contains(strings.Fields(facts), "daemon"))
	if match := javaCPU().FindStringSubmatch(facts); match != nil {
		spent, _ := model.ParseQuantity(match[1]+"."+match[2]+"ms", model.Nanoseconds) // 0 if it is absurd
		t.set("cpu_time", model.NumberValue(spent, model.Nanoseconds))
	}
	if match := javaNID().FindStringSubmatch(facts); match != nil {
		nid, _ := strconv.ParseInt(match[1], 0, 64)
		t.set("nid", model.NumberValue(model.Whole(nid), ""))
		if name == "Reference Handler" {
			p.last().instance = match[1] // it lives as long as the JVM
		}
		p.unended = p.unended || len(p.last().threads) == 0 && !p.last().time.IsZero()
	}
	p.current = t
}

func (p *javaParser) takeInThread(line string) {
	t := p.current
	switch {
	case strings.HasPrefix(line, "java.lang.Thread.State: "):
		t.setText(stateColumn, javaState().FindString(line))
	case strings.HasPrefix(line, "Mounted virtual thread"):
		p.carrier, t.frames = t.frames, nil
	case line == "...":
		t.frames = append(t.frames, elided)
	case line[0] == '-':
		p.takeLock(javaLock().FindStringSubmatch(line))
	case strings.Contains(line, "Exception") && !strings.HasSuffix(line, ")") && !strings.HasPrefix(line, "at "):
		p.finish() // the log goes on with a stack trace of its own
	default:
		if place, isFrame := javaPlace(line); isFrame {
			t.frames = append(t.frames, place)
		}
	}
}

func (p *javaParser) takeLock(match []string) {
	if match == nil || match[2] == "None" {
		return
	}
	t, verb, lock := p.current, strings.TrimSpace(match[1]), match[2]
	switch {
	case verb != "" && verb != "locked":
		p.wanted[t] = lock
		t.setText("lock", strings.TrimSpace(match[3]+" "+lock))
	case p.wanted[t] != lock: // Object.wait has let go of what is listed as locked
		p.held[t] = append(p.held[t], lock)
	}
}

// javaPlace names a frame as those of a flight recording are named.
func javaPlace(line string) (place calltree.Place, isFrame bool) {
	match := javaFrame().FindStringSubmatch(line)
	if match == nil {
		return place, false
	}
	class := match[1] + match[2]
	stable := javaname.Stable(class)
	place.Name = stable[strings.LastIndexByte(stable, '/')+1:] + "." + match[3] // after any loader and module
	if stable == class {
		place.File = javaname.File(class[strings.LastIndexByte(class, '/')+1:])
	}
	if _, number, found := strings.Cut(match[4], ":"); found {
		place.Line = text.Int(number)
	}
	return place, true
}

// finish leaves out the threads of the JVM itself, which have no frames.
func (p *javaParser) finish() {
	t := p.current
	if t != nil && len(t.frames)+len(p.carrier) > 0 {
		t.frames = append(t.frames, p.carrier...)
		p.add(t)
	}
	p.current, p.carrier = nil, nil
}

func (p *javaParser) end() error {
	p.finish()
	for _, d := range p.dumps {
		p.nameOwners(d)
	}
	if p.unended {
		return errCutShort
	}
	return nil
}

// nameOwners gives each waiting thread the name of the one that holds its lock.
func (p *javaParser) nameOwners(d *dump) {
	owners := map[string]string{}
	for _, t := range d.threads {
		for _, lock := range p.held[t] {
			owners[lock] = t.name
		}
	}
	for _, t := range d.threads {
		t.setText("lock_owner", cmp.Or(owners[p.wanted[t]], p.blamed[t]))
	}
}
