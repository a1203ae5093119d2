package sched

import (
	"github.com/oclrun/oclrun/internal/move"
	"github.com/oclrun/oclrun/internal/order"
)

// A Job is a call that runs in the background.
type Job struct {
	Done chan struct{} // closed when it has ended
	Err  error         // set before that

	call   *move.Call
	stream *stream
}

// A stream is a goroutine that runs jobs in the order in which they were started. A job joins the stream of the last
// job on one of its Buffers, so that a chain goes down one queue without a wait between its links. A job with no
// such forerunner gets a stream of its own, which ends when it runs dry.
type stream struct {
	holder order.Holder
	queue  []*Job // under Scheduler.mu
}

// Start runs c in the background, and frees it when it ends.
func (s *Scheduler) Start(c *move.Call, job *Job) {
	c.Job, job.call, job.Done = true, c, make(chan struct{})
	// The lock keeps each stream's order that of admission. So a job never waits for one behind it.
	s.mu.Lock()
	defer s.mu.Unlock()
	s.device.Admit(c)
	for _, turn := range c.Turns {
		if before := s.latest[turn.Resource]; before != nil && job.stream == nil {
			job.stream = before.stream
		}
		s.latest[turn.Resource] = job
	}
	if job.stream == nil {
		job.stream = new(stream)
		go s.drain(job.stream)
		// Go keeps the newest goroutine for this thread, and an idle one sleeps before it steals that: for a millisecond,
		// on some systems. With a newer one in its place, the stream begins while the caller starts more jobs.
		go func() {}()
	}
	job.stream.queue = append(job.stream.queue, job)
}

func (s *Scheduler) drain(st *stream) {
	var b batch
	for {
		s.mu.Lock()
		waiting := st.queue
		s.mu.Unlock()
		s.device.Line.Await(waiting[0].call.Turns)
		for _, job := range waiting {
			if !s.device.Line.Claim(&st.holder, job.call.Turns) {
				break
			}
			if s.device.Route(job.call); !b.add(job.call) {
				break
			}
		}
		s.device.Execute(b.calls...)
		if more := s.retire(st, len(b.calls)); !more {
			return
		}
		b.reset()
	}
}

// retire ends the first n jobs of a stream, and reports whether it has more.
func (s *Scheduler) retire(st *stream, n int) (more bool) {
	s.mu.Lock()
	ended := st.queue[:n]
	st.queue = st.queue[n:]
	more = len(st.queue) > 0
	for _, job := range ended {
		for _, turn := range job.call.Turns {
			if s.latest[turn.Resource] == job {
				delete(s.latest, turn.Resource)
			}
		}
	}
	s.mu.Unlock()
	for i, job := range ended {
		s.device.Line.Finish(job.call.Turns)
		job.Err = job.call.Free()
		job.call, job.stream, ended[i] = nil, nil, nil
		close(job.Done)
	}
	return more
}
