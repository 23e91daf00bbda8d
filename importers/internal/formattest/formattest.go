// Package formattest runs one format on its own, for that format's tests.
package formattest

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"math/rand/v2"
	"os"
	"path/filepath"
	"testing"
	"unicode/utf16"

	"github.com/klauspost/compress/gzip"

	"flamebook/importers/internal/shared/limit"
	"flamebook/importers/internal/shared/member"
	"flamebook/model"
	"flamebook/testdata/kit"
)

// ErrNotSniffed is Read's answer if the format does not claim the member.
var ErrNotSniffed = errors.New("the format does not know the member")

// Member returns bytes as a member under the default limits.
func Member(name string, data []byte) *member.Member {
	return member.FromBytes(context.Background(), name, data, member.Options{Limits: limit.Default()})
}

// Read sniffs and reads a member into a collection of its own.
func Read(format member.Format, m *member.Member) (*model.Collection, error) {
	if !format.Sniff(m) {
		return nil, ErrNotSniffed
	}
	return decode(format, m)
}

func decode(format member.Format, m *member.Member) (*model.Collection, error) {
	b, collector := member.NewBuilder(m.Limits), model.NewCollector()
	if err := format.Decode(m, b); err != nil {
		return nil, err
	}
	source := collector.AddSource(model.Source{Name: m.Path})
	collector.Commit(model.Member{Source: source, Key: m.Path, Path: m.Path, Format: format.Name}, b)
	return collector.Snapshot(), nil
}

// Bytes is Read for bytes that must be readable.
func Bytes(t kit.Failer, format member.Format, name string, data []byte) *model.Collection {
	t.Helper()
	c, err := Read(format, Member(name, data))
	kit.Must(t, err)
	return c
}

// Unpacked returns a file's bytes, past gzip if it has that.
func Unpacked(t testing.TB, path string) []byte {
	t.Helper()
	data := kit.ReadFile(t, path)
	if r, err := gzip.NewReader(bytes.NewReader(data)); err == nil {
		data, err = io.ReadAll(r)
		kit.Must(t, err)
	}
	return data
}

// File is Read for a file that must be readable. The files beside it are its siblings.
func File(t testing.TB, format member.Format, path string) *model.Collection {
	t.Helper()
	m := Member(filepath.Base(path), Unpacked(t, path))
	m.Folder = member.DiskFolder(filepath.Dir(path))
	c, err := Read(format, m)
	kit.Must(t, err)
	return c
}

// Golden compares what a fixture under testdata gives with the file NAME.golden beside it.
func Golden(t *testing.T, format member.Format, name string) {
	t.Helper()
	kit.Golden(t, name+".golden", kit.Dump(t, File(t, format, kit.Fixture(name))))
}

// Fuzz feeds a format arbitrary bytes, starting from fixtures under testdata.
func Fuzz(f *testing.F, format member.Format, fixtures ...string) {
	for _, name := range fixtures {
		f.Add(Unpacked(f, kit.Fixture(name)))
	}
	f.Fuzz(func(t *testing.T, data []byte) { Survives(t, format, data) })
}

// Survives reads any bytes, whether the format claims them or not. They must give an
// error with a reason, or entries whose totals are the sums of their stacks.
func Survives(t *testing.T, format member.Format, data []byte) {
	t.Helper()
	m := Member("input", data)
	m.Limits.Stacks, m.Limits.Buffer = 1<<21, 64<<20
	format.Sniff(m)
	c, err := decode(format, m)
	if err != nil {
		if err.Error() == "" {
			t.Fatal("refused without a reason")
		}
		return
	}
	for _, e := range c.Entries {
		for _, measure := range e.Measures() {
			lens := model.Lens{Collection: c, Measure: measure}
			sum, err := lens.Sum([]*model.Entry{e})
			kit.Must(t, err)
			byStack := model.Amount{Per: sum.Per}
			for _, value := range sum.Values {
				byStack.Units += value
			}
			if total, _ := lens.Total(e); total.Compare(byStack) != 0 {
				t.Fatalf("%s: the total is %s, but its stacks add up to %s", e.Key, total, byStack)
			}
		}
	}
}

// Damaged checks that a file survives being cut at many lengths, and having bytes changed.
func Damaged(t *testing.T, format member.Format, data []byte) {
	t.Helper()
	const budget = 8 << 20 // bytes read in all, which keeps a large file quick
	rounds := min(150, max(4, budget/(2*len(data)+1)))
	if os.Getenv("THOROUGH") != "" {
		rounds *= 20
	}
	random := rand.New(rand.NewPCG(1, uint64(len(data))))
	for round := range rounds {
		Survives(t, format, data[:len(data)*round/rounds])
		changed := bytes.Clone(data)
		for range 1 + round%4 {
			changed[random.IntN(len(data))] ^= 1 << random.IntN(8)
		}
		Survives(t, format, changed)
	}
}

// AsSaved checks that a text fixture gives the same result however an editor or shell saved it.
func AsSaved(t *testing.T, format member.Format, name string) {
	t.Helper()
	clean := Unpacked(t, kit.Fixture(name))
	crlf := bytes.ReplaceAll(clean, []byte("\n"), []byte("\r\n"))
	want := kit.Dump(t, Bytes(t, format, "input", clean))
	for how, data := range map[string][]byte{
		"with a byte order mark":   append([]byte("\xef\xbb\xbf"), clean...),
		"with CRLF":                crlf,
		"in UTF-16LE":              wide("\ufeff"+string(crlf), 0),
		"in UTF-16BE":              wide("\ufeff"+string(clean), 1),
		"between blank lines":      fmt.Appendf(nil, "\n\n%s\n\n", clean),
		"without the last newline": bytes.TrimRight(clean, "\n"),
	} {
		t.Run(how, func(t *testing.T) { kit.Equal(t, name, kit.Dump(t, Bytes(t, format, "input", data)), want) })
	}
}

func wide(text string, lowByte int) (out []byte) {
	for _, unit := range utf16.Encode([]rune(text)) {
		var pair [2]byte
		pair[lowByte], pair[1-lowByte] = byte(unit), byte(unit>>8)
		out = append(out, pair[:]...)
	}
	return out
}
