package view

import "slices"

// historyLength bounds how far back one can go.
const historyLength = 200

// History is the states before and after the present one.
type History struct {
	past, future []State
	run          string
}

// Leave notes a state that is being left. Changes of the same run, such as the letters
// of one filter, are undone together; an empty run stands alone.
func (h *History) Leave(state State, run string) {
	if run == "" || run != h.run {
		h.past = append(h.past, state)
		h.past = slices.Delete(h.past, 0, max(0, len(h.past)-historyLength))
	}
	h.future, h.run = nil, run
}

// Back returns the state before the present one, or the present one if there is none.
func (h *History) Back(present State) State { return h.move(&h.past, &h.future, present) }

// Forward undoes Back.
func (h *History) Forward(present State) State { return h.move(&h.future, &h.past, present) }

func (h *History) move(from, to *[]State, present State) State {
	if len(*from) == 0 {
		return present
	}
	last := len(*from) - 1
	state := (*from)[last]
	*from, *to, h.run = (*from)[:last], append(*to, present), ""
	return state
}
