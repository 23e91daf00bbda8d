// Package heapsnapshot reads V8's heap snapshots, as Node, Deno and Chrome write them.
package heapsnapshot

import (
	"context"
	"errors"
	"io"
	"regexp"
	"strconv"
	"time"

	"flamebook/importers/internal/shared/limit"
	"flamebook/importers/internal/shared/member"
	"flamebook/importers/internal/shared/objects"
	"flamebook/model"
	"flamebook/model/heap"
)

// Format is .heapsnapshot and .heaptimeline.
var Format = member.Format{Name: "heapsnapshot", Sniff: sniff, Read: read}

func sniff(m *member.Member) bool { return m.HasJSON("snapshot.meta.node_fields") }

func read(m *member.Member, b *model.Builder) error {
	s, err := decode(m.JSONText(), nil, m.Limits)
	if errors.Is(err, errHeaderLate) {
		s, err = decodeAgain(m, s.header)
	}
	if err != nil {
		return err
	}
	if err := m.Salvage(b, s.trailing, true); err != nil {
		return err
	}
	allocations, detachedCount := s.sumAllocations(), s.markDetached()
	g, err := s.analyse(m.Context)
	if err != nil {
		return err
	}
	draft := objects.Entry(m, b, "", g, rereader(s.header, m.Limits))
	if allocations != nil {
		s.recordAllocations(b, draft, allocations)
	}
	draft.Sequence = s.newestID()
	s.setSizeColumns(draft)
	draft.Set("detached", model.NumberValue(model.Whole(detachedCount), model.Count))
	setNameColumns(draft, model.BaseName(m.Path))
	return nil
}

func rereader(known *header, limits limit.Limits) objects.Reread {
	return func(ctx context.Context, content io.Reader) (*heap.Graph, error) {
		s, err := decode(member.JSONText(content), known, limits)
		if err != nil {
			return nil, err
		}
		s.markDetached()
		return s.analyse(ctx)
	}
}

func decodeAgain(m *member.Member, known *header) (*snapshot, error) {
	content, err := m.Reopen()
	if err != nil {
		return nil, err
	}
	defer content.Close()
	return decode(member.JSONText(member.Cancellable(m.Context, content)), known, m.Limits)
}

func (s *snapshot) analyse(ctx context.Context) (*heap.Graph, error) {
	for _, step := range []func(){s.shieldProgram, s.pairWeakMaps, s.avoidShortCuts, s.moveSizesToOwners, s.classify} {
		if err := ctx.Err(); err != nil {
			return nil, err
		}
		step()
	}
	s.LastingIDs = s.countsIDs()
	return heap.New(ctx, s.Table)
}

// countsIDs tells V8's own files from those of the tools that borrow its format and write addresses
// for ids. V8 counts from 1, which is the root, and the first objects that it meets never die.
func (s *snapshot) countsIDs() bool {
	const lowestAddress = 1 << 20
	if s.kind(s.Root) != heap.Synthetic || s.IDs[s.Root] != 1 {
		return false
	}
	for o, id := range s.IDs {
		if id < lowestAddress && s.kind(heap.Object(o)) != heap.Synthetic {
			return true
		}
	}
	return false
}

// newestID orders the snapshots of one process. V8 counts its own objects with odd ids, and
// the even ones of an embedder's objects can be made from addresses.
func (s *snapshot) newestID() int64 {
	var newest uint64
	for _, id := range s.IDs {
		if id%2 == 1 {
			newest = max(newest, id)
		}
	}
	return int64(newest)
}

func (s *snapshot) setSizeColumns(draft *model.Draft) {
	var byType [256]int64
	for o, size := range s.Sizes {
		byType[s.Types[o]] += size
	}
	set := func(column string, total int64, kinds ...heap.Kind) {
		for i, wanted := range ofKind(s.ObjectTypes, kinds...) {
			if wanted {
				total += byType[i]
			}
		}
		draft.Set(column, model.NumberValue(model.Whole(total), model.Bytes))
	}
	set("strings", 0, heap.String, heap.JoinedString, heap.SlicedString)
	set("code", 0, heap.Code)
	set("native", s.Outside, heap.Native)
}

// nodeName is how Node names a snapshot. The content has neither a time nor a process.
var nodeName = regexp.MustCompile(`^Heap\.(\d{8}\.\d{6})\.(\d{1,10})\.(\d{1,10})\.\d+\.`)

func setNameColumns(draft *model.Draft, file string) {
	match := nodeName.FindStringSubmatch(file)
	if match == nil {
		return
	}
	draft.Target = match[2] + "/" + match[3]
	if taken, err := time.Parse("20060102.150405", match[1]); err == nil {
		draft.Set(model.TimeColumn, model.TimeValue(taken))
	}
	for i, column := range []string{model.PIDColumn, model.TIDColumn} {
		id, _ := strconv.ParseInt(match[2+i], 10, 64) // it has at most ten digits
		draft.Set(column, model.NumberValue(model.Whole(id), ""))
	}
}
