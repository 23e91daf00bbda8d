package formattest

import (
	"bytes"
	"encoding/json"
	"fmt"
	"slices"
	"testing"
	"unicode/utf16"

	"flamebook/importers/internal/shared/member"
	"flamebook/testdata/kit"
)

// AsSaved checks that a text fixture gives the same result however an editor or shell saved it.
func AsSaved(t *testing.T, format member.Format, name string) {
	t.Helper()
	clean := Unpacked(t, kit.Fixture(name))
	crlf := bytes.ReplaceAll(clean, []byte("\n"), []byte("\r\n"))
	want := kit.Dump(t, Bytes(t, format, "input", clean))
	for how, data := range map[string][]byte{
		"with a byte order mark":   append([]byte("\xef\xbb\xbf"), clean...),
		"with CRLF":                crlf,
		"with CR":                  bytes.ReplaceAll(clean, []byte("\n"), []byte("\r")),
		"with trailing spaces":     bytes.ReplaceAll(clean, []byte("\n"), []byte("  \n")),
		"in UTF-16LE":              UTF16(string(crlf)),
		"in UTF-16BE":              wide("\ufeff"+string(clean), 1),
		"between blank lines":      fmt.Appendf(nil, "\n\n%s\n\n", clean),
		"without the last newline": bytes.TrimRight(clean, "\n"),
	} {
		t.Run(how, func(t *testing.T) { kit.Equal(t, name, kit.Dump(t, Bytes(t, format, "input", data)), want) })
	}
	if json.Valid(clean) {
		t.Run("between notices", func(t *testing.T) { betweenNotices(t, format, clean) })
	}
}

// betweenNotices checks that what a tool prints around JSON costs nothing but two warnings.
func betweenNotices(t *testing.T, format member.Format, clean []byte) {
	want := Bytes(t, format, "input", clean)
	got := Bytes(t, format, "input", fmt.Appendf(nil, "Unable to use a TTY\n%s\npod \"shop\" deleted\n", clean))
	kit.Equal(t, "warnings", len(got.Warnings), len(want.Warnings)+2)
	got.Warnings = want.Warnings
	kit.Equal(t, "result", kit.Dump(t, got), kit.Dump(t, want))
}

// UTF16 returns a text as Windows saves "Unicode": little-endian, after a byte order mark.
func UTF16(text string) []byte { return wide("\ufeff"+text, 0) }

func wide(text string, lowByte int) (out []byte) {
	for _, unit := range utf16.Encode([]rune(text)) {
		var pair [2]byte
		pair[lowByte], pair[1-lowByte] = byte(unit), byte(unit>>8)
		out = append(out, pair[:]...)
	}
	return out
}

// KeysSorted checks that a JSON fixture gives the same result with its keys in rising and in falling order.
func KeysSorted(t *testing.T, format member.Format, name string) {
	t.Helper()
	want := kit.Dump(t, Bytes(t, format, "input", Unpacked(t, kit.Fixture(name))))
	for _, falling := range []bool{false, true} {
		sorted := sortKeys(t, Unpacked(t, kit.Fixture(name)), falling)
		kit.Equal(t, name, kit.Dump(t, Bytes(t, format, "input", sorted)), want)
	}
}

func sortKeys(t *testing.T, text []byte, falling bool) []byte {
	var parts [][]byte
	switch text[0] {
	case '[':
		var items []json.RawMessage
		kit.Must(t, json.Unmarshal(text, &items))
		for _, item := range items {
			parts = append(parts, sortKeys(t, item, falling))
		}
		return fmt.Appendf(nil, "[%s]", bytes.Join(parts, []byte(",")))
	case '{':
		var fields map[string]json.RawMessage
		kit.Must(t, json.Unmarshal(text, &fields))
		for key, value := range fields {
			parts = append(parts, fmt.Appendf(nil, "%q:%s", key, sortKeys(t, value, falling)))
		}
		slices.SortFunc(parts, bytes.Compare)
		if falling {
			slices.Reverse(parts)
		}
		return fmt.Appendf(nil, "{%s}", bytes.Join(parts, []byte(",")))
	}
	return text
}
