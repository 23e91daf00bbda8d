package importers

import (
	"errors"
	"fmt"

	"flamebook/importers/internal/aboutmemory"
	"flamebook/importers/internal/austin"
	"flamebook/importers/internal/awsy"
	"flamebook/importers/internal/callgrind"
	"flamebook/importers/internal/folded"
	"flamebook/importers/internal/gecko"
	"flamebook/importers/internal/gotrace"
	"flamebook/importers/internal/gt"
	"flamebook/importers/internal/heapsnapshot"
	"flamebook/importers/internal/instruments"
	"flamebook/importers/internal/jerryscript"
	"flamebook/importers/internal/jfr"
	"flamebook/importers/internal/nativeheap"
	"flamebook/importers/internal/otlp"
	"flamebook/importers/internal/perf"
	"flamebook/importers/internal/perfetto"
	"flamebook/importers/internal/picture"
	"flamebook/importers/internal/pprof"
	"flamebook/importers/internal/pstats"
	"flamebook/importers/internal/pyinstrument"
	"flamebook/importers/internal/shared/limit"
	"flamebook/importers/internal/shared/member"
	"flamebook/importers/internal/simpleperf"
	"flamebook/importers/internal/speedscope"
	"flamebook/importers/internal/stackcount"
	"flamebook/importers/internal/stackprof"
	"flamebook/importers/internal/threaddump"
	"flamebook/importers/internal/traceevent"
	"flamebook/importers/internal/v8"
)

// formats is tried in order: those with a magic number first, those with only a shape last.
var formats = []*member.Format{
	&perf.Data,
	&binaryFormat,
	&simpleperf.Format,
	&gotrace.Format,
	&jfr.Format,
	&instruments.XML,
	&instruments.DeepCopy,
	&jerryscript.App,
	&sourceMapFormat,
	&jerryscript.Format,
	&heapsnapshot.Format,
	&aboutmemory.Format,
	&awsy.Format,
	&awsy.Summary,
	&speedscope.Format,
	&traceevent.Format,
	&v8.HeapProfile,
	&v8.CPUProfile,
	&gecko.Format,
	&gt.Processes,
	&gt.Collections,
	&gt.Other,
	&gt.SpaceTally,
	&gt.Tally,
	&pstats.Format,
	&callgrind.Format,
	&pyinstrument.Format,
	&austin.Format,
	&stackprof.Format,
	&nativeheap.Heaptrack,
	&nativeheap.Massif,
	&nativeheap.Jemalloc,
	&stackcount.Bpftrace,
	&stackcount.DTrace,
	&picture.SVG,
	&picture.HTML,
	&threaddump.JavaJSON,
	&threaddump.PySpyJSON,
	&threaddump.Go,
	&threaddump.Java,
	&threaddump.PySpy,
	&threaddump.Faulthandler,
	&threaddump.GDB,
	&threaddump.EUStack,
	&otlp.Format,
	&perfetto.Format,
	&pprof.Format,
	&pprof.Legacy,
	&perf.JITMap,
	&perf.Script,
	&folded.Format,
}

func sniff(candidates []*member.Format, m *member.Member, archive bool) *member.Format {
	for _, format := range candidates {
		if format.Archive == archive && format.Sniff(m) {
			return format
		}
	}
	return nil
}

// identify returns a member's format, or says why it has none.
func identify(candidates []*member.Format, m *member.Member) (*member.Format, error) {
	if len(m.Head) == 0 {
		return nil, errors.New("the file is empty")
	}
	if err := checkHTTPHeaders(m.Head); err != nil {
		return nil, err
	}
	if err := checkUnread(m); err != nil {
		return nil, err
	}
	if format := sniff(candidates, m, false); format != nil {
		return format, nil
	}
	fault := m.OutlineAll()
	if format := sniff(candidates, m, false); format != nil {
		return format, nil
	}
	// A log's lines may be JSON too.
	if refusal := new(limit.Error); !errors.As(fault, &refusal) {
		if format := threaddump.Search(m); format != nil {
			return format, nil
		}
	}
	switch {
	case !m.HasJSON():
		return nil, whyUnknown(m)
	case fault != nil:
		return nil, fmt.Errorf("%w: %w", whyUnknown(m), fault)
	}
	return nil, fmt.Errorf("JSON, but %s: it begins %s", unknownFormat, quoted(textStart(m.Head)))
}
