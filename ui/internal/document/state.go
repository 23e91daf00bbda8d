package document

import (
	"flamebook/model/query"
	"flamebook/model/view"
)

// State returns what the user has chosen. While a request is pending it is ahead of the screen's.
func (d *Document) State() view.State { return d.state }

// Commit makes a state the present one, and lets Back return to the one before. Commits in
// a row with the same gesture, such as the letters of a filter, are one step in the history.
// One with an empty gesture is always a step of its own.
func (d *Document) Commit(state view.State, gesture string) {
	if d.screen != nil && !state.Equal(d.state) {
		d.history.Leave(d.state, gesture)
		d.SetWithoutHistory(state)
	}
}

// SetWithoutHistory is Commit for what is not worth going back to, such as a scroll.
func (d *Document) SetWithoutHistory(state view.State) {
	d.state, d.unchosen = state, nil
	d.message = query.Cell{}
	d.ask(query.Stay)
}

// Seek lets the engine choose the next state, such as the one at the next match.
func (d *Document) Seek(seek query.Seek) {
	d.history.Leave(d.state, "")
	d.unchosen = nil
	d.ask(seek)
}

// ResetView goes back to the view that the collection would open on.
func (d *Document) ResetView() {
	d.history.Leave(d.state, "")
	d.unchosen = &view.State{}
	d.ask(query.Stay)
}

// Back returns to the state before the present one, if there is one.
func (d *Document) Back() { d.SetWithoutHistory(d.history.Back(d.state)) }

// Forward undoes Back.
func (d *Document) Forward() { d.SetWithoutHistory(d.history.Forward(d.state)) }
