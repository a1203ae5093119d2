// Package gate lets a resource be closed while it is in use: the release waits for the last user.
package gate

import "sync"

// A Gate counts the users of a resource. The zero value is open.
type Gate struct {
	mu       sync.Mutex
	users    int
	release  func()
	released chan struct{} // made by the first Close
}

// Enter adds a user and returns true, unless the gate is closed.
func (g *Gate) Enter() bool {
	g.mu.Lock()
	defer g.mu.Unlock()
	if g.released != nil {
		return false
	}
	g.users++
	return true
}

// Leave removes a user.
func (g *Gate) Leave() {
	g.mu.Lock()
	g.users--
	last := g.users == 0 && g.released != nil
	g.mu.Unlock()
	if last {
		g.release()
		close(g.released)
	}
}

// Close admits no more users, and has release called when none is left. The channel is closed after that. Only the
// first Close's release is called.
func (g *Gate) Close(release func()) <-chan struct{} {
	g.mu.Lock()
	first := g.released == nil
	if first {
		g.release, g.released = release, make(chan struct{})
		g.users++
	}
	g.mu.Unlock()
	if first {
		g.Leave()
	}
	return g.released
}

// Closed reports whether Close has been called.
func (g *Gate) Closed() bool {
	g.mu.Lock()
	defer g.mu.Unlock()
	return g.released != nil
}
