package oclrun_test

import (
	"runtime"
	"testing"

	"github.com/oclrun/oclrun"
	"github.com/oclrun/oclrun/internal/ocltest"
)

// These helpers put calls in a known order without a clock.

// holdLaunch stops the next launch until release is called, and closes held when it has begun.
func holdLaunch(t *testing.T) (held <-chan struct{}, release func()) {
	reached, released := make(chan struct{}), make(chan struct{})
	t.Cleanup(ocltest.Watch(ocltest.Launch, func(n int) {
		if n == 1 {
			close(reached)
			<-released
		}
	}))
	return reached, func() { close(released) }
}

// inBackground returns a channel that gets f's result.
func inBackground(f func() error) <-chan error {
	result := make(chan error, 1)
	go func() { result <- f() }()
	return result
}

// awaitWaiting returns when so many calls wait.
func awaitWaiting(rt *oclrun.Runtime, n int) {
	for rt.Stats().Waiting != int64(n) {
		runtime.Gosched()
	}
}
