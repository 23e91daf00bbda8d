//go:build linux && cgo && libdeflate

package gunzip

import (
	"bytes"
	"compress/gzip"
	"slices"
	"testing"

	"flamebook/testdata/kit"
)

func TestOnlyOneWholeFileIsInflated(t *testing.T) {
	text := bytes.Repeat([]byte("main;work 1\n"), 100)
	var file bytes.Buffer
	w := gzip.NewWriter(&file)
	_, err := w.Write(text)
	kit.Must(t, err)
	kit.Must(t, w.Close())
	packed, buffer := file.Bytes(), make([]byte, len(text))

	size, ok := Whole(buffer, packed)
	kit.Equal(t, "inflated", ok, true)
	kit.Equal(t, "text", buffer[:size], text)

	wrongChecksum := slices.Clone(packed)
	wrongChecksum[len(packed)-8]++
	for name, other := range map[string][]byte{
		"empty": nil, "cut": packed[:len(packed)-1], "joined": slices.Concat(packed, packed), "wrong checksum": wrongChecksum,
	} {
		_, ok := Whole(buffer, other)
		kit.Equal(t, name, ok, false)
	}
	_, ok = Whole(buffer[1:], packed)
	kit.Equal(t, "too little room", ok, false)
}
