package model

import (
	"errors"
	"fmt"
	"math"
	"strings"
)

// Window is a stretch of time that includes both its ends. The zero value is all time.
type Window struct{ From, Until Edge }

// Edge is one end of a window. The zero value leaves that end open.
type Edge struct {
	Set bool
	// OwnClock counts Nanos on each run's own clock, and not from its first timestamp.
	OwnClock bool
	Nanos    int64
}

// ParseWindow reads two edges, each empty or like 1.5s or @15s.
func ParseWindow(from, until string) (w Window, err error) {
	w.From, err = parseEdge(from)
	if err != nil {
		return Window{}, err
	}
	w.Until, err = parseEdge(until)
	if err != nil {
		return Window{}, err
	}
	if w.From.Set && w.Until.Set && w.From.OwnClock == w.Until.OwnClock && w.From.Nanos > w.Until.Nanos {
		return Window{}, errors.New("the time window ends before it begins")
	}
	return w, nil
}

func parseEdge(text string) (Edge, error) {
	if text == "" {
		return Edge{}, nil
	}
	quantity, ownClock := strings.CutPrefix(text, "@")
	amount, err := ParseQuantity(quantity, Nanoseconds)
	if err != nil {
		return Edge{}, fmt.Errorf("time window: %w", err)
	}
	if _, _, err := ParseAmount(quantity); err == nil && amount.Units != 0 {
		return Edge{}, fmt.Errorf("time window: %q needs a unit, such as %ss or %sms", text, text, text)
	}
	nanos, _ := amount.Int()
	return Edge{true, ownClock, nanos}, nil
}

// String writes the edge as ParseWindow reads it.
func (e Edge) String() string {
	if !e.Set {
		return ""
	}
	text := Amount{e.Nanos, 1e9}.String() + "s"
	if e.OwnClock {
		return "@" + text
	}
	return text
}

func (e Edge) on(start, open int64) int64 {
	if !e.Set {
		return open
	}
	if e.OwnClock {
		return e.Nanos
	}
	if time, ok := add(start, e.Nanos); ok {
		return time
	}
	return math.MaxInt64
}

// on places the window on the clock of a run whose first timestamp is start.
func (w Window) on(start int64) span {
	return span{w.From.on(start, allTime.from), w.Until.on(start, allTime.until)}
}
