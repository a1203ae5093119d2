// Package gate lets a resource be closed while it is in use: the release waits for the last user.
package gate

import (
	"errors"
	"sync"
	"sync/atomic"
)

// ErrClosed is wrapped by the error for any use of something that has been closed.
var ErrClosed = errors.New("closed")

// A Gate counts the users of a resource. The zero value is open.
type Gate struct {
	state    atomic.Int64 // the users, plus shut
	closing  sync.Once
	release  func()
	released chan struct{} // made by the first Close
}

const shut = 1 << 62

// Enter adds a user and returns true, unless the gate is closed.
func (g *Gate) Enter() bool {
	for {
		state := g.state.Load()
		if state >= shut {
			return false
		}
		if g.state.CompareAndSwap(state, state+1) {
			return true
		}
	}
}

// Join adds a user on behalf of one that has entered, even if the gate has been closed since.
func (g *Gate) Join() { g.state.Add(1) }

// Leave removes a user.
func (g *Gate) Leave() {
	if g.state.Add(-1) == shut {
		g.release()
		close(g.released)
	}
}

// Close admits no more users, and has release called when none is left. The channel is closed after that. Only the
// first Close's release is called.
func (g *Gate) Close(release func()) <-chan struct{} {
	first := false
	g.closing.Do(func() {
		first, g.release, g.released = true, release, make(chan struct{})
		g.state.Add(shut + 1)
	})
	if first {
		g.Leave()
	}
	return g.released
}

// Closed reports whether Close has been called.
func (g *Gate) Closed() bool { return g.state.Load() >= shut }
