package move

import "sync"

// A stock lends up to a limit of things that it makes on demand, the most recently used first.
type stock[T any] struct {
	create   func() (T, error)
	mu       sync.Mutex
	returned sync.Cond
	idle     []T
	unmade   int
}

func (s *stock[T]) init(limit int, create func() (T, error)) {
	s.create, s.unmade, s.returned.L = create, limit, &s.mu
}

func (s *stock[T]) get() (T, error) {
	s.mu.Lock()
	for len(s.idle) == 0 && s.unmade == 0 {
		s.returned.Wait()
	}
	if last := len(s.idle) - 1; last >= 0 {
		defer s.mu.Unlock()
		thing := s.idle[last]
		s.idle = s.idle[:last]
		return thing, nil
	}
	s.unmade--
	s.mu.Unlock()
	thing, err := s.create()
	if err != nil {
		s.mu.Lock()
		defer s.mu.Unlock()
		s.unmade++
		s.returned.Signal()
	}
	return thing, err
}

func (s *stock[T]) put(thing T) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.idle = append(s.idle, thing)
	s.returned.Signal()
}
