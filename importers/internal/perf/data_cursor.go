package perf

import (
	"bytes"

	"flamebook/importers/internal/shared/binread"
)

// cursor adds the types of field that perf has.
type cursor struct{ binread.Cursor }

func cursorOver(data []byte) *cursor { return &cursor{binread.New(data, 0)} }

// id reads a pid or tid.
func (c *cursor) id() int64 { return int64(int32(c.Uint32())) }

// words takes count items of the given number of 64-bit words each.
func (c *cursor) words(count, each uint64) []byte {
	return c.Take(min(count, uint64(len(c.Rest()))+1) * each * 8)
}

// text reads a length and that many bytes, of which the last are padding.
func (c *cursor) text() string { return terminated(c.Take(uint64(c.Uint32()))) }

func terminated(padded []byte) string {
	text, _, _ := bytes.Cut(padded, []byte{0})
	return string(text)
}
