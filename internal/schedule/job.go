package schedule

import (
	"context"
	"errors"
	"slices"
)

// A JobTask is a Task that runs in the background.
type JobTask interface {
	Task
	// End is called once, after the task has given up its resources. It returns the job's result.
	End(failure error) error
}

// A Job is a task with its ticket. The zero value is ready for Claim and Start.
type Job struct {
	ticket Ticket
	claims [3]claim // saves most jobs an allocation
	task   JobTask
	ctx    context.Context
	stop   func() bool // ends the watch on ctx
	done   chan struct{}
	err    error
}

// Claim adds a resource to a job that has not been started.
func (j *Job) Claim(r *Resource, access Access) {
	if j.ticket.claims == nil {
		j.ticket.claims = j.claims[:0]
	}
	j.ticket.Claim(r, access)
}

// Done returns a channel that is closed when the job has ended. It is nil before Start.
func (j *Job) Done() <-chan struct{} { return j.done }

// Err returns the result of a job that has ended.
func (j *Job) Err() error { return j.err }

// Skip ends a job that has nothing to do, in place of Start.
func (j *Job) Skip() {
	j.done = make(chan struct{})
	close(j.done)
}

// An earlierFailure is what a job that has failed leaves on the resources that it should have written.
type earlierFailure struct{ cause error }

func (e *earlierFailure) Error() string {
	return "an earlier job on a Buffer failed: " + e.cause.Error()
}
func (e *earlierFailure) Unwrap() error { return e.cause }

// Start admits a job, and runs it in the background when its turn comes. If ctx ends before that, the job is dropped: it
// ends with ctx's error, and the later work goes on as if it had never been started. A task that finds ctx ended before
// its launch gives that error as its Failure, to the same effect.
func (s *Scheduler) Start(ctx context.Context, j *Job, task JobTask) {
	j.task, j.ctx, j.done = task, ctx, make(chan struct{})
	j.ticket.Kind, j.ticket.job = job, j
	s.mu.Lock()
	defer s.mu.Unlock()
	s.admit(&j.ticket)
	if ctx.Done() != nil {
		j.stop = context.AfterFunc(ctx, func() { s.drop(j, ctx.Err()) })
	}
}

// drop ends a job, unless it has started.
func (s *Scheduler) drop(j *Job, why error) {
	if s.withdraw(&j.ticket) {
		j.end(why)
	}
}

func (j *Job) end(failure error) {
	if j.stop != nil {
		j.stop()
	}
	j.err = j.task.End(failure)
	j.task, j.ctx, j.stop = nil, nil, nil
	close(j.done)
}

// runJobs runs a job that has its turn, in a batch with the jobs that follow it. It goes on with a job that gets its turn
// as they end, if there is one. So a chain of jobs runs in one goroutine, with one wait for each batch.
func (s *Scheduler) runJobs(first *Job) {
	var batch Batch
	var jobs []*Job
	for first != nil {
		jobs = append(jobs[:0], first)
		if first.err = first.ticket.inherited; first.err == nil {
			jobs = s.gather(&batch, jobs)
			s.Run(&batch)
			for i, task := range batch.Tasks {
				jobs[i].err = task.Failure()
			}
			batch.Reset()
		}
		jobs, first = s.retire(jobs)
		for _, j := range jobs {
			j.end(j.err)
		}
		clear(jobs)
	}
}

// gather fills a batch with the one job in jobs and those that may follow it, and returns them.
func (s *Scheduler) gather(batch *Batch, jobs []*Job) []*Job {
	for last := jobs[0]; ; jobs = append(jobs, last) {
		if !batch.Add(last.task, last.task.Weigh()) {
			s.mu.Lock()
			defer s.mu.Unlock()
			s.requeue(last)
			s.dispatch(nil)
			return jobs[:len(jobs)-1]
		}
		if batch.Full() {
			return jobs
		}
		if last = s.follower(jobs[0], last); last == nil {
			return jobs
		}
	}
}

// follower returns a job that is next in line after the last of a batch, and waits only for jobs in that batch, or nil.
// The queue keeps their order, so it can be launched at once.
func (s *Scheduler) follower(first, last *Job) *Job {
	s.mu.Lock()
	defer s.mu.Unlock()
	limited := s.config.MaxCalls > 0
	if limited && s.freeSlots == 0 {
		return nil
	}
	for i := range last.ticket.claims {
		if c := &last.ticket.claims[i]; c.prev == nil || c.prev.batch == first {
			c.batch = first
		}
	}
	mustWait := func(c claim) bool { return !c.granted && c.prev.batch != first }
	for i := range last.ticket.claims {
		next := last.ticket.claims[i].next
		if next == nil {
			continue
		}
		if t := next.ticket; t.job != nil && t.state == waiting && t.inherited == nil && !slices.ContainsFunc(t.claims, mustWait) {
			s.unready(t)
			if s.setState(t, running); limited {
				s.takeSlot(t)
			}
			return t.job
		}
	}
	return nil
}

// requeue lets a follower that has not been launched wait again.
func (s *Scheduler) requeue(j *Job) {
	t := &j.ticket
	for i := range t.claims {
		t.claims[i].batch = nil
	}
	s.returnSlot(t)
	if s.setState(t, waiting); t.blocked == 0 {
		s.unblocked(t)
	}
	if err := j.ctx.Err(); err != nil { // the watch on its context may have found it running
		go s.drop(j, err)
	}
}

// retire gives up the resources of a batch's jobs. It returns those that have ended, and a job for the caller to run next.
func (s *Scheduler) retire(jobs []*Job) (ended []*Job, next *Job) {
	s.mu.Lock()
	defer s.mu.Unlock()
	ended = slices.DeleteFunc(jobs, func(j *Job) bool {
		skipped := errors.Is(j.err, ErrSkipped)
		if skipped { // it fails in its own turn, if it depends on the job that has
			s.requeue(j)
		}
		return skipped
	})
	for _, j := range ended {
		j.leaveFailure()
		s.remove(&j.ticket)
	}
	s.dispatch(&next)
	return ended, next
}

func (j *Job) leaveFailure() {
	if j.err == nil || errors.Is(j.err, j.ctx.Err()) {
		return
	}
	failure := j.ticket.inherited // passed on as it is, or a chain would wrap it once for each job
	if failure == nil {
		failure = &earlierFailure{j.err}
	}
	for _, c := range j.ticket.claims {
		if c.access == Write && c.resource.failure == nil {
			c.resource.failure = failure
		}
	}
}
