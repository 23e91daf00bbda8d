package activity

import "slices"

// Peak returns the rate that is to fill the height of tracks with one scale. That is the highest,
// unless a rare spike would flatten all else. It does not follow the zoom, so heights keep their meaning.
func Peak(length int64, indexes ...*Index) float64 {
	const bins, enough, usual, spike = 256, 20_000, 0.95, 3
	var highest float64
	var rates []float64
	stride, seen := len(indexes)*bins/enough+1, 0
	for _, index := range indexes {
		for _, rate := range index.Rates(Cover(0, length, bins)) {
			if rate == 0 {
				continue
			}
			if seen%stride == 0 {
				rates = append(rates, rate)
			}
			highest, seen = max(highest, rate), seen+1
		}
	}
	if len(rates) == 0 {
		return 0
	}
	slices.Sort(rates)
	return min(highest, spike*rates[int(usual*float64(len(rates)))])
}
