// Package gecko reads Firefox Profiler files: raw ones as Firefox writes them, and
// processed ones as the profiler, samply and other converters save them.
//
// It goes by which fields there are and not by version, since tables have moved often.
package gecko

import (
	"errors"
	"slices"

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

// signs are places in the JSON that tell the format. There are many, because any one
// table can fill the head, and looking further costs a scan of the whole file.
var signs = [][]string{
	{"meta.preprocessedProfileVersion"}, {"meta.interval", "threads"}, {"meta.interval", "meta.stackwalk"},
	{"libs[].breakpadId"}, {"threads[].stackTable"}, {"threads[].frameTable"}, {"shared.stackTable"}, {"shared.stringArray"},
	{"profile.meta.interval"}, {"profileJSON"},
}

func sniff(m *member.Member) bool {
	return isSlabs(m.Head) || slices.ContainsFunc(signs, func(places []string) bool { return m.HasJSON(places...) })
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
	f.record(m, b, root)
	return nil
}

var errTooOld = errors.New("the profile is in the format of before 2016; load it in the Firefox Profiler and save it again")
