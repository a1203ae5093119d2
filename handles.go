package oclrun

import (
	"errors"

	"github.com/oclrun/oclrun/internal/cl"
	"github.com/oclrun/oclrun/internal/engine"
	"github.com/oclrun/oclrun/internal/operand"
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
	if use == nil {
		return wrap("WithHandles", errors.New("the function is nil"))
	}
	arrays := make([]operand.Array, len(buffers))
	for i, b := range buffers {
		inner, _ := operand.BufferOf(b)
		var err error
		if arrays[i], err = inner.Array(); err != nil {
			return wrap("WithHandles", err)
		}
	}
	return wrap("WithHandles", rt.inner().Lend(arrays, func(context cl.Context, queue *cl.Queue, spans []engine.Span) error {
		h := Handles{Platform: context.Device.Platform.Handle, Device: context.Device.Handle, Context: context.Handle, Queue: queue.Handle()}
		for _, s := range spans {
			h.Buffers = append(h.Buffers, BufferHandle{s.Mem.Handle(), int64(s.Offset), int64(s.Size)})
		}
		return use(h)
	}))
}
