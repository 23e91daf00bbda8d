// Package text reads text as people save it: with a byte order mark, in UTF-16, with any line ending.
package text

import (
	"bufio"
	"bytes"
	"io"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

var utf8Mark = []byte("\xef\xbb\xbf")

// Decode returns r as UTF-8 without a byte order mark. Head is how r begins.
func Decode(r io.Reader, head []byte) io.Reader {
	if wide := utf16Of(head); wide != nil {
		return transform.NewReader(r, wide.NewDecoder())
	}
	if bytes.HasPrefix(head, utf8Mark) {
		buffered := bufio.NewReader(r)
		_, _ = buffered.Discard(len(utf8Mark)) // the head shows that they are there
		return buffered
	}
	return r
}

// DecodeHead is Decode for the head itself.
func DecodeHead(head []byte) []byte {
	if wide := utf16Of(head); wide != nil {
		decoded, _ := wide.NewDecoder().Bytes(head[:len(head)&^1]) // it replaces what is invalid
		return decoded
	}
	return bytes.TrimPrefix(head, utf8Mark)
}

// utf16Of knows UTF-16 by its mark, or by a start in which every other byte is zero.
func utf16Of(head []byte) encoding.Encoding {
	little, big := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM), unicode.UTF16(unicode.BigEndian, unicode.UseBOM)
	switch {
	case bytes.HasPrefix(head, []byte{0xff, 0xfe}), looksWide(head, 0):
		return little
	case bytes.HasPrefix(head, []byte{0xfe, 0xff}), looksWide(head, 1):
		return big
	}
	return nil
}

func looksWide(head []byte, low int) bool {
	const letters = 4
	if len(head) < 2*letters {
		return false
	}
	for i := 0; i < 2*letters; i += 2 {
		if head[i+low] < '\t' || head[i+1-low] != 0 {
			return false
		}
	}
	return true
}

// IsBinary reports whether decoded text begins with control codes that no text has.
func IsBinary(decoded []byte) bool {
	start, controls := decoded[:min(len(decoded), 1024)], 0
	for _, c := range start {
		if c < '\t' || c > '\r' && c < ' ' && c != '\x1b' {
			controls++
		}
	}
	return controls*50 > len(start)
}
