// Package transfer places a call's data where its kernel can reach it, and brings the results back. Each argument takes the
// cheapest of four paths, and all four give the same result:
//
//   - shared: a device that uses the host's memory works on the caller's own;
//   - bundled: small arguments travel together, in one transfer each way;
//   - staged: several goroutines copy, and convert, through pinned memory while the device transfers;
//   - copied: the driver transfers from and to ordinary memory.
package transfer

import (
	"errors"
	"math"
	"sync/atomic"

	"github.com/oclrun/oclrun/internal/cl"
	"github.com/oclrun/oclrun/internal/freelist"
	"github.com/oclrun/oclrun/internal/memory"
	"github.com/oclrun/oclrun/internal/team"
)

// ErrDeviceLost is oclrun.ErrDeviceLost.
var ErrDeviceLost = errors.New("the device has failed, usually because a kernel accessed memory out of bounds (guard mode " +
	"helps to find where); the runtime must be reopened, and on NVIDIA's driver in a new process")

// Pinned memory is 128 MiB at most: the workers' bundles, and the rings.
const (
	maxWorkers = 64
	bundleSize = 256 << 10
	maxRings   = 7
	ringSize   = 16 << 20
)

// A Mover moves data between the host and one device.
//
// Whoever needs several things takes them in this order, so that no two wait for each other: device memory, a worker, a ring.
type Mover struct {
	memory *memory.Allocator
	device *cl.Device
	guard  bool

	workers *freelist.List[*Worker]
	guests  *freelist.List[*Worker] // for callers' own code, which may wait for workers
	rings   *freelist.List[*ring]
	team    team.Team

	lost                   atomic.Pointer[error]
	pinned, sent, received atomic.Int64
}

// New returns a Mover. In guard mode, it puts each argument between two margins, and checks them.
func New(allocator *memory.Allocator, guard bool) *Mover {
	m := &Mover{memory: allocator, device: allocator.Context.Device, guard: guard}
	m.workers, m.guests = freelist.New(maxWorkers, m.newWorker), freelist.New(math.MaxInt, m.newWorker)
	m.rings = freelist.New(maxRings, m.newRing)
	return m
}

// Guards reports whether m is in guard mode.
func (m *Mover) Guards() bool { return m.guard }

// Lost returns an ErrDeviceLost if the device has failed.
func (m *Mover) Lost() error {
	if lost := m.lost.Load(); lost != nil {
		return *lost
	}
	return nil
}

// Stats returns the bytes of pinned memory that m holds, and those that it has sent and received.
func (m *Mover) Stats() (pinned, sent, received int64) {
	return m.pinned.Load(), m.sent.Load(), m.received.Load()
}

// Release frees the workers and rings, none of which may be in use.
func (m *Mover) Release() {
	m.workers.Release((*Worker).release)
	m.guests.Release((*Worker).release)
	m.rings.Release(func(r *ring) { r.Release() })
	m.pinned.Store(0)
}
