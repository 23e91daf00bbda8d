// Package pyinstrument reads pyinstrument's sessions, and its reports in JSON and HTML.
package pyinstrument

import (
	"bytes"
	"errors"
	"strings"
	"time"

	"flamebook/importers/internal/shared/calltree"
	"flamebook/importers/internal/shared/jsonread"
	"flamebook/importers/internal/shared/lazy"
	"flamebook/importers/internal/shared/member"
	"flamebook/importers/internal/shared/standard"
	"flamebook/importers/internal/shared/text"
	"flamebook/model"
)

// Format gives one entry.
var Format = member.Format{Name: "pyinstrument", Sniff: sniff, Read: read}

// pageData matches what stands before the JSON in a page, which is read as data and never run.
var pageData = lazy.Regexp(`(?:const sessionData|window\.profileSession) = `)

func sniff(m *member.Member) bool {
	return m.HasJSON("frame_records") || m.HasJSON("root_frame.function") || m.HasJSON("root_frame", "sample_count") || isPage(m)
}

func isPage(m *member.Member) bool {
	head := bytes.TrimSpace(m.TextHead())
	return bytes.HasPrefix(head, []byte("<")) && (bytes.Contains(head, []byte("pyinstrumentHTMLRenderer")) || bytes.Contains(head, []byte("window.profileSession = ")))
}

// nanoseconds is the decimal places of a time in seconds.
const nanoseconds = 9

type session struct {
	*jsonread.Reader
	tree                     *calltree.Tree
	start, duration, samples int64
	thread                   string
	stretches                []stretch
	nodes                    []node
}

// A stretch is some time on one stack.
type stretch struct {
	stack calltree.Node
	time  int64
}

// A node is a frame of a report's tree. Its caller comes before it.
type node struct {
	place       calltree.Place
	caller      int
	time, below int64
}

func read(m *member.Member, b *model.Builder) error {
	s := session{tree: calltree.New(m.Limits)}
	if isPage(m) {
		page, err := member.ReadAll(m.Text(), m.Limits)
		if err != nil {
			return err
		}
		at := pageData().FindIndex(page)
		if at == nil {
			return errors.New("a page of pyinstrument's, but without its data")
		}
		s.Reader = jsonread.FromBytes(page[at[1]:])
		s.readFields()
	} else {
		s.Reader = m.JSON()
		s.readFields()
		s.End()
	}
	if err := m.Salvage(b, s.Err(), len(s.stretches) > 0); err != nil {
		return err
	}
	return s.record(b)
}

func (s *session) readFields() {
	for key := range s.Object() {
		switch key {
		case "session":
			s.readFields()
		case "start_time":
			s.start = s.Scaled(nanoseconds)
		case "duration":
			s.duration = s.Scaled(nanoseconds)
		case "sample_count":
			s.samples = s.Int()
		case "frame_records":
			s.stretches = jsonread.Append(s.Reader, nil, s.readRecord)
		case "root_frame", "frame_tree":
			if s.Peek() != jsonread.Null {
				s.readNode(-1)
			}
		}
	}
}

func (s *session) readRecord() (r stretch) {
	for position := range s.Array() {
		if position > 0 {
			r.time = s.Scaled(nanoseconds)
			continue
		}
		for range s.Array() {
			r.stack = s.push(r.stack, parseFrame(s.String()))
		}
	}
	return r
}

// push passes over what is no function.
func (s *session) push(stack calltree.Node, place calltree.Place) calltree.Node {
	if place.File == "<thread>" {
		s.thread = place.Name
		return stack
	}
	if place.Name == "[self]" {
		return stack
	}
	return s.tree.Push(stack, place)
}

// parseFrame reads a name, file and first line parted by byte 0. The current line, after byte 1, is
// left out: a sample is taken at the next call or return, which is not where the time went.
func parseFrame(frame string) (place calltree.Place) {
	identifier, _, _ := strings.Cut(frame, "\x01")
	place.Name, identifier, _ = strings.Cut(identifier, "\x00")
	place.File, identifier, _ = strings.Cut(identifier, "\x00")
	place.StartLine = text.Int(identifier)
	return place
}

// readNode recurses no deeper than JSON may nest.
func (s *session) readNode(caller int) {
	at, n := len(s.nodes), node{caller: caller}
	s.nodes = append(s.nodes, n)
	for key := range s.Object() {
		switch key {
		case "identifier":
			n.place = parseFrame(s.String())
		case "function":
			n.place.Name = s.String()
		case "file_path":
			n.place.File = s.String()
		case "line_no":
			n.place.StartLine = s.Int()
		case "time":
			n.time = s.Scaled(nanoseconds)
		case "children":
			for range s.Array() {
				child := len(s.nodes)
				s.readNode(at)
				n.below += s.nodes[child].time
			}
		}
	}
	s.nodes[at] = n
}

func (s *session) record(b *model.Builder) error {
	inOrder := len(s.nodes) == 0
	stackOf := make([]calltree.Node, len(s.nodes))
	for i, n := range s.nodes {
		if n.caller >= 0 {
			stackOf[i] = stackOf[n.caller]
		}
		stackOf[i] = s.push(stackOf[i], n.place)
		if n.time > n.below { // rounding can put it just below
			s.stretches = append(s.stretches, stretch{stackOf[i], n.time - n.below})
		}
	}
	stacks, err := s.tree.Stacks(b)
	if err != nil || len(s.stretches) == 0 {
		return err
	}
	entry := b.Entry("")
	track, elapsed := entry.Track(standard.Wall), int64(0)
	if inOrder {
		track.Lasting()
	}
	for _, r := range s.stretches {
		if inOrder {
			track.AddAt(elapsed, stacks[r.stack], r.time)
		} else {
			track.Add(stacks[r.stack], r.time)
		}
		elapsed += r.time
	}
	entry.Describe(standard.Wall.Name, model.Traits{Sampling: model.Periodic, Period: float64(elapsed) / float64(max(1, s.samples))})
	entry.Set(model.ThreadColumn, model.TextValue(s.thread))
	if s.start > 0 {
		entry.Set(model.TimeColumn, model.TimeValue(time.Unix(0, s.start)))
	}
	standard.SetDuration(entry, s.duration)
	return nil
}
