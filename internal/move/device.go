// Package move places a call's data where the kernel can reach it, launches, and brings the results back. Each
// argument takes the cheapest of four paths, and all four give the same result:
//
//   - shared: a device that uses the host's memory works on the caller's own;
//   - bundled: small arguments travel together, in one transfer each way;
//   - staged: several goroutines copy, and convert, through pinned memory while the device transfers;
//   - copied: the driver transfers from and to ordinary memory.
package move

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"sync"
	"sync/atomic"
	"weak"

	"github.com/oclrun/oclrun/internal/cl"
	"github.com/oclrun/oclrun/internal/gate"
	"github.com/oclrun/oclrun/internal/order"
	"github.com/oclrun/oclrun/internal/pool"
)

// The errors that package oclrun exports.
var (
	ErrClosed     = errors.New("closed")
	ErrDeviceLost = errors.New("the device has failed, usually because a kernel accessed memory out of bounds (guard mode " +
		"helps to find where); the runtime must be reopened, and on NVIDIA's driver in a new process")
)

// Pinned memory is 128 MiB at most: the lanes' bundles, and the rings.
const (
	maxLanes   = 64
	BundleSize = 256 << 10
	maxRings   = 7
	ringSize   = 16 << 20
)

// A Strategy is the set of paths that a device uses.
type Strategy uint32

// The strategies.
const (
	ByDevice Strategy = iota
	Sharing           // for a CPU, or a GPU that uses the host's memory
	Copying           // for Oclgrind, which then checks every access against the argument's true size
	Staging           // for a discrete GPU
)

var forced atomic.Uint32

// Force is the tests' way to give the devices that are opened from now on a strategy that is not their own.
func Force(s Strategy) (restore func()) {
	old := forced.Swap(uint32(s))
	return func() { forced.Store(old) }
}

func strategyFor(d *cl.Device) Strategy {
	switch s := Strategy(forced.Load()); {
	case s != ByDevice:
		return s
	case d.Platform.Simulated():
		return Copying
	case d.CPU || d.UnifiedMemory:
		return Sharing
	}
	return Staging
}

// A Device owns everything that a runtime holds in the driver.
type Device struct {
	Context  cl.Context
	Strategy Strategy
	Limit    int        // bytes that buffers may take
	Line     order.Line // orders the uses of Buffers

	guard     bool
	gate      gate.Gate
	executing atomic.Int32 // batches
	lost      atomic.Pointer[error]
	pool      *pool.Pool
	lanes     stock[*lane]
	rings     stock[*ring]
	service   cl.Queue     // for the pool, under its lock
	staging   atomic.Int64 // bytes of pinned memory in rings and bundles

	mu           sync.Mutex
	programs     map[*Program]struct{}
	storages     map[*allocation]weak.Pointer[storage]
	collectAbove int // bytes in use from which a new Buffer looks for dropped ones
	formats      map[imageUse][]cl.ImageFormat
}

// Open creates a context on device. A limit of 0 is the device's memory.
func Open(device *cl.Device, limit int, guard bool) (*Device, error) {
	context, err := cl.NewContext(device)
	if err != nil {
		return nil, err
	}
	d := &Device{
		Context: context, Strategy: strategyFor(device), guard: guard,
		programs: map[*Program]struct{}{}, storages: map[*allocation]weak.Pointer[storage]{},
		collectAbove: firstCollection, formats: map[imageUse][]cl.ImageFormat{},
	}
	if d.service, err = context.NewQueue(false); err != nil {
		context.Release()
		return nil, err
	}
	if limit == 0 || limit > device.GlobalMemory {
		limit = device.GlobalMemory
	}
	d.Limit = limit
	d.pool = pool.New(pool.Config{
		Limit: limit, MaxBlock: device.MaxAlloc, MaxIdle: max(device.GlobalMemory/8, 1<<30),
		Exact:    device.Platform.Simulated(),
		Allocate: d.allocate, Free: cl.Mem.Release, Collect: d.collect,
	})
	d.lanes.init(maxLanes, func() (*lane, error) { return newLane(d) })
	d.rings.init(maxRings, func() (*ring, error) { return newRing(d) })
	return d, nil
}

var oneByte = make([]byte, 1)

func (d *Device) allocate(size int) (cl.Mem, error) {
	mem, err := d.Context.NewBuffer(cl.ReadWrite, size)
	if err == nil && d.Context.Device.GPU {
		// NVIDIA allocates at first use. Using the buffer now makes it fail now, when the pool can still make room.
		if err = errors.Join(d.service.Write(mem, 0, oneByte, nil), d.service.Finish()); err != nil {
			mem.Release()
		}
	}
	return mem, asMemoryError(err)
}

// asMemoryError marks the driver's ways of saying that memory has run out.
func asMemoryError(err error) error {
	if (errors.Is(err, cl.MemObjectAllocationFailure) || errors.Is(err, cl.OutOfHostMemory)) && !errors.Is(err, pool.ErrOutOfMemory) {
		return fmt.Errorf("%w (%w)", pool.ErrOutOfMemory, err)
	}
	return err
}

var errDeviceClosed = fmt.Errorf("the runtime is %w", ErrClosed)

// Enter keeps the device open until Leave. It fails if the device is closed or lost.
func (d *Device) Enter() error {
	if !d.gate.Enter() {
		return errDeviceClosed
	}
	if lost := d.lost.Load(); lost != nil {
		d.gate.Leave()
		return *lost
	}
	return nil
}

// Leave ends an Enter.
func (d *Device) Leave() { d.gate.Leave() }

// Closed reports whether Close has been called.
func (d *Device) Closed() bool { return d.gate.Closed() }

// Close refuses new work, and releases everything once the work under way has ended. The channel is closed then.
func (d *Device) Close() <-chan struct{} { return d.gate.Close(d.release) }

func (d *Device) release() {
	d.mu.Lock()
	programs, allocations := slices.Collect(maps.Keys(d.programs)), slices.Collect(maps.Keys(d.storages))
	d.mu.Unlock()
	for _, p := range programs {
		<-p.Close()
	}
	d.pool.Close()
	for _, a := range allocations {
		d.free(a)
	}
	for _, l := range d.lanes.idle {
		l.release()
	}
	for _, r := range d.rings.idle {
		r.release()
	}
	d.lanes.idle, d.rings.idle = nil, nil
	d.staging.Store(0)
	d.service.Release()
	d.Context.Release()
}

// Stats returns the pool's figures, and the bytes of pinned memory that staging holds.
func (d *Device) Stats() (_ pool.Stats, staging int64) { return d.pool.Stats(), d.staging.Load() }
