package oclrun

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"runtime"
	"slices"
	"strconv"
	"sync"
	"sync/atomic"

	"github.com/oclrun/oclrun/internal/move"
	"github.com/oclrun/oclrun/internal/pick"
	"github.com/oclrun/oclrun/internal/sched"
	"github.com/oclrun/oclrun/ocl"
)

// Config describes a Runtime. The zero value works.
type Config struct {
	// Device is "gpu", "cpu", an ocl.Device's ID such as "1:0", or part of the name of a device, its vendor or its
	// platform. "" is $OCLRUN_DEVICE or, failing that, the best of all: a discrete GPU, then any GPU, then a CPU.
	Device string
	// Precision is what numeric means. Unset is $OCLRUN_PRECISION or, failing that, Best.
	Precision Precision
	// Guard makes a kernel's write outside an argument an *ArgError, at the price of copying every argument.
	// $OCLRUN_GUARD=1 turns it on too.
	Guard bool
	// MemoryLimit is the most bytes that buffers may take, pooled ones included. 0 is the device's memory.
	MemoryLimit int64
}

// A Runtime is an open device with its built programs and its memory.
type Runtime struct {
	info      ocl.Device
	precision Precision
	device    *move.Device
	scheduler *sched.Scheduler
	cache     *cache
	builds    atomic.Int64
}

// Open opens a device. If there is none, or none fits config, the error is an ocl.ErrNoDevice.
func Open(config Config) (*Runtime, error) {
	rt, err := open(config)
	return rt, wrap("open", err)
}

func open(config Config) (*Runtime, error) {
	if config.MemoryLimit < 0 {
		return nil, fmt.Errorf("the MemoryLimit %d is negative; 0 is the device's memory", config.MemoryLimit)
	}
	guard, err := strconv.ParseBool(cmp.Or(os.Getenv("OCLRUN_GUARD"), "0"))
	if err != nil {
		return nil, fmt.Errorf("$OCLRUN_GUARD is %q; use 1 or 0", os.Getenv("OCLRUN_GUARD"))
	}
	precision, err := config.Precision.orEnvironment()
	if err != nil {
		return nil, err
	}
	rt := &Runtime{cache: newCache()}
	if rt.info, err = pick.Device(config.Device); err != nil {
		return nil, err
	}
	if rt.precision, err = precision.on(&rt.info); err != nil {
		return nil, err
	}
	driver, err := pick.Driver(rt.info)
	if err != nil {
		return nil, err
	}
	if rt.device, err = move.Open(driver, int(config.MemoryLimit), config.Guard || guard); err != nil {
		return nil, err
	}
	rt.scheduler = sched.New(rt.device)
	runtime.AddCleanup(rt, func(d *move.Device) { d.Close() }, rt.device)
	return rt, nil
}

var (
	defaultMu      sync.Mutex
	defaultRuntime atomic.Pointer[Runtime]
)

// Default returns the runtime that Run uses for a source. Unless SetDefault has given one, it is opened with the zero
// Config at first need; so is a new one, if it has been closed.
func Default() (*Runtime, error) {
	if rt := defaultRuntime.Load(); rt.isOpen() {
		return rt, nil
	}
	defaultMu.Lock()
	defer defaultMu.Unlock()
	if rt := defaultRuntime.Load(); rt.isOpen() {
		return rt, nil
	}
	rt, err := Open(Config{})
	defaultRuntime.Store(rt)
	return rt, err
}

// SetDefault makes rt the default runtime; nil goes back to the zero Config. The old default stays open for those
// who still use it.
func SetDefault(rt *Runtime) {
	defaultMu.Lock()
	defer defaultMu.Unlock()
	defaultRuntime.Store(rt)
}

func (rt *Runtime) isOpen() bool { return rt.check() == nil && !rt.device.Closed() }

var errNoRuntime = errors.New("the Runtime is nil or the zero value; get one from Open or Default")

func (rt *Runtime) check() error {
	if rt == nil || rt.device == nil {
		return errNoRuntime
	}
	return nil
}

// Close waits for the calls and jobs under way, then frees the runtime's programs and Buffers. Whatever is asked of
// them afterwards fails with ErrClosed. Close may be repeated, or left to the collector.
func (rt *Runtime) Close() error {
	if rt.check() == nil {
		<-rt.device.Close()
	}
	return nil
}

// Device describes the runtime's device.
func (rt *Runtime) Device() ocl.Device {
	if rt == nil {
		return ocl.Device{}
	}
	info := rt.info
	info.Extensions = slices.Clone(info.Extensions)
	return info
}

// Precision returns Single or Double.
func (rt *Runtime) Precision() Precision {
	if rt == nil {
		return 0
	}
	return rt.precision
}

// Stats are a runtime's figures at one moment.
type Stats struct {
	LiveBytes   int64 // of device memory in Buffers and in calls under way
	PooledBytes int64 // of device memory kept for the next call
	PinnedBytes int64 // of host memory held for staging: 128 MiB at most
	Allocations int64 // how often the pool has had to ask the device for memory
	Builds      int64 // how often a source has been compiled
}

// Stats returns the present figures.
func (rt *Runtime) Stats() Stats {
	if rt.check() != nil {
		return Stats{}
	}
	pool, pinned := rt.device.Stats()
	return Stats{
		LiveBytes: int64(pool.Live), PooledBytes: int64(pool.Idle), PinnedBytes: pinned,
		Allocations: int64(pool.Allocations), Builds: rt.builds.Load(),
	}
}
