package oclrun

import (
	"cmp"
	"fmt"
	"log/slog"
	"os"
	"slices"
	"strconv"
	"sync"
	"sync/atomic"

	"github.com/oclrun/oclrun/internal/engine"
	"github.com/oclrun/oclrun/internal/pick"
	"github.com/oclrun/oclrun/ocl"
)

// Config describes a Runtime. The zero value works.
type Config struct {
	// Device is "gpu", "cpu", an ocl.Device's ID such as "1:0", or part of the name of a device, its vendor or its
	// platform. "" is $OCLRUN_DEVICE or, failing that, the best of all: a discrete GPU, then any GPU, then a CPU.
	Device string
	// Precision is what numeric means. Unset is $OCLRUN_PRECISION or, failing that, Best.
	Precision Precision
	// Guard makes a kernel's write outside an argument an *ArgError, and a read there a NaN, at the price of copying every
	// argument and running the kernel twice. $OCLRUN_GUARD=1 turns it on too.
	Guard bool
	// MemoryLimit is the most bytes that buffers may take, pooled ones included. 0 is the device's memory.
	MemoryLimit int64
	// MaxCalls is the most calls and jobs that are on the device at once. The rest wait in order, and are dropped if their
	// contexts end first. A function of package num counts as one call. 0 lets up to 64 calls, or chains of jobs, run at once.
	MaxCalls int
	// Logger, if not nil, gets a record at the level Debug for each build, each launch, and each product that num.BLAS
	// leaves to gonum. Its handler must not wait for the runtime.
	Logger *slog.Logger
}

// A Runtime is an open device with its built programs and its memory.
type Runtime engine.Runtime

func (rt *Runtime) inner() *engine.Runtime { return (*engine.Runtime)(rt) }

// Open opens a device. If there is none, or none fits config, the error is an ocl.ErrNoDevice.
func Open(config Config) (*Runtime, error) {
	rt, err := open(config)
	return (*Runtime)(rt), wrap("open", err)
}

// OpenAll opens each device that config.Device matches, for [Spread]. "" is $OCLRUN_DEVICE or, failing that, every GPU, or else
// the device that Open would choose. If one cannot be opened, none stays open.
func OpenAll(config Config) (all []*Runtime, err error) {
	devices, err := pick.All(config.Device)
	if err != nil {
		return nil, wrap("open", err)
	}
	for _, d := range devices {
		config.Device = d.ID
		rt, err := open(config)
		if err != nil {
			for _, opened := range all {
				opened.inner().Close()
			}
			return nil, wrap("open "+d.String(), err)
		}
		all = append(all, (*Runtime)(rt))
	}
	return all, nil
}

func open(config Config) (*engine.Runtime, error) {
	if config.MemoryLimit < 0 {
		return nil, fmt.Errorf("the MemoryLimit %d is negative; 0 is the device's memory", config.MemoryLimit)
	}
	if config.MaxCalls < 0 {
		return nil, fmt.Errorf("MaxCalls is %d; use 1 or more, or 0 for the default", config.MaxCalls)
	}
	guard, err := strconv.ParseBool(cmp.Or(os.Getenv("OCLRUN_GUARD"), "0"))
	if err != nil {
		return nil, fmt.Errorf("$OCLRUN_GUARD is %q; use 1 or 0", os.Getenv("OCLRUN_GUARD"))
	}
	precision, err := config.Precision.orEnvironment()
	if err != nil {
		return nil, err
	}
	checked := engine.Config{
		Guard: config.Guard || guard, MemoryLimit: int(config.MemoryLimit), MaxCalls: config.MaxCalls, Logger: config.Logger, Wrap: wrap,
	}
	if checked.Device, err = pick.Device(config.Device); err != nil {
		return nil, err
	}
	if checked.Double, err = precision.isDouble(&checked.Device); err != nil {
		return nil, err
	}
	return engine.Open(checked)
}

var (
	defaultMu      sync.Mutex
	defaultRuntime atomic.Pointer[Runtime]
)

// Default returns the runtime that Run uses for a source. Unless SetDefault has given one, it is opened with the zero
// Config at first need; so is a new one, if it has been closed.
func Default() (*Runtime, error) {
	if rt := defaultRuntime.Load(); rt.inner().IsOpen() {
		return rt, nil
	}
	defaultMu.Lock()
	defer defaultMu.Unlock()
	if rt := defaultRuntime.Load(); rt.inner().IsOpen() {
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

// Close waits for the calls and jobs under way, then frees the runtime's programs and Buffers. Whatever is asked of
// them afterwards fails with ErrClosed. Close may be repeated, or left to the collector.
func (rt *Runtime) Close() error {
	if rt.inner().Check() == nil {
		rt.inner().Close()
	}
	return nil
}

// Device describes the runtime's device.
func (rt *Runtime) Device() ocl.Device {
	if rt == nil {
		return ocl.Device{}
	}
	info := rt.inner().Config().Device
	info.Extensions = slices.Clone(info.Extensions)
	return info
}

// Precision returns Single or Double.
func (rt *Runtime) Precision() Precision {
	if rt.inner().Check() != nil {
		return 0
	}
	return precisionOf(rt.inner().Config().Double)
}

// Stats are a runtime's figures at one moment.
type Stats struct {
	LiveBytes   int64 // of device memory in Buffers and in calls under way
	PooledBytes int64 // of device memory kept for the next call
	PinnedBytes int64 // of host memory held for staging: 128 MiB at most
	Allocations int64 // how often the pool has had to ask the device for memory
	Builds      int64 // how often a source has been compiled

	// A call is one of Run or its like, a job, or one of a function of package num.
	Running  int64 // calls that are on the device
	Waiting  int64 // calls that wait for a Buffer, for memory, or because of MaxCalls; and new Buffers that wait for memory
	Calls    int64 // calls that have ended
	Failures int64 // those of them that have ended with an error: refused, dropped or failed

	// Memory that a device works on in place is not transferred.
	BytesSent     int64 // transferred to the device, by calls and by Buffers' methods
	BytesReceived int64 // transferred from it
}

// Stats returns the present figures.
func (rt *Runtime) Stats() Stats {
	if rt.inner().Check() != nil {
		return Stats{}
	}
	return Stats(rt.inner().Stats())
}
