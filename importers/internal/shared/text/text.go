// Package text reads decoded text line by line, with any line ending, and tells it from binary data.
// It also has what the formats share in reading numbers and wording messages.
package text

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
