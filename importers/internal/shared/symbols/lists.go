package symbols

import (
	"math"
	"strconv"
	"strings"

	"flamebook/importers/internal/shared/text"
)

// ReadJITMap reads lines of start, size and name. Where an address was used again, the later line holds.
func ReadJITMap(lines *text.Lines) *Table {
	var symbols []symbol
	for lines.Next() {
		if s, ok := parseJITLine(string(lines.Bytes())); ok {
			symbols = append(symbols, s)
		}
	}
	return newTable(symbols)
}

// IsJITLine reports whether a line could be from a JIT map.
func IsJITLine(line string) bool {
	_, ok := parseJITLine(line)
	return ok
}

func parseJITLine(line string) (symbol, bool) {
	start, line, hasStart := cutHex(line)
	size, name, hasSize := cutHex(line)
	return symbol{start: start, end: start + size, name: name}, hasStart && hasSize && name != ""
}

func cutHex(line string) (value uint64, rest string, ok bool) {
	digits, rest, _ := strings.Cut(line, " ")
	value, err := strconv.ParseUint(strings.TrimPrefix(digits, "0x"), 16, 64)
	return value, strings.TrimSpace(rest), err == nil
}

// ReadKernel reads the text of /proc/kallsyms. It also returns the address of the symbol
// called anchor, which is 0 if that is missing or the list hides its addresses.
func ReadKernel(lines *text.Lines, anchor string) (table *Table, anchorAddress uint64) {
	var symbols []symbol
	for lines.Next() {
		start, rest, ok := cutHex(string(lines.Bytes()))
		kind, rest, _ := strings.Cut(rest, " ")
		name, _, _ := strings.Cut(rest, "\t")
		if !ok || start == 0 {
			continue
		}
		if name == anchor {
			anchorAddress = start
		}
		if strings.EqualFold(kind, "t") || strings.EqualFold(kind, "w") {
			// The list has no sizes, and gaps lie between the kernel and its modules.
			const longest = 1 << 20
			symbols = append(symbols, symbol{start: start, end: start + min(longest, math.MaxUint64-start), name: name, open: true})
		}
	}
	return newTable(symbols), anchorAddress
}

// ParseAddress reads a name such as 0x1a40, which profilers write for a frame without a symbol.
func ParseAddress(name string) (uint64, bool) {
	digits, isHex := strings.CutPrefix(name, "0x")
	if !isHex {
		return 0, false
	}
	address, err := strconv.ParseUint(digits, 16, 64)
	return address, err == nil
}
