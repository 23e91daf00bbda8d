package symbols

import (
	"strings"

	"github.com/ianlancetaylor/demangle"
)

// Demangle returns a C++ or Rust name with its parameters, and any other name as it is.
func Demangle(name string) string { return readable(name) }

// DemangleShort is Demangle without parameters and return type, as perf writes names.
func DemangleShort(name string) string { return readable(name, demangle.NoParams) }

func readable(name string, options ...demangle.Option) (result string) {
	// The demangler recurses on its input, and a short name can expand enormously.
	const longestInput, longestOutputBits = 16 << 10, 16
	if !strings.HasPrefix(name, "_Z") && !strings.HasPrefix(name, "_R") || len(name) > longestInput {
		return name
	}
	defer func() {
		if recover() != nil {
			result = name
		}
	}()
	mangled, _, _ := strings.Cut(name, "@") // a version or @plt may follow
	result, err := demangle.ToString(mangled, append(options, demangle.MaxLength(longestOutputBits))...)
	if err != nil {
		return name
	}
	return result + name[len(mangled):]
}
