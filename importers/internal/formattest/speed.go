package formattest

import (
	"bytes"
	"io"
	"runtime"
	"testing"
	"time"

	"github.com/go-json-experiment/json/jsontext"

	"flamebook/importers/internal/shared/member"
	"flamebook/testdata/kit"
)

// AgainstTokens measures how opening 100 MB of generated JSON compares with only scanning
// its tokens, and how much memory stays for each sample, stack tables included.
func AgainstTokens(b *testing.B, format member.Format, generate func(io.Writer, int64) (int, error)) {
	var file bytes.Buffer
	samples, err := generate(&file, 100e6)
	kit.Must(b, err)
	b.SetBytes(int64(file.Len()))
	heap := func() float64 {
		var stats runtime.MemStats
		runtime.GC()
		runtime.ReadMemStats(&stats)
		return float64(stats.HeapAlloc)
	}
	scanning, opening := time.Hour, time.Hour // the best of each, which noise disturbs least
	var kept float64
	for b.Loop() {
		b.StopTimer()
		before, began := heap(), time.Now()
		decoder := jsontext.NewDecoder(bytes.NewReader(file.Bytes()), jsontext.AllowDuplicateNames(true), jsontext.AllowInvalidUTF8(true))
		for err = nil; err == nil; {
			_, err = decoder.ReadToken()
		}
		scanning = min(scanning, time.Since(began))
		b.StartTimer()

		began = time.Now()
		c, err := decode(format, Member("large", file.Bytes()))
		opening = min(opening, time.Since(began))

		b.StopTimer()
		kit.Must(b, err)
		kept = heap() - before
		kit.Equal(b, "samples", kit.Total(kit.Lens(b, c, "samples"), c.Entries...), float64(samples))
		b.StartTimer()
	}
	b.ReportMetric(float64(opening)/float64(scanning), "scans")
	b.ReportMetric(scanning.Seconds(), "s/scan")
	b.ReportMetric(kept/float64(samples), "B/sample")
}
