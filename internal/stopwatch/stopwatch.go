// Package stopwatch times what may take only microseconds.
package stopwatch

import "time"

// A Watch has been running since Start.
type Watch struct{ start time.Duration }

// Start starts a Watch.
func Start() Watch { return Watch{now()} }

// Elapsed returns the time since Start.
func (w Watch) Elapsed() time.Duration { return now() - w.start }
