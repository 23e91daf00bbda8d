// Package gecko reads Firefox Profiler files: raw ones as Firefox writes them, and
// processed ones as the profiler, samply and other converters save them.
//
// It goes by which fields there are and not by version, since tables have moved often.
package gecko

import (
	"errors"

	"flamebook/importers/internal/shared/jsonread"
	"flamebook/importers/internal/shared/member"
	"flamebook/model"
)

// Format gives one entry for each thread that has samples.
var Format = member.Format{Name: "gecko", Sniff: sniff, Read: read}

// The newest versions that are known.
const (
	newestRaw       = 36
	newestProcessed = 70
)

func sniff(m *member.Member) bool {
	return isSlabs(m.Head) || m.HasJSON("meta.preprocessedProfileVersion") || m.HasJSON("profileJSON") ||
		m.HasJSON("meta.interval", "threads") || m.HasJSON("meta.interval", "meta.stackwalk") ||
		m.HasJSON("threads[].stackTable") || m.HasJSON("threads[].frameTable") || m.HasJSON("shared.stackTable") ||
		m.HasJSON("profile.meta.interval")
}

func read(m *member.Member, b *model.Builder) error {
	r := m.JSON()
	if isSlabs(m.Head) {
		text, err := expandSlabs(m)
		if err != nil {
			return err
		}
		r.Reset(text)
	}
	f := file{limits: m.Limits}
	root := f.readProcess(r, 0)
	r.End()
	if f.err != nil {
		return f.err
	}
	if err := m.Salvage(b, r.Err(), f.hasSamples()); err != nil {
		return err
	}
	if root.meta.processedVersion > newestProcessed || root.meta.processedVersion == 0 && root.meta.version > newestRaw {
		b.Warnf("the profile is of a newer version than is known, so some of it may be misread")
	}
	f.record(b, root)
	return nil
}

var errTooOld = errors.New("the profile is in the format of before 2016; load it in the Firefox Profiler and save it again")

// null reads the value that stands for nothing, if that is next.
func null(r *jsonread.Reader) bool {
	if r.Peek() != jsonread.Null {
		return false
	}
	r.Skip()
	return true
}
