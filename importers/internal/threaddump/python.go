package threaddump

import (
	"strings"

	"flamebook/importers/internal/shared/calltree"
	"flamebook/importers/internal/shared/lazy"
	"flamebook/importers/internal/shared/text"
	"flamebook/model"
)

var (
	pySpyDialect = dialect{
		name: "py-spy", measure: threads, clues: []string{"Thread ", "Process "},
		opening: lazy.Regexp(pySpyProcessLine + `|` + pySpyThreadLine), frame: pySpyFrame,
		newParser: func(f *file) parser { return &pySpyParser{threadParser{file: f}} },
	}
	faulthandlerDialect = dialect{
		name: "faulthandler", measure: threads, clues: []string{"(most recent call first)"},
		opening: faultHeader, frame: faultFrame,
		newParser: func(f *file) parser { return &faultParser{threadParser{file: f}} },
	}
)

const (
	gilColumn = "gil"

	pySpyProcessLine = `Process (\d+): (\S*).*$`
	pySpyThreadLine  = `Thread (\w+)(?: \((active|idle)?\+?(gil)?\))(?:: "(.*)")?$`
)

var (
	pySpyProcess = lazy.Regexp(`^` + pySpyProcessLine)
	pySpyThread  = lazy.Regexp(`^` + pySpyThreadLine)
	pySpyFrame   = lazy.Regexp(`^([^\s:"']+(?:::.*?)?) \(([^()]+?\.[\w.]+|<[^()]+>|[^()]+?)(?::(\d+))?\)$`)

	faultHeader = lazy.Regexp(`(?:(Current thread|Thread) (0x[0-9a-f]+)(?: \[(.*)\])?|Stack) \(most recent call first\):$`)
	faultFrame  = lazy.Regexp(`^File "(.*)", line (\d+|\?+),? in (.+)$`)
	faultCause  = lazy.Regexp(`(Timeout \([\d:.]+\)!$|Fatal Python error: |Windows fatal exception: )`)
)

// threadParser is the part of a parser that holds the thread being read.
type threadParser struct {
	*file
	current *dumpedThread
}

func (p *threadParser) open(id, name string) *dumpedThread {
	p.finish()
	p.current = &dumpedThread{id: id, name: name}
	return p.current
}

func (p *threadParser) addFrame(place calltree.Place) {
	if p.current != nil {
		p.current.frames = append(p.current.frames, place)
	}
}

func (p *threadParser) finish() {
	if p.current != nil {
		p.add(p.current)
	}
	p.current = nil
}

// finishAtGap ends a stack at a blank line.
func (p *threadParser) finishAtGap() {
	if p.current != nil && len(p.current.frames) > 0 {
		p.finish()
	}
}

func (p *threadParser) end() error {
	p.finish()
	return nil
}

type pySpyParser struct{ threadParser }

func (p *pySpyParser) take(line string) {
	if line == "" {
		p.finishAtGap()
	} else if process := pySpyProcess().FindStringSubmatch(line); process != nil {
		p.finish()
		d := p.begin()
		d.pid, d.process = process[1], model.BaseName(process[2])
	} else if header := pySpyThread().FindStringSubmatch(line); header != nil {
		t := p.open(header[1], header[4])
		t.setText(stateColumn, header[2])
		t.setFlag(gilColumn, header[3] != "")
	} else if frame := pySpyFrame().FindStringSubmatch(line); frame != nil {
		p.addFrame(calltree.Place{Name: frame[1], File: frame[2], Line: text.Int(frame[3])})
	}
}

type faultParser struct{ threadParser }

func (p *faultParser) take(line string) {
	if header := faultHeader().FindStringSubmatch(line); header != nil {
		p.open(header[2], header[3]).setFlag("current", header[1] != "Thread")
	} else if frame := faultFrame().FindStringSubmatch(line); frame != nil {
		p.addFrame(calltree.Place{Name: frame[3], File: frame[1], Line: text.Int(frame[2])})
	} else if line == "..." {
		p.addFrame(elided)
	} else if faultCause().MatchString(line) {
		p.finish()
		p.begin()
	} else if strings.HasSuffix(line, "(most recent call last):") {
		p.finish() // an exception's traceback has the same lines, in the other order
	} else if line == "" {
		p.finishAtGap()
	}
}
