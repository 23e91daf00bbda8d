package large

import (
	"bufio"
	"fmt"
	"io"
	"math/rand/v2"
	"strconv"
)

// CPUProfile writes a .cpuprofile of at least size bytes as Node does: a call tree that
// takes a third of it, and samples a millisecond apart, a few of them out of order.
func CPUProfile(w io.Writer, size int64) (samples int, err error) {
	const bytesPerNode, functions = 600, 20_000
	random, out := rand.New(rand.NewPCG(8, 1)), newJSONWriter(w)
	tree := growCallTree(random, int(size/bytesPerNode)+4)
	out.printf(`{"nodes":[`)
	children := make([][]int, len(tree.callers))
	for node, caller := range tree.callers[1:] {
		children[caller] = append(children[caller], node+1)
	}
	for node := range tree.callers {
		out.separate(node)
		function := popular(random, functions)
		if name := map[int]string{0: "(root)", 1: "(program)", 2: "(garbage collector)"}[node]; name != "" {
			out.printf(`{"id":%d,"callFrame":{"functionName":%q,"scriptId":"0","url":"","lineNumber":-1,"columnNumber":-1}`, node+1, name)
		} else {
			out.printf(`{"id":%d,"callFrame":{"functionName":"handleOrder%d","scriptId":"%d",`, node+1, function, function/20)
			out.printf(`"url":"file:///srv/shop/lib/module%d.js","lineNumber":%d,"columnNumber":%d}`, function/20, function%20*17, function%31)
		}
		out.printf(`,"hitCount":%d`, random.IntN(40))
		if len(children[node]) > 0 {
			out.list(`,"children":`, len(children[node]), func(i int) int { return children[node][i] + 1 })
		} else {
			out.printf(`,"positionTicks":[{"line":%d,"ticks":%d}]`, function%20*17+3, 1+random.IntN(40))
		}
		out.printf("}")
	}

	const bytesPerDelta = 5
	out.printf(`],"startTime":745771672,"samples":[`)
	for node := 1; out.written+int64(samples)*(bytesPerDelta-1) < size && out.err == nil; samples++ {
		node = tree.next(random, node)
		out.separate(samples)
		out.number(node + 1)
	}
	elapsed := 0
	out.list(`],"timeDeltas":`, samples, func(int) int {
		delta := 1020 + random.IntN(120)
		if random.IntN(300) == 0 {
			delta = -100 - random.IntN(100)
		}
		elapsed += delta
		return delta
	})
	out.printf(`,"endTime":%d}`, 745771672+elapsed+1000)
	return samples, out.flush()
}

// callTree gives each node's caller. Node 0 is the root, and 1 and 2 call nothing.
type callTree struct{ callers []int }

// growCallTree adds chains of calls below nodes that are already there, as new stacks do.
func growCallTree(random *rand.Rand, nodes int) callTree {
	callers := []int{0, 0, 0, 0}
	for node := len(callers); node < nodes; node++ {
		caller := node - 1
		if random.IntN(4) == 0 {
			caller = 3 + random.IntN(node-3)
		}
		callers = append(callers, caller)
	}
	return callTree{callers}
}

// next picks the node of the sample after one: often the same, else anywhere.
func (t callTree) next(random *rand.Rand, node int) int {
	switch n := random.IntN(100); {
	case n < 4:
		return 1 + n%2
	case n < 35 && node > 2:
		return node
	}
	return 3 + popular(random, len(t.callers)-3)
}

// popular picks a number below n, and favours the low ones.
func popular(random *rand.Rand, n int) int { return random.IntN(1 + random.IntN(n)) }

// jsonWriter counts what it writes, and keeps the first error.
type jsonWriter struct {
	out     *bufio.Writer
	written int64
	err     error
}

func newJSONWriter(w io.Writer) *jsonWriter { return &jsonWriter{out: bufio.NewWriter(w)} }

func (w *jsonWriter) write(text []byte) {
	_, w.err = w.out.Write(text) // the buffer repeats its first error
	w.written += int64(len(text))
}

func (w *jsonWriter) printf(format string, args ...any) {
	w.write(fmt.Appendf(w.out.AvailableBuffer(), format, args...))
}

func (w *jsonWriter) number(n int) {
	w.write(strconv.AppendInt(w.out.AvailableBuffer(), int64(n), 10))
}

// separate writes the comma before every item of a list but the first.
func (w *jsonWriter) separate(position int) {
	if position > 0 {
		w.write(append(w.out.AvailableBuffer(), ','))
	}
}

func (w *jsonWriter) list(before string, n int, item func(int) int) {
	w.printf("%s[", before)
	for i := range n {
		w.separate(i)
		w.number(item(i))
	}
	w.printf("]")
}

func (w *jsonWriter) flush() error { return w.out.Flush() }
