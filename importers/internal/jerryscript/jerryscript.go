// Package jerryscript reads the heap snapshots of Fitbit watches, in the format jerryscript-1.
package jerryscript

import (
	"bytes"
	"context"
	"io"
	"regexp"
	"strings"
	"time"

	"flamebook/importers/internal/shared/limit"
	"flamebook/importers/internal/shared/member"
	"flamebook/importers/internal/shared/objects"
	"flamebook/model"
	"flamebook/model/heap"
)

// Format is one CBOR map, with no magic number.
var Format = member.Format{Name: "jerryscript", Sniff: func(m *member.Member) bool { return isSnapshot(m.Head) }, Read: read}

func isSnapshot(head []byte) bool {
	const selfDescribed, smallMap, longestSmallMap, endlessMap = "\xd9\xd9\xf7", 0xa2, 0xb7, 0xbf
	head = bytes.TrimPrefix(head, []byte(selfDescribed))
	if len(head) == 0 || head[0] != endlessMap && (head[0] < smallMap || head[0] > longestSmallMap) {
		return false
	}
	// Each key has its length in front. If the items come first, the rest may lie past the head.
	return bytes.Contains(head, []byte("\x6anodeFields")) || bytes.HasPrefix(head[1:], []byte("\x65items"))
}

func read(m *member.Member, b *model.Builder) error {
	data, err := m.Bytes()
	if err != nil {
		return err
	}
	s, err := decode(data, m.Limits)
	if err != nil {
		return err
	}
	app, err := findApp(m, b)
	if err != nil {
		return err
	}
	g, err := s.graph(m.Context, app)
	if err != nil {
		return err
	}
	if s.followed {
		b.Partialf("more data follows the snapshot, and was not read")
	}
	if s.dangling > 0 {
		b.Partialf("references left out because one of their objects is missing: %d", s.dangling)
	}
	if s.nameless > 0 {
		b.Warnf("names left out because the object that holds them is missing: %d", s.nameless)
	}
	draft := objects.Entry(m, b, "", g, rereader(app, m.Limits))
	draft.Set("fba", model.TextValue(app.file))
	draft.Set("app", model.TextValue(app.id))
	draft.Set("device", model.TextValue(app.device))
	if app.device == "" || len(app.devices) > 1 {
		draft.Set("devices", model.TextValue(strings.Join(app.devices, " ")))
	}
	draft.Set(model.TimeColumn, timeInName(model.BaseName(m.Path)))
	return nil
}

func rereader(app *app, limits limit.Limits) objects.Reread {
	return func(ctx context.Context, content io.Reader) (*heap.Graph, error) {
		data, err := member.ReadAll(content, limits)
		if err != nil {
			return nil, err
		}
		s, err := decode(data, limits)
		if err != nil {
			return nil, err
		}
		return s.graph(ctx, app)
	}
}

// sdkName is like "js-heap. 2026-01-05.9.05.07.bin", whatever stands between the numbers. The SDK
// does not pad the hour, and writes local time without a zone.
var sdkName = regexp.MustCompile(`^js-heap\.[ _]?(\d{4})\D?(\d\d)\D?(\d\d)\.(\d\d?)\D?(\d\d)\D?(\d\d)\D`)

func timeInName(file string) model.Value {
	match := sdkName.FindStringSubmatch(file)
	if match == nil {
		return model.Value{}
	}
	taken, _ := time.Parse("2006 01 02 15 04 05", strings.Join(match[1:], " ")) // the zero time is an empty cell
	return model.TimeValue(taken)
}
