package oclrun

import (
	"errors"
	"runtime"

	"github.com/oclrun/oclrun/internal/cl"
	"github.com/oclrun/oclrun/internal/move"
)

// Handles are OpenCL's own objects, for a library such as CLBlast. They are valid during one call of WithHandles.
type Handles struct {
	Platform uintptr // cl_platform_id
	Device   uintptr // cl_device_id
	Context  uintptr // cl_context
	Queue    uintptr // an in-order cl_command_queue that nothing else is using
	Buffers  []BufferHandle
}

// A BufferHandle says where a Buffer's elements are.
type BufferHandle struct {
	Mem          uintptr // cl_mem
	Offset, Size int64   // in bytes; only a slice has an offset
}

// WithHandles calls use with the runtime's OpenCL objects and those of the buffers, once the jobs on the buffers have
// ended. It then waits for whatever use has enqueued. use must not release the objects, and must reach the buffers
// only through them: to Read or Close one of them, or to close the runtime, would wait for use itself.
func (rt *Runtime) WithHandles(use func(Handles) error, buffers ...AnyBuffer) error {
	if err := rt.check(); err != nil {
		return wrap("WithHandles", err)
	}
	if use == nil {
		return wrap("WithHandles", errors.New("the function is nil"))
	}
	inner := make([]*move.Buffer, len(buffers))
	for i, b := range buffers {
		inner[i], _ = move.BufferOf(b)
	}
	defer runtime.KeepAlive(rt) // or the collector could close it first
	context := rt.device.Context
	return wrap("WithHandles", rt.device.Lend(inner, func(queue cl.Queue, spans []move.Span) error {
		h := Handles{Platform: context.Device.Platform.Handle, Device: context.Device.Handle, Context: context.Handle, Queue: uintptr(queue)}
		for _, s := range spans {
			h.Buffers = append(h.Buffers, BufferHandle{uintptr(s.Mem), int64(s.Offset), int64(s.Size)})
		}
		return use(h)
	}))
}
