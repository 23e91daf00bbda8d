// Package formattest runs one format on its own, for that format's tests.
package formattest

import (
	"bytes"
	"context"
	"errors"
	"io"
	"path/filepath"
	"testing"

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

// Unpacked returns a file's bytes, past gzip or zstd if it has that.
func Unpacked(t testing.TB, path string) []byte {
	t.Helper()
	data := kit.ReadFile(t, path)
	if r, err := gzip.NewReader(bytes.NewReader(data)); err == nil {
		data, err = io.ReadAll(r)
		kit.Must(t, err)
	}
	if bytes.HasPrefix(data, []byte("\x28\xb5\x2f\xfd")) {
		inflated := limit.Default().Unzstd(bytes.NewReader(data))
		defer inflated.Close()
		unpacked, err := io.ReadAll(inflated)
		kit.Must(t, err)
		return unpacked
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
