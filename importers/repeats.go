package importers

import (
	"context"
	"fmt"
	"maps"
	"slices"

	"flamebook/importers/internal/shared/text"
	"flamebook/model"
)

// repeats settles what counts where an archive has one name several times. A file that was
// appended replaces the earlier one, as it does on unpacking. Joined archives each keep theirs.
type repeats struct {
	byName           map[string][]storedFile
	replaced, joined map[string]bool
}

type storedFile struct {
	// archive counts the archives that were joined before its own.
	archive int
	item    func() *item
}

func newRepeats() *repeats {
	return &repeats{map[string][]storedFile{}, map[string]bool{}, map[string]bool{}}
}

// add reports whether the name is new. If it is not, the file waits for loadRepeats.
func (r *repeats) add(name string, file storedFile) (isNew bool) {
	earlier := r.byName[name]
	if last := len(earlier) - 1; last >= 0 && earlier[last].archive == file.archive {
		earlier[last], r.replaced[name] = file, true
		return false
	}
	r.byName[name] = append(earlier, file)
	if len(earlier) > 0 {
		r.joined[name] = true
	}
	return len(earlier) == 0
}

// loadRepeats takes back what was read under each repeated name, and reads the files that
// count. A tar is read as a stream, so only at its end is it known which those are.
func (l *Loader) loadRepeats(ctx context.Context, archive *item, r *repeats) {
	names := slices.AppendSeq(slices.Collect(maps.Keys(r.replaced)), maps.Keys(r.joined))
	if len(names) == 0 || ctx.Err() != nil {
		return
	}
	slices.Sort(names)
	l.rereadings++
	var list []*item
	var stale []model.Member
	for _, name := range slices.Compact(names) {
		for _, file := range r.byName[name] {
			it := file.item()
			it.identity += fmt.Sprintf("\x00%d", l.rereadings) // or it might count as seen
			list, stale = append(list, it), append(stale, model.Member{Source: it.source.id, Key: it.key, Path: it.path})
		}
	}
	l.collector.Withdraw(stale...)
	l.load(ctx, slices.Values(list))
	if len(r.replaced) > 0 {
		l.collector.Warn(archive.key, "stored more than once, and only the last copy counts: "+someOf(r.replaced))
	}
	if len(r.joined) > 0 {
		l.collector.Warn(archive.key, "in more than one of the joined archives, and each copy counts: "+someOf(r.joined))
	}
}

func someOf(names map[string]bool) string {
	const most = 5
	return text.List(slices.Sorted(maps.Keys(names)), most)
}
