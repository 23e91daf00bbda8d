package query

// objectDetails lists the objects behind the selected frame of a heap snapshot.
func (a *Answer) objectDetails() []Detail { return nil }
