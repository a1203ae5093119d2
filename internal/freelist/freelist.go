// Package freelist keeps objects that are costly to make, such as queues, for reuse.
package freelist

import (
	"context"
	"sync"
)

// A List lends up to a limit of objects that it makes on demand, the most recently used first.
type List[T any] struct {
	create   func() (T, error)
	mu       sync.Mutex
	returned sync.Cond
	idle     []T
	unmade   int
}

// New returns a list that makes at most limit objects.
func New[T any](limit int, create func() (T, error)) *List[T] {
	l := &List[T]{create: create, unmade: limit}
	l.returned.L = &l.mu
	return l
}

// Get returns an object, and waits if all are in use.
func (l *List[T]) Get() (T, error) { return l.GetContext(context.Background()) }

// GetContext is Get with a wait that ends if ctx does.
func (l *List[T]) GetContext(ctx context.Context) (none T, err error) {
	l.mu.Lock()
	if len(l.idle) == 0 && l.unmade == 0 {
		if err := l.await(ctx); err != nil {
			l.mu.Unlock()
			return none, err
		}
	}
	if last := len(l.idle) - 1; last >= 0 {
		defer l.mu.Unlock()
		object := l.idle[last]
		l.idle = l.idle[:last]
		return object, nil
	}
	l.unmade--
	l.mu.Unlock()
	object, err := l.create()
	if err != nil {
		l.mu.Lock()
		defer l.mu.Unlock()
		l.unmade++
		l.returned.Signal()
	}
	return object, err
}

// await waits, with the lock, until there is an object to be had.
func (l *List[T]) await(ctx context.Context) error {
	defer context.AfterFunc(ctx, func() {
		l.mu.Lock()
		defer l.mu.Unlock()
		l.returned.Broadcast()
	})()
	for len(l.idle) == 0 && l.unmade == 0 {
		if err := ctx.Err(); err != nil {
			return err
		}
		l.returned.Wait()
	}
	return nil
}

// Put gives an object back.
func (l *List[T]) Put(object T) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.idle = append(l.idle, object)
	l.returned.Signal()
}

// Release releases the objects, none of which may be in use.
func (l *List[T]) Release(release func(T)) {
	l.mu.Lock()
	defer l.mu.Unlock()
	for _, object := range l.idle {
		release(object)
	}
	l.idle = nil
}
