package view

// Part is a stretch of a width, by the shares that are cut off its two ends. The zero value is the whole.
type Part struct {
	Left  float64 `json:"left"`
	Right float64 `json:"right"`
}

const narrowestPart = 1e-6

// Width returns the share that is left.
func (p Part) Width() float64 { return min(1, max(narrowestPart, 1-p.Left-p.Right)) }

func partFrom(left, width float64) Part {
	if width > 0.999 {
		return Part{}
	}
	left = min(max(0, left), 1-width)
	return Part{left, 1 - width - left}
}

// Magnify narrows the part by a factor, about a place in it from 0 to 1.
func (p Part) Magnify(factor, place float64) Part {
	width := max(narrowestPart, p.Width()/factor)
	return partFrom(p.Left+place*(p.Width()-width), width)
}

// Pan moves the part to the right by a share of its own width.
func (p Part) Pan(share float64) Part { return partFrom(p.Left+share*p.Width(), p.Width()) }
