package cl

import "unsafe"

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
)

func (q *Queue) transfer(fn *function, m Mem, offset int, host []byte, event *Event) error {
	f := begin(q.device)
	defer f.end()
	return q.enqueue(f, fn, event, m.handle, 0, uintptr(offset), uintptr(len(host)), f.bytes(host))
}

// Write sends src to m at offset. If event is not nil, it is set to name the command.
func (q *Queue) Write(m Mem, offset int, src []byte, event *Event) error {
	return q.transfer(enqueueWriteBuffer, m, offset, src, event)
}

// Read is the reverse of Write.
func (q *Queue) Read(m Mem, offset int, dst []byte, event *Event) error {
	return q.transfer(enqueueReadBuffer, m, offset, dst, event)
}

// Copy copies size bytes on the device. The two ranges must not overlap.
func (q *Queue) Copy(dst Mem, dstOffset int, src Mem, srcOffset, size int) error {
	f := begin(q.device)
	defer f.end()
	return q.enqueue(f, enqueueCopyBuffer, nil, src.handle, dst.handle, uintptr(srcOffset), uintptr(dstOffset), uintptr(size))
}

// Fill repeats pattern, whose length is a power of two up to 128 that divides offset and size. The driver copies it.
func (q *Queue) Fill(m Mem, offset, size int, pattern []byte) error {
	f := begin(q.device)
	defer f.end()
	return q.enqueue(f, enqueueFillBuffer, nil, m.handle, f.bytes(pattern), uintptr(len(pattern)), uintptr(offset), uintptr(size))
}

// Map waits for m's first size bytes to be mapped into the host for reading and writing.
func (q *Queue) Map(m Mem, size int) ([]byte, error) {
	f := begin(q.device)
	defer f.end()
	const blocking, readWrite = 1, 3
	addr, err := f.create(enqueueMapBuffer, q.handle, m.handle, blocking, readWrite, 0, uintptr(size), 0, 0, 0)
	if err != nil {
		return nil, err
	}
	// The address is the driver's memory, which the collector ignores, so it may become a pointer.
	return unsafe.Slice(*(**byte)(unsafe.Pointer(&addr)), size), nil
}

// Unmap ends a mapping that Map returned.
func (q *Queue) Unmap(m Mem, mapped []byte) error {
	f := begin(q.device)
	defer f.end()
	return q.enqueue(f, enqueueUnmapMemObject, nil, m.handle, f.bytes(mapped))
}

func (q *Queue) transferImage(fn *function, m Mem, size [3]int, pixels []byte) error {
	f := begin(q.device)
	defer f.end()
	return q.enqueue(f, fn, nil, m.handle, 0, f.triple(0, [3]int{}), f.triple(1, size), 0, 0, f.bytes(pixels))
}

// WriteImage sends a whole image from pixels, which has no gaps between its rows.
func (q *Queue) WriteImage(m Mem, size [3]int, pixels []byte) error {
	return q.transferImage(enqueueWriteImage, m, size, pixels)
}

// ReadImage is the reverse of WriteImage.
func (q *Queue) ReadImage(m Mem, size [3]int, pixels []byte) error {
	return q.transferImage(enqueueReadImage, m, size, pixels)
}

// Launch runs k with the arguments that it has now.
func (q *Queue) Launch(k Kernel, dims int, offset, size, group [3]int) error {
	f := begin(q.device)
	defer f.end()
	var offsets uintptr
	if offset != [3]int{} {
		offsets = f.triple(0, offset)
	}
	return q.enqueue(f, enqueueNDRangeKernel, nil, k.handle, uintptr(dims), offsets, f.triple(1, size), f.triple(2, group))
}
