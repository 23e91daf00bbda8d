package threaddump

import (
	"cmp"
	"strings"

	"flamebook/importers/internal/shared/calltree"
	"flamebook/importers/internal/shared/lazy"
	"flamebook/importers/internal/shared/symbols"
	"flamebook/importers/internal/shared/text"
)

var (
	gdbDialect = dialect{
		name: "gdb", measure: threads, clues: []string{"Thread "},
		opening: lazy.Regexp(gdbThreadLine), frame: nativeFrame,
		newParser: func(f *file) parser { return &gdbParser{threadParser: threadParser{file: f}} },
	}
	euStackDialect = dialect{
		name: "eu-stack", measure: threads, clues: []string{"TID ", "PID ", "Stack trace of thread "},
		opening: lazy.Regexp(euProcessLine + `|` + euThreadLine), frame: nativeFrame,
		newParser: func(f *file) parser { return &euParser{threadParser{file: f}} },
	}
)

const (
	gdbThreadLine = `Thread (\d+(?:\.\d+)?) \(((?:Thread|LWP|process) .*)\):$`
	euProcessLine = `PID (\d+) - (?:process|core)$`
	// systemd-coredump lists threads with the same library.
	euThreadLine = `(?:TID|Stack trace of thread) (\d+):$`
)

var (
	nativeFrame = lazy.Regexp(`^#(\d+) +(?:(0x[0-9a-f]+)(?: +|$))?(.*)$`)

	gdbThread = lazy.Regexp(`^` + gdbThreadLine)
	gdbID     = lazy.Regexp(`(?:LWP|process) (\d+)`)
	gdbName   = lazy.Regexp(`"(.*)"`)
	gdbSource = lazy.Regexp(`\) +(?:at (\S.*):(\d+)|from (\S.*))$`)
	// gdbArguments finds where they begin. A name can have " (" too, as in f<void (int)>.
	gdbArguments = lazy.Regexp(` \((?:\)(?: at | from |$)|\.\.\.\)|[\w@#$.]+=|$)`)

	euProcess = lazy.Regexp(`^` + euProcessLine)
	euThread  = lazy.Regexp(`^` + euThreadLine)
	euModule  = lazy.Regexp(`^(.*?)(?:(?:^| )- (\S.*)| \((\S+) \+ (0x[0-9a-f]+)\))?$`)
	euSource  = lazy.Regexp(`^(\S.*?):(\d+)(?::\d+)?$`)
)

type gdbParser struct {
	threadParser
	// frame is the last frame's text, which a terminal may have wrapped.
	frame   string
	address uint64
	// direction is how the numbers of this dump's threads have run: gdb counts down unless told otherwise.
	number, direction int64
}

func (p *gdbParser) take(line string) {
	if header := gdbThread().FindStringSubmatch(line); header != nil {
		p.openThread(header[1], header[2])
	} else if frame := nativeFrame().FindStringSubmatch(line); frame != nil {
		p.finishFrame()
		if frame[1] == "0" {
			p.finishAtGap()
		}
		p.frame, p.address = strings.TrimPrefix(frame[3], "in "), text.Address(frame[2])
	} else if p.frame != "" && continuesFrame(p.frame, line) {
		p.frame += " " + line
	} else {
		p.finishFrame()
	}
}

func continuesFrame(frame, line string) bool {
	const longest = 1 << 16
	if line == "" || len(frame) > longest || gdbSource().MatchString(frame) {
		return false
	}
	return strings.HasSuffix(frame, ",") || strings.HasSuffix(frame, "(") ||
		strings.HasPrefix(line, "at ") || strings.HasPrefix(line, "from ") || strings.HasPrefix(line, "(") && !strings.HasPrefix(line, "(gdb)")
}

// openThread begins a dump where the numbers turn back, since its first thread may be a new one.
func (p *gdbParser) openThread(number, facts string) {
	p.finish()
	n := text.Int(number)
	step := int64(cmp.Compare(n, p.number))
	if len(p.last().threads) > 1 && step == -p.direction && step != 0 {
		p.begin()
	}
	p.number, p.direction = n, step
	if len(p.last().threads) == 0 {
		p.direction = 0
	}
	id, name := number, ""
	if match := gdbID().FindStringSubmatch(facts); match != nil {
		id = match[1]
	}
	if match := gdbName().FindStringSubmatch(facts); match != nil {
		name = match[1]
	}
	p.open(id, name)
}

// finishFrame drops the arguments, which can hold secrets.
func (p *gdbParser) finishFrame() {
	if p.frame == "" {
		return
	}
	place := calltree.Place{Name: p.frame}
	if at := gdbArguments().FindStringIndex(p.frame); at != nil {
		place.Name = p.frame[:at[0]]
	}
	if source := gdbSource().FindStringSubmatch(p.frame); source != nil {
		place.File, place.Line, place.Module = source[1], text.Int(source[2]), source[3]
	}
	place.Name, _, _ = strings.Cut(symbols.Name(place.Name), "@")
	if place.Name == "??" {
		place.Name, place.Address = "", p.address
	}
	p.addFrame(place)
	p.frame = ""
}

func (p *gdbParser) finish() {
	p.finishFrame()
	p.threadParser.finish()
}

func (p *gdbParser) end() error {
	p.finish()
	return nil
}

type euParser struct{ threadParser }

func (p *euParser) take(line string) {
	if process := euProcess().FindStringSubmatch(line); process != nil {
		p.finish()
		p.begin().pid = process[1]
	} else if header := euThread().FindStringSubmatch(line); header != nil {
		p.open(header[1], "")
	} else if frame := nativeFrame().FindStringSubmatch(line); frame != nil {
		p.addFrame(euPlace(frame[2], frame[3]))
	} else if source := euSource().FindStringSubmatch(line); source != nil && p.current != nil && len(p.current.frames) > 0 {
		last := &p.current.frames[len(p.current.frames)-1]
		last.File, last.Line = source[1], text.Int(source[2])
	}
}

func euPlace(address, rest string) calltree.Place {
	match := euModule().FindStringSubmatch(strings.TrimPrefix(rest, "- 1 ")) // -a marks a return address so
	if match == nil {
		return calltree.Place{Name: rest}
	}
	place := calltree.Place{Name: symbols.Name(symbols.Demangle(match[1])), Module: match[2] + match[3]}
	if place.Name == "" || place.Name == "n/a" {
		place.Name, place.Address = "", text.Address(cmp.Or(match[4], address))
	}
	return place
}
