package oclrun

import (
	"context"

	"github.com/oclrun/oclrun/internal/engine"
)

// A Job is a kernel that runs in the background. The runtime owns it until it ends, so it may be dropped.
type Job engine.Job

// Start is Run without the wait. It checks the arguments and takes the by-value ones before it returns; slices and
// the like belong to the job until Wait reports its end.
//
// Whatever uses a Buffer is ordered after the jobs that were started on it before, unless both only read it. If a job
// fails, the later jobs on the Buffers that it should have written fail without running, and the next call that waits on
// one of them (Run, Read, Close and so on) reports why.
func Start[K Code, S Size](kernel K, size S, args ...any) (*Job, error) {
	return StartContext(context.Background(), kernel, size, args...)
}

// StartContext is Start for a job that is dropped if ctx ends before its launch. The job then ends at once with ctx's error,
// and has changed nothing: later work on its Buffers goes on as if it had never been started.
func StartContext[K Code, S Size](ctx context.Context, kernel K, size S, args ...any) (*Job, error) {
	c, err := begin(ctx, kernel)
	if err != nil {
		return nil, err
	}
	job, err := c.Bind(requestOf(size), args).Start()
	return (*Job)(job), err
}

// Wait waits for the job to end, and returns its failure. If ctx ends first, Wait returns ctx's error at once: the job
// goes on, and may be waited for again.
func (j *Job) Wait(ctx context.Context) error { return (*engine.Job)(j).Wait(ctx) }
