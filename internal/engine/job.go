package engine

import (
	"cmp"
	"context"
	"errors"

	"github.com/oclrun/oclrun/internal/schedule"
)

// A Job is a call or an operation that runs in the background.
type Job struct{ job schedule.Job }

// Start runs the call in the background. A value that cannot be sent is refused now.
func (c *Call) Start() (*Job, error) {
	if c.err == nil {
		c.fail(c.bound.Validate())
	}
	job := new(Job)
	if !c.admissible() {
		if err := c.end(); err != nil {
			return nil, err
		}
		job.job.Skip()
		return job, nil
	}
	c.isJob = true
	c.divide()
	c.claimBuffers()
	c.runtime.scheduler.Start(c.ctx, &c.ticket, c, &job.job)
	return job, nil
}

// Wait waits for the job or for ctx to end.
func (j *Job) Wait(ctx context.Context) error {
	if j == nil || j.job.Done() == nil || ctx == nil {
		return errors.New("oclrun: Wait needs a Job from Start, and a Context that is not nil")
	}
	select {
	case <-j.job.Done():
	case <-ctx.Done():
	}
	select {
	case <-j.job.Done(): // even if ctx has ended too
		return j.job.Err()
	default:
		return ctx.Err()
	}
}

// An operationJob is an operation as the scheduler's task. It has a batch to itself, within which its steps make their own.
type operationJob struct {
	op   *Operation
	work func() error
	end  func(error) error
	err  error
}

// Start runs work in the background, when the operation's turn comes, and then ends the operation. The job's result is what
// end makes of the failure. end is called even if work never is.
func (op *Operation) Start(work func() error, end func(failure error) error) *Job {
	job := new(Job)
	op.isJob = true
	op.runtime.scheduler.Start(op.ctx, &op.ticket, &operationJob{op: op, work: work, end: end}, &job.job)
	return job
}

func (j *operationJob) run() {
	err := j.work()
	j.err = cmp.Or(j.op.Free(0), err)
}

func (j *operationJob) Weigh() schedule.Weight  { return schedule.Weight{Alone: true} }
func (j *operationJob) Failure() error          { return j.err }
func (j *operationJob) End(failure error) error { return j.end(j.op.End(failure)) }
