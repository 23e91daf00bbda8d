package atomicfile

import (
	"os"
	"path/filepath"
	"strings"
)

// removeLeftovers removes the temporary files in a folder whose writers were killed. One that
// cannot be removed, such as another user's, stays.
func removeLeftovers(folder string, spare func(path string) bool) {
	children, _ := os.ReadDir(folder) // if the folder is at fault, writing to it will say so
	for _, child := range children {
		path := filepath.Join(folder, child.Name())
		if isTemporary(child.Name()) && child.Type().IsRegular() && !spare(path) {
			removeUnclaimed(path)
		}
	}
}

func isTemporary(name string) bool {
	const base32 = "ABCDEFGHIJKLMNOPQRSTUVWXYZ234567"
	random, has := strings.CutPrefix(name, TemporaryPrefix)
	return has && len(random) == randomLetters && strings.Trim(random, base32) == ""
}
