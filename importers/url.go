package importers

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"strings"
	"sync"

	"flamebook/importers/internal/pyroscope"
	"flamebook/importers/internal/shared/fetch"
	"flamebook/importers/internal/shared/member"
	"flamebook/importers/internal/shared/standard"
	"flamebook/model"
)

// download is the reply from one URL, under a name without its credentials.
type download struct {
	name          string
	askedDuration bool
	content       *io.SectionReader
	err           error
	// row is set, and nothing else, if the reply is a row of a Pyroscope query.
	row *pyroscope.Row
}

// download asks all the URLs among the paths at once, since a profile can take half a
// minute. The result is by position.
func (l *Loader) download(ctx context.Context, paths []string) map[int]*download {
	downloads := map[int]*download{}
	var all sync.WaitGroup
	defer all.Wait()
	for i, given := range paths {
		url := fetch.URLOf(given)
		if url == "" {
			continue
		}
		address, err := fetch.Parse(url)
		d := &download{name: address.String(), askedDuration: address.AsksDuration(), err: err}
		downloads[i] = d
		if err != nil {
			d.name = fmt.Sprintf("the URL in place %d", i+1)
			continue
		}
		all.Go(func() {
			d.err = address.Get(ctx, fetch.DefaultTimeout, func(body io.Reader) (err error) {
				d.content, err = member.Spool(io.LimitReader(body, l.options.Limits.Buffer+1))
				if d.content.Size() > l.options.Limits.Buffer {
					return l.options.Limits.TooLarge("the reply")
				}
				return err
			})
		})
	}
	return downloads
}

// downloadItem gives each reply a new identity, since a running program answers differently each time.
func (l *Loader) downloadItem(d *download) *item {
	if d.err != nil {
		return &item{place: place{key: d.name}, fault: d.err}
	}
	it := l.memoryItem(d.name, fmt.Sprintf("url\x00%d", len(l.collector.Snapshot().Sources)), d.content)
	it.download = d
	return it
}

// describeRuns says where a reply's entries came from, unless they say so themselves. A nil download does nothing.
func (d *download) describeRuns(b *model.Builder) {
	if d == nil {
		return
	}
	if d.row != nil {
		d.row.Describe(b)
		return
	}
	for _, draft := range b.Drafts() {
		draft.Target, draft.AskedDuration = cmp.Or(draft.Target, d.name), d.askedDuration
		if strings.HasSuffix(d.name, "/pprof/allocs") {
			draft.Default = standard.AllocSpace.Name // Go says so only in a snapshot
		}
	}
}
