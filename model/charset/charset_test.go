package charset_test

import (
	"io"
	"strings"
	"testing"
	"testing/iotest"

	"flamebook/model/charset"
	"flamebook/testdata/kit"
)

func TestDecoder(t *testing.T) {
	for name, c := range map[string]struct{ saved, want string }{
		"empty":             {"", ""},
		"one byte":          {"a", "a"},
		"UTF-8":             {"é😀", "é😀"},
		"UTF-8 with a mark": {"\xef\xbb\xbfé😀", "é😀"},
		"UTF-16LE":          {"\xff\xfe\xe9\x00\x3d\xd8\x00\xde", "é😀"},
		"UTF-16BE":          {"\xfe\xff\x00\xe9\xd8\x3d\xde\x00", "é😀"},
		"UTF-16 cut short":  {"\xff\xfe\xe9\x00\x3d", "é\ufffd"},
		"not UTF-8":         {"caf\xe9", "caf\xe9"},
	} {
		whole, err := charset.NewDecoder().String(c.saved)
		kit.Must(t, err)
		kit.Equal(t, name, whole, c.want)
		streamed, err := io.ReadAll(charset.NewDecoder().Reader(iotest.OneByteReader(strings.NewReader(c.saved))))
		kit.Must(t, err)
		kit.Equal(t, name+", streamed", string(streamed), c.want)
	}
}
