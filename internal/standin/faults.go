package standin

import (
	"slices"
	"strings"
	"sync"
	"sync/atomic"

	"github.com/oclrun/oclrun/internal/cl"
)

// A Decision is given the name of an OpenCL function that is about to be called. It returns the status to fail it with, or
// cl.Success. It may also block, to hold the call up.
type Decision func(call string) cl.Status

// Faults makes calls and commands fail on demand. The zero value fails none.
type Faults struct {
	calls, commands atomic.Pointer[Decision]

	mu     sync.Mutex
	failed map[uintptr]cl.Status // by the events of the commands
	broken map[uintptr]bool      // the queues that those were on
	count  atomic.Int32          // len(failed) + len(broken)
	issued uintptr
}

// FailCalls asks decide before each call but a release, until restore is called. A call that fails is not made.
func (f *Faults) FailCalls(decide Decision) (restore func()) { return swap(&f.calls, decide) }

// FailCommands asks decide before each command is enqueued, until restore is called. A command that fails is accepted and
// never run. As with AMD's driver, clFinish succeeds, and only the command's event tells. As with Rusticl, all later
// commands of its queue then fail too.
func (f *Faults) FailCommands(decide Decision) (restore func()) { return swap(&f.commands, decide) }

func swap(hook *atomic.Pointer[Decision], decide Decision) (restore func()) {
	old := hook.Swap(&decide)
	return func() { hook.Store(old) }
}

func ask(hook *atomic.Pointer[Decision], call string) cl.Status {
	if decide := hook.Load(); decide != nil {
		return (*decide)(call)
	}
	return cl.Success
}

// Quirk is the Pose.Quirk of a device that has the faults.
func (f *Faults) Quirk(next cl.Layer) cl.Layer {
	return func(c *cl.Call) cl.Status {
		if !strings.HasPrefix(c.Name, "clRelease") {
			if status := ask(&f.calls, c.Name); status != cl.Success {
				return status
			}
		}
		if strings.HasPrefix(c.Name, "clEnqueue") && c.Name != "clEnqueueMapBuffer" {
			if status := f.outcome(c); status != cl.Success {
				f.accept(c, status)
				return cl.Success
			}
		}
		if f.count.Load() > 0 {
			return f.answer(c, next)
		}
		return next(c)
	}
}

// outcome returns how a command is to end.
func (f *Faults) outcome(c *cl.Call) cl.Status {
	if status := ask(&f.commands, c.Name); status != cl.Success || f.count.Load() == 0 {
		return status
	}
	f.mu.Lock()
	defer f.mu.Unlock()
	if f.broken[c.Args[0]] {
		return cl.CommandFailed
	}
	return cl.Success
}

// accept gives a command an event that has failed, if it asks for one. The event is an odd number, as no real handle is.
func (f *Faults) accept(c *cl.Call, status cl.Status) {
	f.mu.Lock()
	defer f.unlock()
	if f.failed == nil {
		f.failed, f.broken = map[uintptr]cl.Status{}, map[uintptr]bool{}
	}
	f.broken[c.Args[0]] = true
	if event := cl.Pointee[uintptr](c, len(c.Args)-1, 1); event != nil {
		f.issued++
		event[0] = 2*f.issued + 1
		f.failed[event[0]] = status
	}
}

func (f *Faults) unlock() {
	f.count.Store(int32(len(f.failed) + len(f.broken)))
	f.mu.Unlock()
}

func isFailed(event uintptr) bool { return event%2 == 1 }

// answer takes the calls about failed events and their queues, and passes on the others.
func (f *Faults) answer(c *cl.Call, next cl.Layer) cl.Status {
	switch {
	case c.Name == "clWaitForEvents":
		return wait(c, next)
	case c.Name == "clReleaseCommandQueue":
		f.mu.Lock()
		delete(f.broken, c.Args[0])
		f.unlock()
		return next(c)
	case c.Name != "clGetEventInfo" && c.Name != "clReleaseEvent" || !isFailed(c.Args[0]):
		return next(c)
	}
	f.mu.Lock()
	defer f.unlock()
	if c.Name == "clGetEventInfo" { // the engine asks only for the status
		cl.Pointee[cl.Status](c, 3, 1)[0] = f.failed[c.Args[0]]
	} else {
		delete(f.failed, c.Args[0])
	}
	return cl.Success
}

// wait waits for the real events of a list one by one, and then reports a failed one.
func wait(c *cl.Call, next cl.Layer) cl.Status {
	events := cl.Pointee[uintptr](c, 1, int(c.Args[0]))
	if !slices.ContainsFunc(events, isFailed) {
		return next(c)
	}
	for c.Args[0] = 1; len(events) > 0; events, c.Args[1] = events[1:], c.Args[1]+8 {
		if !isFailed(events[0]) {
			_ = next(c) // the list has failed either way
		}
	}
	return cl.CommandFailed
}
