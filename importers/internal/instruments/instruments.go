// Package instruments reads what Apple's Instruments exports: the XML of xctrace, and
// the text of a call tree's Deep Copy.
package instruments

import (
	"cmp"
	"strconv"
	"strings"

	"flamebook/importers/internal/shared/lazy"
	"flamebook/importers/internal/shared/member"
	"flamebook/importers/internal/shared/symbols"
	"flamebook/importers/internal/shared/thread"
	"flamebook/model"
)

// The two formats.
var (
	XML      = member.Format{Name: "xctrace", Sniff: sniffXML, Read: readXML}
	DeepCopy = member.Format{Name: "deep-copy", Sniff: sniffDeepCopy, Read: readDeepCopy}
)

var (
	processTitle = lazy.Regexp(`^(.*\S) \((\d+)\)$`)
	threadTitle  = lazy.Regexp(`^(.*?) +\(?(0x[0-9a-f]+)\)?(?: \((.*), pid: (\d+)\))?$`)
	rustHash     = lazy.Regexp(`::h[0-9a-f]{16}$`)
	rustEscape   = lazy.Regexp(`(?:^_|::_)?\$(?:[A-Z]{1,2}|u[0-9a-f]+)\$`)
)

// parseProcess reads "NAME (PID)".
func parseProcess(title string) (id thread.ID, ok bool) {
	match := processTitle().FindStringSubmatch(title)
	if match == nil {
		return thread.ID{Process: title}, false
	}
	return thread.ID{Process: match[1], PID: match[2]}, true
}

// parseThread reads "NAME 0xTID (PROCESS, pid: PID)", whose last part may be missing.
func parseThread(title string) (id thread.ID, ok bool) {
	match := threadTitle().FindStringSubmatch(title)
	if match == nil {
		return thread.ID{Thread: title}, false
	}
	tid, _ := symbols.ParseAddress(match[2])
	return thread.ID{Thread: match[1], TID: strconv.FormatUint(tid, 10), Process: match[3], PID: match[4]}, true
}

// named finishes the demangling of Rust names. Instruments leaves their escapes in,
// and a hash that differs between builds.
func named(b *model.Builder, name, file string, frame model.Frame) model.FrameID {
	symbol := model.Symbol{File: b.Text(file)}
	if strings.Contains(name, "::h") && rustHash().MatchString(name) {
		plain := rustEscape().ReplaceAllStringFunc(rustHash().ReplaceAllString(name, ""), unescapeRust)
		name, symbol.SystemName = strings.ReplaceAll(plain, "..", "::"), b.Text(name)
	}
	return symbols.Function(b, name, symbol, frame)
}

var rustSigns = map[string]string{"LT": "<", "GT": ">", "LP": "(", "RP": ")", "RF": "&", "BP": "*", "SP": "@", "C": ","}

// unescapeRust also drops the underscore that stands before an escape at the start of a name.
func unescapeRust(escape string) string {
	before, code, _ := strings.Cut(strings.TrimSuffix(escape, "$"), "$")
	before = strings.TrimSuffix(before, "_")
	if point, err := strconv.ParseUint(code[1:], 16, 21); code[0] == 'u' && err == nil {
		return before + string(rune(point))
	}
	return before + cmp.Or(rustSigns[code], "$"+code+"$")
}
