package move

import "cmp"

// A job has nobody waiting to hear of its failure, so it leaves that on its Buffers. Later jobs on them fail without
// running, until a caller who does wait has been told.

// An inherited failure is that of an earlier job.
type inherited struct{ cause error }

func (e *inherited) Error() string { return "an earlier job on a Buffer failed: " + e.cause.Error() }
func (e *inherited) Unwrap() error { return e.cause }

// earlierFailure returns the failure that a job has left on the storage, and removes it unless told to keep it.
func (s *storage) earlierFailure(keep bool) error {
	failure := s.failure.Load()
	if failure == nil {
		return nil
	}
	if !keep {
		s.failure.Store(nil)
	}
	return failure
}

func (c *Call) inheritFailure() {
	if c.Err != nil {
		return
	}
	for i := range c.Args {
		if a := &c.Args[i]; a.Kind == Resident {
			c.Err = cmp.Or(c.Err, a.Buffer.storage.earlierFailure(c.Job))
		}
	}
}

func (c *Call) leaveFailure() {
	if !c.Job || c.Err == nil {
		return
	}
	failure, again := c.Err.(*inherited) //nolint:errorlint // passed on as it is, or a chain would wrap it once for each job
	if !again {
		failure = &inherited{c.failure()}
	}
	for i := range c.Args {
		if a := &c.Args[i]; a.Kind == Resident {
			a.Buffer.storage.failure.CompareAndSwap(nil, failure)
		}
	}
}
