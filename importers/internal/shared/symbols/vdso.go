package symbols

import (
	"bytes"
	"fmt"
	"io"
	"os"
	"strings"

	"flamebook/importers/internal/shared/nearby"
)

// runningVDSO returns the library that the running kernel maps into every process, and that no
// file holds, if there is a way to know that it is the module's.
func runningVDSO(module Module) []nearby.File {
	const name = "[vdso]"
	if module.Path != name || module.BuildID == "" && !module.RanHere {
		return nil
	}
	return []nearby.File{{Path: "this machine's " + name, ID: name, Open: func() (io.ReadCloser, error) {
		maps, _ := os.ReadFile("/proc/self/maps") // only Linux has it
		before, _, found := strings.Cut(string(maps), name+"\n")
		var start, end int64
		if _, err := fmt.Sscanf(before[strings.LastIndexByte(before, '\n')+1:], "%x-%x", &start, &end); !found || err != nil {
			return nil, errNoBinary
		}
		memory, err := os.Open("/proc/self/mem")
		if err != nil {
			return nil, errNoBinary
		}
		defer memory.Close()
		content, err := io.ReadAll(io.NewSectionReader(memory, start, end-start))
		return io.NopCloser(bytes.NewReader(content)), err
	}}}
}
