package packed

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"
)

func TestAListGivesBackItsNumbers(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	extremes := []int64{math.MinInt64, math.MinInt64 / 1000 * 1000, -1, 0, math.MaxInt64 / 1000 * 1000, math.MaxInt64}
	for round := range 3000 {
		numbers, shift := make([]int64, random.IntN(3*blockSize)), random.IntN(65)
		for i := range numbers {
			numbers[i] = int64(random.Uint64()) >> shift
			if round%5 == 0 && random.IntN(100) == 0 {
				numbers[i] = extremes[random.IntN(len(extremes))]
			}
			if round%3 == 0 {
				numbers[i] -= numbers[i] % 1000
			}
		}
		if round%2 == 0 {
			slices.Sort(numbers)
		}
		var b Builder
		for _, number := range numbers {
			b.Append(number)
		}
		for _, list := range []*List{b.Finish(), Of(numbers)} {
			if got := list.Slice(0, list.Len()); !slices.Equal(got, numbers) {
				t.Fatalf("round %d: got %v, want %v", round, got, numbers)
			}
		}
	}
}

func TestTimesTakeOnlyTheBitsOfTheirJitter(t *testing.T) {
	random, times := rand.New(rand.NewPCG(1, 2)), make([]int64, blockSize)
	for i := range times {
		times[i] = 1.7e18 + int64(i)*1e6 + random.Int64N(100)*1e3
	}
	// The line may miss by the jitter of its ends, and by less than one unit for each step.
	if width := pack(times).width; width > 9 {
		t.Errorf("a jitter of 100 µs takes %d bits", width)
	}
}
