package oclrun

import (
	"context"
	"errors"

	"github.com/oclrun/oclrun/internal/sched"
)

// A Job is a kernel that runs in the background. The runtime owns it until it ends, so it may be dropped.
type Job struct{ job sched.Job }

// Start is Run without the wait. It checks the arguments and takes the by-value ones before it returns; slices and
// the like belong to the job until Wait reports its end.
//
// Whatever uses a Buffer is ordered after the jobs that were started on it before. If one of them fails, the later
// jobs on its Buffers fail without running, and the next call that waits (Run, Read, Close and so on) reports why.
func Start[K Code, S Size](kernel K, size S, args ...any) (*Job, error) {
	k, c, err := prepare(kernel, size, args)
	if err != nil {
		return nil, err
	}
	j := new(Job)
	if c == nil {
		j.job.Done = make(chan struct{})
		close(j.job.Done)
		return j, nil
	}
	if c.Err = c.Validate(); c.Err != nil {
		return nil, c.Free()
	}
	k.program.runtime.scheduler.Start(c, &j.job)
	return j, nil
}

// Wait waits for the job to end, and returns its failure. If ctx ends first, Wait returns ctx's error at once: the job
// goes on, and may be waited for again.
func (j *Job) Wait(ctx context.Context) error {
	if j == nil || j.job.Done == nil || ctx == nil {
		return errors.New("oclrun: Wait needs a Job from Start, and a Context that is not nil")
	}
	select {
	case <-j.job.Done:
	case <-ctx.Done():
	}
	select {
	case <-j.job.Done: // even if ctx has ended too
		return j.job.Err
	default:
		return ctx.Err()
	}
}
