package linked

import (
	"testing"

	"flamebook/model"
	"flamebook/testdata/kit"
)

func TestStacks(t *testing.T) {
	names := []string{"b", "", "a", "orphan", "x", "y"}
	callers := []int{2, None, 1, 9, 5, 4}
	b := model.NewBuilder(100, 100)
	stacks := New(b, len(names), func(row int) (int, model.FrameID) {
		if names[row] == "" {
			return callers[row], 0
		}
		return callers[row], b.Named(b.Text(names[row]))
	})
	for _, want := range []struct {
		row   int
		names string
	}{{0, "a;b"}, {2, "a"}, {0, "a;b"}, {3, Lost + ";orphan"}, {4, Lost + ";y;x"}, {6, Lost}, {-2, Lost}} {
		kit.Equal(t, want.names, stacks.At(want.row), kit.Push(b, want.names))
	}
	kit.Equal(t, "a row without a frame", stacks.At(1), 0)
	kit.Equal(t, "no row", stacks.At(None), 0)
}
