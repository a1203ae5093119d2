package schedule

import (
	"context"
	"errors"
	"slices"
)

// A JobTask is a Task that runs in the background.
type JobTask interface {
	Task
	// End is called once, when the task's ticket is free again. It returns the job's result.
	End(failure error) error
}

// A Job is what outlives a task that runs in the background: its result.
type Job struct {
	ticket *Ticket // until the job leaves the scheduler, under whose lock it is
	done   chan struct{}
	err    error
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

// background is the part of a Ticket that only a job uses.
type background struct {
	job     *Job
	task    JobTask
	ctx     context.Context
	stop    func() bool // ends the watch on ctx
	failure error
}

// An earlierFailure is what a job that has failed leaves on the resources that it should have written.
type earlierFailure struct{ cause error }

func (e *earlierFailure) Error() string {
	return "an earlier job on a Buffer failed: " + e.cause.Error()
}
func (e *earlierFailure) Unwrap() error { return e.cause }

// Start admits a task, and runs it in the background when its turn comes. If ctx ends before that, the job is dropped: it
// ends with ctx's error, and the later work goes on as if it had never been started. A task that finds ctx ended before
// its launch gives that error as its Failure, to the same effect.
func (s *Scheduler) Start(ctx context.Context, t *Ticket, task JobTask, j *Job) {
	j.ticket, j.done = t, make(chan struct{})
	t.Kind, t.background = job, background{job: j, task: task, ctx: ctx}
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.admit(t); ctx.Done() != nil {
		t.stop = context.AfterFunc(ctx, func() { s.drop(j) })
	}
}

// drop ends a job whose context has ended, unless it has started.
func (s *Scheduler) drop(j *Job) {
	s.mu.Lock()
	t := j.ticket
	dropped := t != nil && s.withdraw(t)
	s.mu.Unlock()
	if dropped {
		t.failure = t.ctx.Err()
		t.endJob()
	}
}

func (t *Ticket) endJob() {
	j := t.job
	if t.stop != nil {
		t.stop()
	}
	j.err = t.task.End(t.failure) // which may reuse t
	close(j.done)
}

// runJobs runs a job that has its turn, in a batch with the jobs that follow it. It goes on with a job that gets its turn
// as they end, if there is one. So a chain of jobs runs in one goroutine, with one wait for each batch.
func (s *Scheduler) runJobs(first *Ticket) {
	var batch Batch
	var jobs []*Ticket
	for first != nil {
		jobs = append(jobs[:0], first)
		if first.failure = first.inherited; first.failure == nil {
			jobs = s.gather(&batch, jobs)
			s.Run(&batch)
			for _, t := range jobs {
				t.failure = t.task.Failure()
			}
			batch.Reset()
		}
		jobs, first = s.retire(jobs)
		for _, t := range jobs {
			t.endJob()
		}
	}
}

// gather fills a batch with the one job in jobs and those that may follow it, and returns them.
func (s *Scheduler) gather(batch *Batch, jobs []*Ticket) []*Ticket {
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
func (s *Scheduler) follower(first, last *Ticket) *Ticket {
	s.mu.Lock()
	defer s.mu.Unlock()
	for i := range last.claims {
		if c := &last.claims[i]; c.prev == nil || c.prev.batch == first {
			c.batch = first
		}
	}
	for i := range last.claims {
		next := last.claims[i].next
		if next == nil || !next.ticket.mayFollow(first) {
			continue
		}
		if s.config.MaxCalls == 0 {
			s.followers++
		} else if len(s.ready) > 0 || !s.takeSlot(next.ticket) {
			return nil
		}
		if next.ticket.blocked == 0 {
			s.unready(next.ticket)
		}
		s.setState(next.ticket, running)
		return next.ticket
	}
	return nil
}

// mayFollow reports whether t is a job that waits for nothing but the batch that first leads.
func (t *Ticket) mayFollow(first *Ticket) bool {
	for i := range t.claims {
		if c := &t.claims[i]; !c.granted && c.prev.batch != first {
			return false
		}
	}
	return t.job != nil && t.state == waiting && t.inherited == nil
}

// requeue lets a follower that has not been launched wait again.
func (s *Scheduler) requeue(t *Ticket) {
	for i := range t.claims {
		t.claims[i].batch = nil
	}
	s.returnSlot(t)
	if s.setState(t, waiting); t.blocked == 0 {
		s.unblocked(t)
	}
	if t.ctx.Err() != nil { // the watch on its context may have found it running
		go s.drop(t.job)
	}
}

// retire gives up the resources of a batch's jobs. It returns those that have ended, and a job for the caller to run next.
func (s *Scheduler) retire(jobs []*Ticket) (ended []*Ticket, next *Ticket) {
	s.mu.Lock()
	defer s.mu.Unlock()
	ended = slices.DeleteFunc(jobs, func(t *Ticket) bool {
		skipped := t.failure != nil && errors.Is(t.failure, ErrSkipped)
		if skipped { // it fails in its own turn, if it depends on the job that has
			s.requeue(t)
		}
		return skipped
	})
	for _, t := range ended {
		t.leaveFailure()
		s.remove(t)
	}
	s.dispatch(&next)
	return ended, next
}

func (t *Ticket) leaveFailure() {
	if t.failure == nil || t.failure == t.ctx.Err() { //nolint:errorlint // one that wraps it has been stopped half-way
		return
	}
	failure := t.inherited // passed on as it is, or a chain would wrap it once for each job
	if failure == nil {
		failure = &earlierFailure{t.failure}
	}
	for _, c := range t.claims {
		if c.access == Write && c.resource.failure == nil {
			c.resource.failure = failure
		}
	}
}
