// Package supervise lets the command watch over bench.Tune from another process, which can end a trial that hangs and
// survives one that crashes. It travels in a context, as net's tracing does, so that bench exports nothing for it.
package supervise

import "context"

// A Supervisor is told what a search is about to do, and tells it what earlier processes have found. Trial is
// bench.Trial, which this package cannot import.
type Supervisor[Trial any] struct {
	// Trials are those of earlier processes, which have saved them. One that has ended its process is yet to be saved,
	// and has only its Config, Failed and Reason.
	Trials []Trial

	// Begin is called before each build and each run of a kernel. The trial has its Config, and in Failed the stage.
	Begin func(Trial)
}

type key struct{}

// With returns a context that carries s.
func With[Trial any](ctx context.Context, s *Supervisor[Trial]) context.Context {
	return context.WithValue(ctx, key{}, s)
}

// From returns the context's Supervisor, or nil.
func From[Trial any](ctx context.Context) *Supervisor[Trial] {
	s, _ := ctx.Value(key{}).(*Supervisor[Trial])
	return s
}
