package query

import (
	"context"
	"errors"
	"reflect"
	"sync/atomic"

	"flamebook/model"
)

// A stage is one step on the way to a screen. It is a struct that holds all that the step
// depends on, with a method compute that reads nothing else. So the input is also the cache
// key, and a field cannot be used without being compared.
type stage[Out any] interface {
	compute(context.Context) (Out, error)
}

// A quickStage is a stage that cannot fail, and is too short to be worth cancelling.
type quickStage[Out any] interface {
	compute() Out
}

// A memo keeps the last result of a quick stage.
type memo[In quickStage[Out], Out any] struct {
	input  In
	output Out
	filled bool
}

func (m *memo[In, Out]) get(input In) Out {
	if !m.filled || !sameInput(m.input, input) {
		m.output, m.filled = input.compute(), true
	}
	m.input = input // an equal input with other slices is then recognised by their addresses
	return m.output
}

// A cache keeps the last result of a stage.
type cache[In stage[Out], Out any] struct {
	input  In
	result *lazy[Out]
}

// of returns the result for an input, without computing it yet.
func (c *cache[In, Out]) of(input In) *lazy[Out] {
	if c.result == nil || !sameInput(c.input, input) {
		c.result = newLazy[Out](input)
	}
	c.input = input
	return c.result
}

func (c *cache[In, Out]) get(ctx context.Context, input In) (Out, error) {
	return c.of(input).get(ctx)
}

func (c *cache[In, Out]) clear() { *c = cache[In, Out]{} }

// A lazy is a stage's result, computed when it is first needed. Any goroutine may ask for it.
type lazy[Out any] struct {
	stage stage[Out]
	busy  chan struct{} // a lock for which the wait can be cancelled
	done  atomic.Bool
	value Out
	err   error
}

func newLazy[Out any](input stage[Out]) *lazy[Out] {
	return &lazy[Out]{stage: input, busy: make(chan struct{}, 1)}
}

// get keeps a failure as it does a value, but not a cancellation.
func (l *lazy[Out]) get(ctx context.Context) (Out, error) {
	if l.done.Load() {
		return l.value, l.err
	}
	var none Out
	select {
	case l.busy <- struct{}{}:
		defer func() { <-l.busy }()
	case <-ctx.Done():
		return none, ctx.Err()
	}
	if l.done.Load() {
		return l.value, l.err
	}
	var value Out
	err := model.WithinMemory(ctx, "this view", func(ctx context.Context) (err error) {
		value, err = l.stage.compute(ctx)
		return err
	})
	if err != nil && errors.Is(err, ctx.Err()) {
		return none, err
	}
	if _, refused := errors.AsType[*model.MemoryError](err); refused {
		value = none
	}
	l.value, l.err, l.stage = value, err, nil
	l.done.Store(true)
	return value, err
}

// sameInput compares pointers by identity, since they lead to results that never change, and
// all else by value. Unlike ==, it can compare the view state's lists.
func sameInput[In any](a, b In) bool {
	pair := &[2]In{a, b}
	return sameValue(reflect.ValueOf(&pair[0]).Elem(), reflect.ValueOf(&pair[1]).Elem())
}

func sameValue(a, b reflect.Value) bool {
	switch a.Kind() {
	case reflect.Struct:
		for i := range a.NumField() {
			if !sameValue(a.Field(i), b.Field(i)) {
				return false
			}
		}
		return true
	case reflect.Slice:
		if a.Len() != b.Len() {
			return false
		}
		if a.Pointer() == b.Pointer() {
			return true
		}
		for i := range a.Len() {
			if !sameValue(a.Index(i), b.Index(i)) {
				return false
			}
		}
		return true
	}
	return a.Equal(b)
}
