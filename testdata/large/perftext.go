// Package large writes inputs that are too large to keep, for benchmarks. Each generator
// is seeded, so it always writes the same bytes.
package large

import (
	"fmt"
	"io"
	"math/rand/v2"
	"slices"
	"strings"
)

// PerfText writes at least size bytes of what perf script prints for a busy C++ server:
// 48 threads, stacks of about 20 frames, and a third of the samples in the kernel.
func PerfText(w io.Writer, size int64) (samples int, err error) {
	const processes, threadsEach, cpus = 4, 12, 16
	random := rand.New(rand.NewPCG(6, 1))
	user := newPerfCode(random, 4000, 0x401000, "/srv/shop/bin/server", "/usr/lib/x86_64-linux-gnu/libc.so.6", "/srv/shop/lib/libstore.so")
	kernel := newPerfCode(random, 600, 0xffffffff81000000, "[kernel.kallsyms]")
	micros := int64(86_400e6)
	var text []byte
	var chain []string
	for written := int64(0); written < size; written, samples = written+int64(len(text)), samples+1 {
		process, thread := random.IntN(processes), random.IntN(threadsEach)
		pid := 31_000 + 100*process
		micros += 1 + random.Int64N(120)
		text = fmt.Appendf(text[:0], "worker %d %5d/%-5d [%03d] %5d.%06d: %10d cycles:P: \n",
			thread, pid, pid+thread, random.IntN(cpus), micros/1e6, micros%1e6, 2_000_000+random.IntN(1_000_000))
		chain = user.walk(random, chain[:0], thread%3, 8+random.IntN(20))
		if random.IntN(3) == 0 {
			chain = kernel.walk(random, chain, 0, 3+random.IntN(8))
		}
		for _, line := range slices.Backward(chain) {
			text = append(text, line...)
		}
		text = append(text, '\n')
		if _, err := w.Write(text); err != nil {
			return samples, err
		}
	}
	return samples, nil
}

// perfCode is a program's call graph.
type perfCode []perfFunction

// perfFunction has a frame line for each of its instructions. The first ones are calls.
type perfFunction struct {
	lines   []string
	callees []int
}

func newPerfCode(random *rand.Rand, functions int, base uint64, modules ...string) perfCode {
	const instructions, calls, functionSize = 12, 4, 0x200
	words := strings.Fields("cart order price stock cache index page queue token route batch ledger")
	verbs := strings.Fields("load store parse flush merge scan find update encode check")
	code := make(perfCode, functions)
	for i := range code {
		noun, verb, module := words[random.IntN(len(words))], verbs[random.IntN(len(verbs))], modules[random.IntN(len(modules))]
		name := fmt.Sprintf("%s_%s_%d", verb, noun, i)
		if strings.HasPrefix(module, "/srv/") {
			name = fmt.Sprintf("shop::%s::Table<%s_%d>::%s", words[i%len(words)], noun, i, verb)
		}
		for range instructions {
			offset := uint64(random.IntN(functionSize))
			code[i].lines = append(code[i].lines, fmt.Sprintf("\t%16x %s+%#x (%s)\n", base+uint64(i)*functionSize+offset, name, offset, module))
		}
		for range calls {
			code[i].callees = append(code[i].callees, random.IntN(functions))
		}
	}
	return code
}

// walk appends a stack from the root. Most calls follow a function's hot path.
func (code perfCode) walk(random *rand.Rand, chain []string, at, depth int) []string {
	for range depth - 1 {
		call := 0
		if random.IntN(8) == 0 {
			call = random.IntN(len(code[at].callees))
		}
		chain, at = append(chain, code[at].lines[call]), code[at].callees[call]
	}
	return append(chain, code[at].lines[random.IntN(len(code[at].lines))])
}
