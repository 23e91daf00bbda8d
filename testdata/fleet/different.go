package fleet

import (
	"fmt"
	"math/rand/v2"
	"time"

	"github.com/google/pprof/profile"
)

// WriteDifferent writes count profiles, each of a program of its own with 100 functions.
func WriteDifferent(path string, count int) error {
	random := rand.New(rand.NewPCG(seed, 1))
	return writeArchive(path, count, func(i int) (string, *profile.Profile) {
		return fmt.Sprintf("program-%05d.pb.gz", i), program(i, random)
	})
}

// program has a random call tree, with some samples in each function.
func program(number int, random *rand.Rand) *profile.Profile {
	const functions = 100
	p := &profile.Profile{
		SampleType: []*profile.ValueType{{Type: "samples", Unit: "count"}, {Type: "cpu", Unit: "nanoseconds"}},
		PeriodType: &profile.ValueType{Type: "cpu", Unit: "nanoseconds"},
		Period:     period, TimeNanos: start.UnixNano(), DurationNanos: int64(30 * time.Second),
	}
	for i := range uint64(functions) {
		function := &profile.Function{ID: i + 1, Name: fmt.Sprintf("program%d.function%d", number, i)}
		stack := []*profile.Location{{ID: i + 1, Line: []profile.Line{{Function: function}}}}
		if i > 0 {
			stack = append(stack, p.Sample[random.IntN(len(p.Sample))].Location...)
		}
		count := 1 + random.Int64N(10)
		p.Function, p.Location = append(p.Function, function), append(p.Location, stack[0])
		p.Sample = append(p.Sample, &profile.Sample{Location: stack, Value: []int64{count, count * period}})
	}
	return p
}
