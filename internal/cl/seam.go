package cl

import "sync/atomic"

var interceptor atomic.Pointer[func(call string) Status]

// Intercept is the tests' seam. Until restore is called, decide is asked before each OpenCL call; unless it answers
// Success, the call is not made and fails with that status. Releases are exempt: they have no result to act on.
func Intercept(decide func(call string) Status) (restore func()) {
	old := interceptor.Swap(&decide)
	return func() { interceptor.Store(old) }
}

func intercepted(fn *function) Status {
	if decide := interceptor.Load(); decide != nil {
		return (*decide)(fn.name)
	}
	return Success
}

// A class is a kind of OpenCL object, with the number of them that this process holds.
type class struct {
	name     string
	release  *function
	live     atomic.Int64
	released atomic.Uint64
}

var (
	contexts = &class{name: "context", release: declare("clReleaseContext")}
	queues   = &class{name: "queue", release: declare("clReleaseCommandQueue")}
	mems     = &class{name: "memory object", release: declare("clReleaseMemObject")}
	samplers = &class{name: "sampler", release: declare("clReleaseSampler")}
	programs = &class{name: "program", release: declare("clReleaseProgram")}
	kernels  = &class{name: "kernel", release: declare("clReleaseKernel")}
	events   = &class{name: "event", release: declare("clReleaseEvent")}
)

// Live counts, by kind, the handles that have been created and not released. Kinds with none are left out.
func Live() map[string]int64 {
	live := map[string]int64{}
	for _, c := range []*class{contexts, queues, mems, samplers, programs, kernels, events} {
		if n := c.live.Load(); n != 0 {
			live[c.name] = n
		}
	}
	return live
}

// Generation changes whenever a Mem or a Sampler is released. Until then, equal handles are the same object.
func Generation() uint64 { return mems.released.Load() + samplers.released.Load() }

// newObject invokes a function that creates an object of class c.
func newObject[H ~uintptr](f *frame, c *class, fn *function, args ...uintptr) (H, error) {
	handle, err := f.create(fn, args...)
	if err != nil {
		return 0, err
	}
	c.live.Add(1)
	return H(handle), nil
}

// drop releases a handle, unless it is zero. A handle that the driver refuses to release stays counted.
func (c *class) drop(handle uintptr) {
	if handle == 0 {
		return
	}
	c.released.Add(1) // before the driver can give the address to another object
	f := begin()
	defer f.end()
	if Status(f.invoke(c.release.addr, handle)) == Success {
		c.live.Add(-1)
	}
}
