// Package charset is the one place where the bytes of a file become text.
package charset

import (
	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// NewDecoder returns a decoder to UTF-8 for one text; call its Reader, Bytes or String.
// A byte order mark chooses UTF-8 or UTF-16, and is dropped. Without one the bytes pass
// unchanged, even those that are not valid UTF-8.
func NewDecoder() *encoding.Decoder {
	return &encoding.Decoder{Transformer: unicode.BOMOverride(transform.Nop)}
}
