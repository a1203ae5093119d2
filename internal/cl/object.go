package cl

import "sync/atomic"

// An object is a handle, with the device whose driver made it. The zero object is none.
type object struct {
	Ref
	device *Device
}

// A Ref is what a kernel is given of an object. The zero Ref is NULL. Two are equal only if they are of the same object,
// though the driver may give a new object the handle of one that has been released.
type Ref struct {
	handle uintptr
	serial uint64
}

// Handle returns the driver's own name for the object, or 0.
func (r Ref) Handle() uintptr { return r.handle }

// Exists reports whether the object is not the zero value.
func (r Ref) Exists() bool { return r.handle != 0 }

// A class is a kind of OpenCL object, with the number of them that this process holds.
type class struct {
	name    string
	release *function
	live    atomic.Int64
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

var serials atomic.Uint64

// create invokes a function that creates an object of the class.
func (c *class) create(f *frame, fn *function, args ...uintptr) (object, error) {
	handle, err := f.create(fn, args...)
	if err != nil {
		return object{}, err
	}
	c.live.Add(1)
	return object{Ref{handle, serials.Add(1)}, f.device}, nil
}

// drop releases an object, if it exists. One that the driver refuses to release stays counted.
func (c *class) drop(o object) {
	if o.Exists() {
		c.dropHandle(o.device, o.handle)
	}
}

func (c *class) dropHandle(d *Device, handle uintptr) {
	f := begin(d)
	defer f.end()
	if f.call(c.release, handle) == nil {
		c.live.Add(-1)
	}
}
