package flame

import "slices"

// minima finds the nearest of a list's numbers that is below a bound, in logarithmic time. Level 0 is
// the list, and each further level has the least of each block of the level before.
type minima [][]int32

const minimaBlock = 16

func newMinima(numbers []int32) minima {
	m := minima{numbers}
	for len(numbers) > minimaBlock {
		least := make([]int32, 0, len(numbers)/minimaBlock+1)
		for block := range slices.Chunk(numbers, minimaBlock) {
			least = append(least, slices.Min(block))
		}
		m, numbers = append(m, least), least
	}
	return m
}

// next returns the first position from the given one on whose number is below the bound, or the list's length.
func (m minima) next(at int, bound int32) int {
	for level := 0; at < len(m[level]); {
		switch below := m[level][at] < bound; {
		case below && level == 0:
			return at
		case below:
			level, at = level-1, at*minimaBlock
		case (at+1)%minimaBlock == 0 && level+1 < len(m):
			level, at = level+1, (at+1)/minimaBlock
		default:
			at++
		}
	}
	return len(m[0])
}

// previous returns the last position up to the given one whose number is below the bound, or -1.
func (m minima) previous(at int, bound int32) int {
	for level := 0; at >= 0; {
		switch below := m[level][at] < bound; {
		case below && level == 0:
			return at
		case below:
			level, at = level-1, min((at+1)*minimaBlock, len(m[level-1]))-1
		case at%minimaBlock == 0 && level+1 < len(m):
			level, at = level+1, at/minimaBlock-1
		default:
			at--
		}
	}
	return -1
}
