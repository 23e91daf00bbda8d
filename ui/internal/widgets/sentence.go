package widgets

import (
	"strings"
	"unicode"
	"unicode/utf8"
)

// Sentence gives a message a capital and a full stop.
func Sentence(message string) string {
	first, size := utf8.DecodeRuneInString(message)
	if word, _, _ := strings.Cut(message, " "); !strings.ContainsAny(word, "./") {
		first = unicode.ToUpper(first) // unless it begins with a file's name
	}
	if !strings.HasSuffix(message, "?") && !strings.HasSuffix(message, ".") {
		message += "."
	}
	return string(first) + message[size:]
}
