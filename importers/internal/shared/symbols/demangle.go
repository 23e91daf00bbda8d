package symbols

import (
	"strconv"
	"strings"

	"github.com/ianlancetaylor/demangle"

	"flamebook/importers/internal/shared/lazy"
)

// Demangle returns a mangled C++ or Rust name as perf writes it, without parameters and return
// type, and any other name as it is. It drops a library version, which one function can have several of.
func Demangle(name string) string { return readable(name, demangle.NoParams) }

// IsMangled reports whether a name begins as those of C++ and Rust do.
func IsMangled(name string) bool {
	return strings.HasPrefix(name, "_Z") || strings.HasPrefix(name, "_R") || strings.HasPrefix(name, "__Z") || strings.HasPrefix(name, "__R")
}

var version = lazy.Regexp(`^\w+(@@?[A-Z][A-Z_]*_[A-Z\d][\w.]*)$`)

func readable(name string, options ...demangle.Option) (result string) {
	if strings.IndexByte(name, '@') > 0 {
		if match := version().FindStringSubmatch(name); match != nil {
			name = strings.TrimSuffix(name, match[1])
		}
	}
	// The demangler recurses on its input, and a short name can expand enormously.
	const longestInput, longestOutputBits = 16 << 10, 16
	if !IsMangled(name) || len(name) > longestInput {
		return name
	}
	defer func() {
		if recover() != nil {
			result = name
		}
	}()
	mangled, _, _ := strings.Cut(name, "@") // as in _Z1fv@plt
	suffix := name[len(mangled):]
	if strings.HasPrefix(mangled, "__") {
		mangled = mangled[1:] // macOS puts one more before every name
	}
	result, err := demangle.ToString(guardUnderscores(mangled), append(options, demangle.MaxLength(longestOutputBits))...)
	if err != nil {
		return name
	}
	return result + suffix
}

var oldRust = lazy.Regexp(`^_ZN.*17h[0-9a-f]{16}E($|\.)`)

// guardUnderscores doubles the first underscore of each part of a Rust name in the older
// scheme. The demangler drops one, which Rust adds only before a $.
func guardUnderscores(mangled string) string {
	if !oldRust().MatchString(mangled) {
		return mangled
	}
	guarded, rest := []byte("_ZN"), mangled[len("_ZN"):]
	for {
		after := strings.TrimLeft(rest, "0123456789")
		length, err := strconv.Atoi(rest[:len(rest)-len(after)])
		if err != nil || length > len(after) {
			return string(guarded) + rest
		}
		part := after[:length]
		if strings.HasPrefix(part, "_") && !strings.HasPrefix(part, "_$") {
			part = "_" + part
		}
		guarded, rest = append(strconv.AppendInt(guarded, int64(len(part)), 10), part...), after[length:]
	}
}
