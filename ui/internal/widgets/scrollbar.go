package widgets

import "flamebook/model/paint"

const (
	scrollbarWidth = 10
	shortestThumb  = 24
)

// thumb returns where a scrollbar's thumb lies in a track, given the part in view from 0 to 1.
func thumb(from, to, track float64) (start, length float64) {
	length = min(track, max(shortestThumb, (to-from)*track))
	if hidden := 1 - (to - from); hidden > 0 {
		start = from / hidden * (track - length)
	}
	return start, length
}

// thumbPlace returns how far through its travel, from 0 to 1, a thumb is whose middle is at a point.
func thumbPlace(at, from, to, track float64) float64 {
	_, length := thumb(from, to, track)
	return min(1, max(0, (at-length/2)/max(1, track-length)))
}

// drawThumb draws along the longer side of the track, and not at all if everything is in view.
func (p *picture) drawThumb(track paint.Rect, from, to float64) {
	if to-from >= 1 {
		return
	}
	const inset = 2.5
	if track.Height > track.Width {
		start, length := thumb(from, to, track.Height)
		track = paint.Rect{X: track.X + inset, Y: track.Y + start, Width: track.Width - 2*inset, Height: length}
	} else {
		start, length := thumb(from, to, track.Width)
		track = paint.Rect{X: track.X + start, Y: track.Y + inset, Width: length, Height: track.Height - 2*inset}
	}
	p.Fill(track, paint.Mix(p.palette.Faint, p.palette.Background, 0.45))
}

// wheelRows turns wheel travel into rows, and keeps what is left of a row for the next event.
func wheelRows(carried *float64, travel float32) int {
	const forEachRow = 8 // a notch of a wheel is 25
	*carried -= float64(travel) / forEachRow
	rows := int(*carried)
	*carried -= float64(rows)
	return rows
}
