package threaddump

import (
	"cmp"

	"flamebook/importers/internal/shared/calltree"
	"flamebook/importers/internal/shared/jsonread"
	"flamebook/importers/internal/shared/member"
	"flamebook/model"
)

// The dumps that are JSON. They share their names with the texts, so that the two form one series.
var (
	JavaJSON = member.Format{
		Name:  javaDialect.name,
		Sniff: func(m *member.Member) bool { return m.HasJSON("threadDump.threadContainers") },
		Read:  documents(readJavaJSON),
	}
	PySpyJSON = member.Format{
		Name:  pySpyDialect.name,
		Sniff: func(m *member.Member) bool { return m.HasJSON("[].owns_gil", "[].frames") },
		Read:  documents(readPySpyJSON),
	}
)

// documents reads a dump from each JSON document of a member.
func documents(readDump func(*jsonread.Reader, *file)) func(*member.Member, *model.Builder) error {
	return func(m *member.Member, b *model.Builder) error {
		r, f := m.JSON(), newFile(m)
		for more := true; more; {
			f.begin()
			readDump(r, f)
			more = r.Another()
		}
		return f.record(m, b, threads, r.Err())
	}
}

func readJavaJSON(r *jsonread.Reader, f *file) {
	d := f.last()
	for key := range r.Object() {
		if key != "threadDump" {
			continue
		}
		for key := range r.Object() {
			switch key {
			case "processId":
				d.pid = string(r.ID())
			case "time":
				d.time = parseTime(anyTime().FindStringSubmatch(r.String()))
			case "threadContainers":
				for range r.Array() {
					readContainer(r, f)
				}
			}
		}
	}
}

func readContainer(r *jsonread.Reader, f *file) {
	for key := range r.Object() {
		if key != "threads" {
			continue
		}
		for range r.Array() {
			t := readJavaThread(r)
			if len(t.frames) > 0 && r.Err() == nil {
				f.intern(t)
				f.last().add(t)
			}
		}
	}
}

func readJavaThread(r *jsonread.Reader) *dumpedThread {
	var id, name, state, lock string
	var frames []calltree.Place
	virtual := false
	for key := range r.Object() {
		switch key {
		case "tid":
			id = string(r.ID())
		case "name":
			name = r.String()
		case "state":
			state = r.String()
		case "virtual":
			virtual = r.Bool()
		case "blockedOn", "waitingOn":
			lock = r.String()
		case "stack":
			for range r.Array() {
				line := r.String()
				place, _ := javaPlace("at " + line)
				place.Name = cmp.Or(place.Name, line)
				frames = append(frames, place)
			}
		}
	}
	t := newJavaThread(id, name, state)
	t.frames = frames
	t.setText("lock", lock)
	if virtual {
		t.setFlag("virtual", true)
	}
	return t
}

func readPySpyJSON(r *jsonread.Reader, f *file) {
	for range r.Array() {
		var t dumpedThread
		var pid, pythonID string
		for key := range r.Object() {
			switch key {
			case "pid":
				pid = string(r.ID())
			case "thread_id":
				pythonID = string(r.ID())
			case "os_thread_id":
				if r.Peek() != jsonread.Null {
					t.id = string(r.ID())
				}
			case "thread_name":
				t.name = r.String()
			case "active":
				state, active := "idle", r.Bool()
				if active {
					state = "active"
				}
				t.setText(stateColumn, state)
			case "owns_gil":
				t.setFlag(gilColumn, r.Bool())
			case "frames":
				t.frames = jsonread.Append(r, nil, func() calltree.Place { return readPySpyFrame(r) })
			}
		}
		if r.Err() != nil {
			return
		}
		if f.last().pid != pid { // --subprocesses lists several
			f.begin().pid = pid
		}
		t.id = cmp.Or(t.id, pythonID)
		f.add(&t)
	}
}

func readPySpyFrame(r *jsonread.Reader) (place calltree.Place) {
	for key := range r.Object() {
		switch key {
		case "name":
			place.Name = r.String()
		case "filename":
			place.File = r.String()
		case "line":
			place.Line = r.Int()
		}
	}
	return place
}
