package export

import (
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"

	"flamebook/model"
)

// writeFolded writes one count for each stack, or for a comparison the baseline's and then the new one.
func writeFolded(w io.Writer, j *job) error {
	sides, err := j.sides()
	if err != nil {
		return err
	}
	names := map[model.FunctionID]string{}
	counts := map[string][2]int64{}
	var line []byte
	for i, side := range sides {
		j.eachStack(side.Sum, func(functions []model.FunctionID, units int64) {
			line = line[:0]
			for _, function := range functions {
				if names[function] == "" {
					names[function] = strings.ReplaceAll(OneLine(j.Lens.Collection.Name(function)), ";", ":")
				}
				line = append(append(line, ';'), names[function]...)
			}
			both := counts[string(line[1:])]
			both[i] += units
			counts[string(line[1:])] = both
		})
	}
	for _, stack := range slices.Sorted(maps.Keys(counts)) {
		if counts[stack] == [2]int64{} {
			continue
		}
		text := stack
		if strings.HasPrefix(stack, "#") {
			text = "_" + stack
			j.notef("a first frame that begins with # would be read as a comment, so it got a _ in front")
		}
		for i, side := range sides {
			text += " " + side.Amount(counts[stack][i]).String()
		}
		if _, err := fmt.Fprintln(w, text); err != nil {
			return err
		}
	}
	return nil
}
