package query

// memo keeps the last result of one computation, so every cache here is bounded by one value.
type memo[K comparable, V any] struct {
	key   K
	value V
	known bool
}

// madeFrom is the key of what follows from an earlier part and some choices.
type madeFrom[T comparable] struct {
	part    T
	choices string
}

// try keeps no failure, which may be only a cancellation.
func (m *memo[K, V]) try(key K, compute func() (V, error)) (V, error) {
	if m.known && m.key == key {
		return m.value, nil
	}
	*m = memo[K, V]{} // the old value can be collected while the new one is made
	value, err := compute()
	if err == nil {
		*m = memo[K, V]{key, value, true}
	}
	return value, err
}

func (m *memo[K, V]) get(key K, compute func() V) V {
	value, _ := m.try(key, func() (V, error) { return compute(), nil })
	return value
}
