package perf

import (
	"bytes"
	"math"

	"flamebook/importers/internal/shared/sampled"
)

func isSpace(c byte) bool  { return c == ' ' || c == '\t' }
func isLetter(c byte) bool { return 'a' <= c|0x20 && c|0x20 <= 'z' }

func trimLeft(text []byte) []byte {
	for len(text) > 0 && isSpace(text[0]) {
		text = text[1:]
	}
	return text
}

func cutFirst(text []byte) (token, rest []byte) {
	text = trimLeft(text)
	end := 0
	for end < len(text) && !isSpace(text[end]) {
		end++
	}
	return text[:end], text[end:]
}

// cutLast also returns the token's width with the spaces before it.
func cutLast(text []byte) (rest, token []byte, width int) {
	end := len(text)
	for end > 0 && isSpace(text[end-1]) {
		end--
	}
	start := end
	for start > 0 && !isSpace(text[start-1]) {
		start--
	}
	padding := start
	for padding > 0 && isSpace(text[padding-1]) {
		padding--
	}
	return text[:padding], text[start:end], end - padding
}

func parseCount(token []byte) (count int64, ok bool) {
	for _, c := range token {
		digit := int64(c - '0')
		if digit > 9 || count > (math.MaxInt64-9)/10 {
			return 0, false
		}
		count = count*10 + digit
	}
	return count, len(token) > 0
}

func parseID(token []byte) (int64, bool) {
	if string(token) == "-1" {
		return -1, true
	}
	return parseCount(token)
}

// parseIDs takes a lone number for the tid, as it is unless perf was asked for the pid alone.
func parseIDs(token []byte) (pid, tid int64, ok bool) {
	first, second, both := bytes.Cut(token, []byte("/"))
	pid, ok = parseID(first)
	if !both || !ok {
		return sampled.Unknown, pid, ok
	}
	tid, ok = parseID(second)
	return pid, tid, ok
}

func parseHex(token []byte) (value uint64, ok bool) {
	for _, c := range token {
		switch {
		case '0' <= c && c <= '9':
			value = value<<4 | uint64(c-'0')
		case 'a' <= c && c <= 'f':
			value = value<<4 | uint64(c-'a'+10)
		default:
			return 0, false
		}
	}
	return value, 0 < len(token) && len(token) <= addressWidth
}

// parseTime reads seconds with a fraction and a colon as nanoseconds.
func parseTime(token []byte) (time int64, precise, ok bool) {
	const nanoDecimals, summedSeconds = 9, (1<<64 - 1<<32) / 1_000_000_000
	whole, decimals, _ := bytes.Cut(token[:len(token)-1], []byte("."))
	seconds, hasSeconds := parseCount(whole)
	fraction, hasFraction := parseCount(decimals)
	if !hasSeconds || !hasFraction || len(decimals) > nanoDecimals {
		return 0, false, false
	}
	if seconds >= math.MaxInt64/int64(1e9) {
		isSummed := seconds == summedSeconds && len(decimals) >= timeDecimals
		return summedTime, isSummed, isSummed
	}
	for range nanoDecimals - len(decimals) {
		fraction *= 10
	}
	return seconds*1e9 + fraction, len(decimals) >= timeDecimals, true
}
