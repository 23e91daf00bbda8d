package perf

import "bytes"

// frameText is a line like "12e0 parse_request+0x48 (/srv/app/shop)". All but the address can be absent.
type frameText struct {
	address        uint64
	symbol, module []byte
}

func parseFrame(line []byte) (frame frameText, ok bool) {
	token, rest := cutFirst(line)
	frame.address, ok = parseHex(token)
	if !ok {
		return frame, false
	}
	rest = bytes.TrimRight(rest, " \t")
	if at := moduleAt(rest); at >= 0 {
		frame.module, rest = rest[at+1:len(rest)-1], rest[:at]
		var offset uint64
		frame.module, offset, ok = cutOffset(frame.module)
		if ok {
			frame.address = offset
		}
		frame.module = bytes.TrimSuffix(frame.module, []byte(deletedSuffix))
	}
	frame.symbol, _, _ = cutOffset(bytes.TrimSpace(rest))
	return frame, true
}

// moduleAt finds the parenthesis that the last one closes, since paths and symbols have them too.
func moduleAt(text []byte) int {
	if !bytes.HasSuffix(text, []byte(")")) {
		return -1
	}
	depth := 0
	for at := len(text) - 1; at > 0; at-- {
		switch text[at] {
		case ')':
			depth++
		case '(':
			depth--
		}
		if depth == 0 && isSpace(text[at-1]) {
			return at
		} else if depth == 0 {
			break
		}
	}
	if at := bytes.LastIndex(text, []byte(" (/")); at >= 0 {
		return at + 1
	}
	return -1
}

func cutOffset(text []byte) (before []byte, offset uint64, found bool) {
	const mark = "+0x"
	if at := bytes.LastIndex(text, []byte(mark)); at > 0 {
		if offset, ok := parseHex(text[at+len(mark):]); ok {
			return text[:at], offset, true
		}
	}
	return text, 0, false
}

// sourceText is the line that -F +srcline adds after a frame, like "  shop.c:14 (inlined)".
type sourceText struct {
	file    []byte
	line    int64
	inlined bool
}

// isSource goes by the indentation of exactly two spaces, which a frame can have as well.
func isSource(line []byte) bool {
	if len(line) < 3 || line[0] != ' ' || line[1] != ' ' || isSpace(line[2]) {
		return false
	}
	_, isFrame := parseFrame(line)
	return !isFrame
}

func parseSource(line []byte) (source sourceText) {
	line, source.inlined = bytes.CutSuffix(bytes.TrimSpace(line), []byte(" ("+inlinedMark+")"))
	line, _, _ = bytes.Cut(line, []byte(" (discriminator "))
	if at := bytes.LastIndexByte(line, ':'); at > 0 && string(line[:at]) != "??" {
		if number, ok := parseCount(line[at+1:]); ok {
			source.file, source.line = line[:at], number
		}
	}
	return source
}
