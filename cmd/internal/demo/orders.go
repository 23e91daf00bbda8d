package main

import (
	"sync"
	"time"
)

// takeOrders starts a round's connections and orders, and returns how to close the connections.
// An order waits for the warehouse without a timeout, so it never ends if that is silent.
func (s *shop) takeOrders(warehouseSilent bool) (hangUp func()) {
	var connections sync.WaitGroup
	closed, confirmed := make(chan struct{}), make(chan struct{})
	for range 60 + s.random.IntN(20) {
		connections.Go(func() { awaitRequest(closed) })
	}
	for range 15 + s.random.IntN(10) {
		go notifyWarehouse(confirmed)
	}
	if !warehouseSilent {
		close(confirmed)
	}
	time.Sleep(20 * time.Millisecond) // until each has ended or blocked
	return func() {
		close(closed)
		connections.Wait()
	}
}

func awaitRequest(closed <-chan struct{}) { <-closed }

func notifyWarehouse(confirmed <-chan struct{}) { <-confirmed }
