package jsonread

import (
	"bufio"
	"bytes"
	"errors"
	"io"
	"regexp"
)

// A notice is the few lines that a tool such as kubectl or npm prints around a document.
const longestNotice = 4 << 10

// ErrNoticeFollows is End's error for a whole document that a notice follows.
var ErrNoticeFollows = errors.New("text below the JSON was passed over")

var errMoreText = errors.New("more text follows the JSON document")

var (
	documentStart = regexp.MustCompile(`(?:\A|[\r\n])[ \t]*(?:\[\s*)?\{\s*"`)
	partOfJSON    = regexp.MustCompile(`[{}]|"\s*:|\A\s*[,\]]|[,\[]\s*\z`)
)

// NoticeAbove returns the length of the notice with which a text begins, if JSON follows that.
func NoticeAbove(head []byte) int {
	head = head[:min(len(head), longestNotice)]
	start := documentStart.FindIndex(head)
	if start == nil || !isNotice(head[:start[0]]) {
		return 0
	}
	return start[0]
}

func isNotice(text []byte) bool { return len(bytes.TrimSpace(text)) > 0 && !partOfJSON.Match(text) }

// BelowNotice returns a text without the notice that it may begin with.
func BelowNotice(text io.Reader) io.Reader {
	buffered := bufio.NewReaderSize(text, longestNotice)
	head, err := buffered.Peek(longestNotice)
	if err != nil {
		return io.MultiReader(bytes.NewReader(head[NoticeAbove(head):]), failing{err})
	}
	_, _ = buffered.Discard(NoticeAbove(head)) // it has those bytes
	return buffered
}

type failing struct{ err error }

func (f failing) Read([]byte) (int, error) { return 0, f.err }

// TextBelow returns the error for what follows a document.
func TextBelow(rest io.Reader) error {
	text, _ := io.ReadAll(io.LimitReader(rest, longestNotice)) // the loader reports a fault of the bytes themselves
	if len(text) < longestNotice && isNotice(text) {
		return ErrNoticeFollows
	}
	return errMoreText
}

// Another reports whether an array or object follows the document. If not, it is End.
func (r *Reader) Another() bool {
	if kind := r.Peek(); kind == Object || kind == Array {
		return true
	}
	r.End()
	return false
}

// End fails if anything but white space follows the document.
func (r *Reader) End() {
	if r.err != nil {
		return
	}
	if r.decoder.PeekKind() == 0 && len(bytes.TrimSpace(r.decoder.UnreadBuffer())) == 0 {
		if _, err := r.decoder.ReadToken(); !errors.Is(err, io.EOF) {
			r.check(err)
		}
		return
	}
	rest := io.Reader(bytes.NewReader(r.decoder.UnreadBuffer()))
	if r.source != nil {
		rest = io.MultiReader(rest, bytes.NewReader(r.source.unread), r.source.input)
	}
	r.err = TextBelow(rest)
}
