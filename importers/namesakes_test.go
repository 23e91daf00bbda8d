package importers

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"flamebook/model"
	"flamebook/testdata/kit"
)

// loadIn is a profile with one sample of a function called load in each of some files.
func loadIn(files ...string) string {
	var frames, samples, weights []string
	for i, name := range files {
		frames = append(frames, fmt.Sprintf(`{"name":"load","file":%q}`, name))
		samples, weights = append(samples, fmt.Sprintf("[%d]", i)), append(weights, "1")
	}
	return fmt.Sprintf(`{"shared":{"frames":[%s]},"profiles":[{"type":"sampled","unit":"none","samples":[%s],"weights":[%s]}]}`,
		strings.Join(frames, ","), strings.Join(samples, ","), strings.Join(weights, ","))
}

func TestAFunctionIsOneWhateverNamesakesItsRunsHave(t *testing.T) {
	runs := []string{
		loadIn("/v1/cart/models.py"),
		loadIn("/v2/cart/models.py", "/lib/pickle.py"),
		loadIn(`C:\v3\cart\models.py`, `C:\v3\shop\models.py`),
	}
	for _, order := range [][]int{{0, 1, 2}, {0, 2, 1}, {1, 0, 2}, {1, 2, 0}, {2, 0, 1}, {2, 1, 0}} {
		var files []kit.File
		for i, run := range order {
			files = append(files, file(fmt.Sprint(i), runs[run]))
		}
		c := openPaths(t, folderOf(t, "in", files...))
		samples := map[model.FunctionID]int64{}
		for _, e := range c.Entries {
			kit.Lens(t, c, "samples").Each(e, 1, func(stack model.StackID, _ model.LabelsID, value int64) {
				_, function := c.Path(c.PathOf(stack))
				samples[function] += value
			})
		}
		var got []string
		for function, count := range samples {
			path := strings.Split(strings.ReplaceAll(c.Function(function).File, `\`, "/"), "/")
			got = append(got, fmt.Sprint(path[len(path)-2], " ", count))
		}
		slices.Sort(got)
		kit.Equal(t, fmt.Sprint("in the order ", order), got, []string{"cart 3", "lib 1", "shop 1"})
	}
}
