package cl

import (
	"time"
	"unsafe"
)

var (
	enqueueReadBuffer     = declare("clEnqueueReadBuffer")
	enqueueWriteBuffer    = declare("clEnqueueWriteBuffer")
	enqueueCopyBuffer     = declare("clEnqueueCopyBuffer")
	enqueueFillBuffer     = declare("clEnqueueFillBuffer")
	enqueueMapBuffer      = declare("clEnqueueMapBuffer")
	enqueueUnmapMemObject = declare("clEnqueueUnmapMemObject")
	enqueueReadImage      = declare("clEnqueueReadImage")
	enqueueWriteImage     = declare("clEnqueueWriteImage")
	enqueueNDRangeKernel  = declare("clEnqueueNDRangeKernel")
	flush                 = declare("clFlush")
	finish                = declare("clFinish")
	waitForEvents         = declare("clWaitForEvents")
	getEventProfilingInfo = declare("clGetEventProfilingInfo")
)

// A Queue is an in-order cl_command_queue. Only Map, Finish and Event.Wait block: host memory given to any other
// method must stay pinned until the command has ended. A method that takes an *Event stores the command's event
// there, unless it is nil.
type Queue uintptr

// Release gives the handle up.
func (q Queue) Release() { queues.drop(uintptr(q)) }

// enqueue invokes a function whose last three arguments are a wait list, which stays empty, and an event to return.
func (f *frame) enqueue(fn *function, event *Event, args ...uintptr) error {
	var all [len(f.args)]uintptr
	n := copy(all[:], args) + 3
	if event == nil {
		return f.call(fn, all[:n]...)
	}
	all[n-1] = ref(f, &f.handle)
	if err := f.call(fn, all[:n]...); err != nil {
		return err
	}
	*event = Event(f.handle)
	events.live.Add(1)
	return nil
}

func (q Queue) transfer(fn *function, m Mem, offset int, host []byte, event *Event) error {
	f := begin()
	defer f.end()
	return f.enqueue(fn, event, uintptr(q), uintptr(m), 0, uintptr(offset), uintptr(len(host)), f.bytes(host))
}

// Write sends src to m at offset.
func (q Queue) Write(m Mem, offset int, src []byte, event *Event) error {
	return q.transfer(enqueueWriteBuffer, m, offset, src, event)
}

// Read fills dst from m at offset.
func (q Queue) Read(m Mem, offset int, dst []byte, event *Event) error {
	return q.transfer(enqueueReadBuffer, m, offset, dst, event)
}

// Copy copies size bytes on the device. The two ranges must not overlap.
func (q Queue) Copy(dst Mem, dstOffset int, src Mem, srcOffset, size int) error {
	f := begin()
	defer f.end()
	return f.enqueue(enqueueCopyBuffer, nil, uintptr(q), uintptr(src), uintptr(dst),
		uintptr(srcOffset), uintptr(dstOffset), uintptr(size))
}

// Fill repeats pattern, whose length is a power of two up to 128 that divides offset and size. The driver copies it.
func (q Queue) Fill(m Mem, offset, size int, pattern []byte) error {
	f := begin()
	defer f.end()
	return f.enqueue(enqueueFillBuffer, nil, uintptr(q), uintptr(m), f.bytes(pattern), uintptr(len(pattern)),
		uintptr(offset), uintptr(size))
}

// Map waits for m's first size bytes to be mapped into the host for reading and writing.
func (q Queue) Map(m Mem, size int) ([]byte, error) {
	f := begin()
	defer f.end()
	const blocking, readWrite = 1, 3
	addr, err := f.create(enqueueMapBuffer, uintptr(q), uintptr(m), blocking, readWrite, 0, uintptr(size), 0, 0, 0)
	if err != nil {
		return nil, err
	}
	// The address is the driver's memory, which the collector ignores, so it may become a pointer.
	return unsafe.Slice(*(**byte)(unsafe.Pointer(&addr)), size), nil
}

// Unmap ends a mapping that Map returned.
func (q Queue) Unmap(m Mem, mapped []byte) error {
	f := begin()
	defer f.end()
	return f.enqueue(enqueueUnmapMemObject, nil, uintptr(q), uintptr(m), f.bytes(mapped))
}

func (q Queue) transferImage(fn *function, m Mem, size [3]int, pixels []byte) error {
	f := begin()
	defer f.end()
	return f.enqueue(fn, nil, uintptr(q), uintptr(m), 0, f.triple(0, [3]int{}), f.triple(1, size), 0, 0, f.bytes(pixels))
}

// WriteImage sends a whole image from pixels, which has no gaps between its rows.
func (q Queue) WriteImage(m Mem, size [3]int, pixels []byte) error {
	return q.transferImage(enqueueWriteImage, m, size, pixels)
}

// ReadImage is the reverse of WriteImage.
func (q Queue) ReadImage(m Mem, size [3]int, pixels []byte) error {
	return q.transferImage(enqueueReadImage, m, size, pixels)
}

// Launch runs k with the arguments that it has now.
func (q Queue) Launch(k Kernel, dims int, offset, size, group [3]int, event *Event) error {
	f := begin()
	defer f.end()
	var offsets uintptr
	if offset != [3]int{} {
		offsets = f.triple(0, offset)
	}
	return f.enqueue(enqueueNDRangeKernel, event, uintptr(q), uintptr(k), uintptr(dims), offsets, f.triple(1, size), f.triple(2, group))
}

// Flush makes the device start on what is queued.
func (q Queue) Flush() error {
	f := begin()
	defer f.end()
	return f.call(flush, uintptr(q))
}

// Finish waits until everything queued has ended.
func (q Queue) Finish() error {
	f := begin()
	defer f.end()
	return f.call(finish, uintptr(q))
}

// An Event is a cl_event.
type Event uintptr

// Wait flushes the event's queue and waits for its command to end.
func (e Event) Wait() error {
	f := begin()
	defer f.end()
	f.handle = uintptr(e)
	return f.call(waitForEvents, 1, ref(f, &f.handle))
}

// Duration returns how long the device spent on a finished command of a timed queue.
func (e Event) Duration() (time.Duration, error) {
	const start, end = 0x1282, 0x1283
	q := query(getEventProfilingInfo, uintptr(e))
	elapsed := q.size(end) - q.size(start)
	return time.Duration(elapsed), q.err
}

// Release gives the handle up.
func (e Event) Release() { events.drop(uintptr(e)) }
