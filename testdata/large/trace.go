package large

import (
	"io"
	"math/rand/v2"
)

// Trace writes trace JSON of at least size bytes as PyTorch does: complete events with args,
// nested a few deep, each written when it ends. It returns how many there are.
func Trace(w io.Writer, size int64) (events int, err error) {
	const threads, operators, deepest = 4, 300, 6
	random, out := rand.New(rand.NewPCG(8, 2)), newJSONWriter(w)
	var now [threads]int64 // nanoseconds
	var call func(thread, operator, depth int)
	call = func(thread, operator, depth int) {
		start := now[thread]
		for callee := range random.IntN(4) * min(1, deepest-depth) {
			now[thread] += 200 + random.Int64N(3000)
			call(thread, (7*operator+callee+1)%operators, depth+1)
		}
		now[thread] += 200 + random.Int64N(30_000)
		duration := now[thread] - start
		out.separate(events)
		out.printf("\n"+`{"ph":"X","cat":"cpu_op","name":"aten::operator%d","pid":4100,"tid":%d,"ts":%d.%03d,"dur":%d.%03d,`,
			operator, 4100+thread, 5_400_000_000+start/1000, start%1000, duration/1000, duration%1000)
		out.printf(`"args":{"External id":%d,"Record function id":0,"Input Dims":[[%d,768]],"Ev Idx":%[1]d}}`, events, 1+random.IntN(512))
		events++
	}
	out.printf(`{"schemaVersion":1,"traceEvents":[`)
	for out.written < size && out.err == nil {
		thread := random.IntN(threads)
		now[thread] += random.Int64N(50_000)
		call(thread, popular(random, operators), 0)
	}
	out.printf("\n]}\n")
	return events, out.flush()
}
