package pprof

import (
	"bytes"
	"fmt"
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/google/pprof/profile"
	"pgregory.net/rapid"

	"flamebook/importers/internal/formattest"
	"flamebook/importers/internal/shared/member"
	"flamebook/model"
	"flamebook/testdata/kit"
)

// streamed is a member that is too large to be held whole.
func streamed(data []byte) *member.Member {
	m := formattest.Member("input", data)
	m.Whole = false
	return m
}

func TestCondensingAgreesWithGooglePprof(t *testing.T) {
	kit.Check(t, func(t *rapid.T) {
		p := kit.DrawPprof(t)
		p.Sample = slices.Repeat(p.Sample, rapid.SampledFrom([]int{1, 2, 3, 500}).Draw(t, "repeats"))
		p.DropFrames = rapid.SampledFrom([]string{"", "a"}).Draw(t, "drop")
		p.Comments = []string{strings.Repeat("x", rapid.SampledFrom([]int{1, 100_000}).Draw(t, "a field longer than a block"))}
		data := plain(t, p)
		c, err := formattest.Read(Format, streamed(data))
		kit.Must(t, err)
		reference, err := profile.ParseUncompressed(data)
		kit.Must(t, err)
		kit.Must(t, reference.RemoveUninteresting())
		for i, sampleType := range p.SampleType {
			kit.Equal(t, sampleType.Type, kit.Stacks(t, kit.Lens(t, c, sampleType.Type), c.Entries...), kit.PprofStacks(reference, i))
		}
	})
}

func repeatedSamples(t *testing.T, value int64, times int) []byte {
	return plain(t, &profile.Profile{
		SampleType: []*profile.ValueType{{Type: "samples", Unit: "count"}},
		Sample:     slices.Repeat([]*profile.Sample{{Value: []int64{value}}}, times),
	})
}

func TestOnlyDistinctSamplesAreHeld(t *testing.T) {
	m := streamed(repeatedSamples(t, 3, 100_000))
	m.Limits.Buffer = 1000
	c, err := formattest.Read(Format, m)
	kit.Must(t, err)
	kit.Equal(t, "total", kit.Total(kit.Lens(t, c, "samples"), c.Entries...), 300_000)
}

func TestCondensingKeepsFaults(t *testing.T) {
	_, err := formattest.Read(Format, streamed(repeatedSamples(t, math.MaxInt64/4, 10)))
	formattest.Mentions(t, fmt.Sprint(err), model.ErrOverflow.Error())

	data := repeatedSamples(t, 3, 1000)
	cut := bytes.Index(data, []byte("samples"))
	_, err = formattest.Read(Format, streamed(data[:cut]))
	formattest.Mentions(t, fmt.Sprint(err), fmt.Sprintf("cut short after %d bytes", cut))
}
