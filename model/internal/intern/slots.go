package intern

// spareSlots bounds how many zeroed tables are kept. A sync.Pool would drop them at
// each collection, and a step would then pay for a table as large as the collection.
var spareSlots = make(chan []uint32, 4)

// TakeSlots returns at least n zeros, for mapping ids to positions.
func TakeSlots(n int) []uint32 {
	select {
	case slots := <-spareSlots:
		if len(slots) >= n {
			return slots
		}
	default:
	}
	return make([]uint32, n+n/8)
}

// ReturnSlots offers a table for reuse. The caller has set it to zeros again.
func ReturnSlots(slots []uint32) {
	select {
	case spareSlots <- slots:
	default:
	}
}
