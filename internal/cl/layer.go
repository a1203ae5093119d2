package cl

import (
	"slices"
	"sync"
	"unsafe"

	"github.com/ebitengine/purego"
)

// A Call is one call of an OpenCL function, on its way to a driver.
type Call struct {
	Name   string
	Args   []uintptr
	Result uintptr // of a function that creates an object or a mapping

	addr   uintptr
	status *Status // where such a function writes its status; nil for one that returns it
}

// A Layer takes the calls for a device and its objects in place of the driver. It may pass them on with Direct.
type Layer func(*Call) Status

// Direct is the Layer that calls the driver.
func Direct(c *Call) Status {
	c.Result, _, _ = purego.SyscallN(c.addr, c.Args...)
	if c.status != nil {
		return *c.status
	}
	return Status(c.Result)
}

// Pointee returns the n values that argument i points to, or nil if that is NULL.
func Pointee[T any](c *Call, i, n int) []T {
	if c.Args[i] == 0 {
		return nil
	}
	// The call's frame keeps the memory in place until the call returns.
	return unsafe.Slice(*(**T)(unsafe.Pointer(&c.Args[i])), n)
}

// Invoke calls a function that returns a status, by its name, as another library would with handles that it has been lent.
func (d *Device) Invoke(name string, args ...uintptr) error {
	f := begin(d)
	defer f.end()
	return f.call(functions[slices.IndexFunc(functions, func(fn *function) bool { return fn.name == name })], args...)
}

var serialMu sync.Mutex

// serially is the Layer for a driver that is not thread-safe.
func serially(c *Call) Status {
	serialMu.Lock()
	defer serialMu.Unlock()
	return Direct(c)
}
