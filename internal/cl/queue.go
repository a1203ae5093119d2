package cl

import (
	"cmp"
	"errors"
	"fmt"
	"time"

	"github.com/oclrun/oclrun/internal/trait"
)

var (
	createCommandQueue    = declare("clCreateCommandQueue")
	flush                 = declare("clFlush")
	finish                = declare("clFinish")
	waitForEvents         = declare("clWaitForEvents")
	getEventInfo          = declare("clGetEventInfo")
	getEventProfilingInfo = declare("clGetEventProfilingInfo")
)

// A Queue is an in-order cl_command_queue, for one goroutine at a time. Only Map, Wait and Finish block: host memory
// that is given to any other method must stay pinned until the command has ended.
type Queue struct {
	object
	context Context
	timed   bool

	// The queue holds its commands' events until Finish.
	events   []uintptr
	commands []*function // one for each event
	finished Event       // the number of events before those
	checked  int         // how many of those are known to have succeeded
	kernel   time.Duration
}

// An Event names a command of a queue, so that Wait can wait for it. The zero Event has always happened.
type Event int

// NewQueue creates a queue. A timed one adds up how long its kernels run, and is slower.
func (c Context) NewQueue(timed bool) (*Queue, error) {
	q := &Queue{context: c, timed: timed}
	if err := q.open(); err != nil {
		return nil, err
	}
	return q, nil
}

// open gives q a new cl_command_queue, in place of any that it has.
func (q *Queue) open() error {
	f := begin(q.context.Device)
	defer f.end()
	const profiling = 1 << 1
	o, err := queues.create(f, createCommandQueue, q.context.Handle, q.context.Device.Handle, bit(q.timed)*profiling)
	if err == nil {
		queues.drop(q.object)
		q.object = o
	}
	return err
}

// Release gives the handle up. q may be nil.
func (q *Queue) Release() {
	if q != nil {
		q.dropEvents()
		queues.drop(q.object)
	}
}

func (q *Queue) dropEvents() {
	for _, event := range q.events {
		events.dropHandle(q.device, event)
	}
	q.finished += Event(len(q.events))
	q.events, q.commands, q.checked = q.events[:0], q.commands[:0], 0
}

// enqueue invokes a function whose first argument is the queue, and whose last three are a wait list, which stays
// empty, and an event to return. If event is not nil, it is set to name the command.
func (q *Queue) enqueue(f *frame, fn *function, event *Event, args ...uintptr) error {
	n := 1 + copy(f.args[1:], args) + 3
	f.args[0], f.args[n-3], f.args[n-2], f.args[n-1] = q.handle, 0, 0, 0
	// AMD's driver, Rusticl and clvk report a failed launch only through its event, and Apple's may skip a fill that has none.
	if event == nil && !q.timed && q.device.Traits.Has(trait.ReliableFinish) {
		return f.invoke(fn, n, nil)
	}
	f.args[n-1] = ref(f, &f.handle)
	if err := f.invoke(fn, n, nil); err != nil {
		return err
	}
	events.live.Add(1)
	q.events, q.commands = append(q.events, f.handle), append(q.commands, fn)
	if event != nil {
		*event = q.finished + Event(len(q.events))
	}
	return nil
}

// Flush makes the device start on what is queued.
func (q *Queue) Flush() error {
	f := begin(q.device)
	defer f.end()
	return f.call(flush, q.handle)
}

// Wait waits for a command to end. It returns the failure of that command or of any before it since the last Finish.
func (q *Queue) Wait(event Event) error {
	n := int(event - q.finished)
	if n <= q.checked {
		return nil
	}
	f := begin(q.device)
	defer f.end()
	err := f.call(waitForEvents, uintptr(n-q.checked), ref(f, &q.events[q.checked]))
	if err == nil {
		q.checked = n
	} else if errors.Is(err, CommandFailed) {
		return cmp.Or(q.firstFailure(), err)
	}
	return err
}

// firstFailure asks the events which command has failed, and why.
func (q *Queue) firstFailure() error {
	const executionStatus = 0x11D3
	for i, event := range q.events {
		status := value[Status](query(q.device, getEventInfo, event), executionStatus)
		if status >= 0 {
			continue
		}
		hint := ""
		if q.commands[i] == enqueueNDRangeKernel && q.device.Traits.Has(trait.CompilesEachShape) {
			hint = " (PoCL needs room in its cache folder, $POCL_CACHE_DIR or ~/.cache/pocl)"
		}
		return fmt.Errorf("the driver accepted a command and could not run it%s: %w", hint, &Error{q.commands[i].name, status})
	}
	return nil
}

// Finish waits until everything queued has ended, and returns the failure of any of it.
func (q *Queue) Finish() error {
	f := begin(q.device)
	err := f.call(finish, q.handle)
	f.end()
	if len(q.events) == 0 {
		return err
	}
	defer q.dropEvents()
	if err == nil && !q.device.Traits.Has(trait.ReliableFinish) {
		if err = q.Wait(q.finished + Event(len(q.events))); err != nil {
			// Rusticl skips all later commands of a queue on which one has failed.
			return errors.Join(err, q.open())
		}
	}
	if err == nil && q.timed {
		err = q.addKernelTimes()
	}
	return err
}

func (q *Queue) addKernelTimes() error {
	const start, end = 0x1282, 0x1283
	for i, event := range q.events {
		if q.commands[i] != enqueueNDRangeKernel {
			continue
		}
		times := query(q.device, getEventProfilingInfo, event)
		if q.kernel += time.Duration(times.size(end) - times.size(start)); times.err != nil {
			return times.err
		}
	}
	return nil
}

// KernelTime returns how long the device has spent on the kernels of a timed queue that have finished since it was last asked.
func (q *Queue) KernelTime() (spent time.Duration) {
	if spent, q.kernel = q.kernel, 0; q.device.Traits.Has(trait.TimesInTicks) {
		return spent * 125 / 3 // Apple's GPUs count the ticks of a 24 MHz clock
	}
	return spent
}
