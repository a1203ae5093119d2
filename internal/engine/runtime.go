// Package engine runs kernels. It takes each call down through the layers in turn: match binds it, schedule admits it,
// transfer places its data, and launch enqueues it. The root package wraps the engine's types; num and bench convert
// them back, and call it directly.
package engine

import (
	"errors"
	"log/slog"
	"maps"
	"runtime"
	"slices"
	"sync"
	"sync/atomic"

	lru "github.com/hashicorp/golang-lru/v2"

	"github.com/oclrun/oclrun/internal/cl"
	"github.com/oclrun/oclrun/internal/gate"
	"github.com/oclrun/oclrun/internal/launch"
	"github.com/oclrun/oclrun/internal/memory"
	"github.com/oclrun/oclrun/internal/pick"
	"github.com/oclrun/oclrun/internal/schedule"
	"github.com/oclrun/oclrun/internal/trait"
	"github.com/oclrun/oclrun/internal/transfer"
	"github.com/oclrun/oclrun/ocl"
)

// Config is an oclrun.Config that has been checked.
type Config struct {
	Device      ocl.Device
	Double      bool // numeric is double
	Guard       bool
	MemoryLimit int
	MaxCalls    int
	Logger      *slog.Logger
	// Wrap gives the failure of a build or a call, which may be nil, the form that the root package exports.
	Wrap func(doing string, err error) error
}

// A Runtime is an open device with its built programs and its memory. Its fields, and those of the other types that the root
// wraps, must stay unexported.
type Runtime struct {
	config    Config
	device    *device
	scheduler *schedule.Scheduler

	sources, builtins *cache // the caller's programs, and the project's own
	memos             *lru.Cache[any, any]

	builds, calls, failures atomic.Int64
	executing               atomic.Int32 // batches
}

// A device is all that a runtime holds in the driver. It is apart so that the collector can close it when the runtime is dropped.
type device struct {
	context cl.Context
	gate    gate.Gate
	memory  *memory.Allocator
	mover   *transfer.Mover

	mu       sync.Mutex
	programs map[*launch.Program]struct{}
	formats  map[imageUse][]cl.ImageFormat
}

type imageUse struct {
	flags cl.MemFlags
	kind  cl.ImageType
}

// Open opens a device.
func Open(config Config) (*Runtime, error) {
	hardware, err := pick.Driver(config.Device)
	if err != nil {
		return nil, err
	}
	d := &device{programs: map[*launch.Program]struct{}{}, formats: map[imageUse][]cl.ImageFormat{}}
	if d.context, err = cl.NewContext(hardware); err != nil {
		return nil, err
	}
	if d.memory, err = memory.New(d.context, config.MemoryLimit, &d.gate); err != nil {
		d.context.Release()
		return nil, err
	}
	d.mover = transfer.New(d.memory, config.Guard)
	rt := &Runtime{config: config, device: d, sources: newCache(), builtins: newCache()}
	rt.memos, _ = lru.New[any, any](maxMemos) // it fails only for a size below 1
	rt.scheduler = schedule.New(schedule.Config{
		MaxCalls: config.MaxCalls, Combine: hardware.Traits.Has(trait.OneThreadAtATime), Execute: rt.execute,
	})
	runtime.AddCleanup(rt, func(d *device) { d.close() }, d)
	return rt, nil
}

// Check returns an error if rt is nil or the zero value. The methods that return errors check for themselves.
func (rt *Runtime) Check() error {
	if rt == nil || rt.device == nil {
		return errors.New("the Runtime is nil or the zero value; get one from Open or Default")
	}
	return nil
}

// IsOpen reports whether rt has been opened and not closed.
func (rt *Runtime) IsOpen() bool { return rt != nil && rt.device != nil && !rt.device.gate.Closed() }

// Config returns what rt was opened with. Callers must not change it.
func (rt *Runtime) Config() *Config { return &rt.config }

// Hardware describes the device. Callers must not change the result.
func (rt *Runtime) Hardware() *cl.Device { return rt.device.context.Device }

// enter keeps the runtime open until leave. It fails if the runtime is closed or its device lost.
func (rt *Runtime) enter() error {
	if err := rt.Check(); err != nil {
		return err
	}
	if !rt.device.gate.Enter() {
		return memory.ErrRuntimeClosed
	}
	err := rt.device.mover.Lost()
	if err != nil {
		rt.leave()
	}
	return err
}

func (rt *Runtime) leave() { rt.device.gate.Leave() }

// Close refuses new work, and releases everything once the work under way has ended.
func (rt *Runtime) Close() { <-rt.device.close() }

func (d *device) close() <-chan struct{} {
	return d.gate.Close(func() {
		d.mu.Lock()
		programs := slices.Collect(maps.Keys(d.programs))
		d.mu.Unlock()
		for _, p := range programs {
			<-p.Close()
		}
		d.mover.Release()
		d.memory.Release()
		d.context.Release()
	})
}

// imageFormats asks the driver once for each use. The caller has entered the runtime.
func (d *device) imageFormats(flags cl.MemFlags, kind cl.ImageType) (_ []cl.ImageFormat, err error) {
	d.mu.Lock()
	defer d.mu.Unlock()
	use := imageUse{flags, kind}
	if len(d.formats[use]) == 0 {
		d.formats[use], err = d.context.ImageFormats(flags, kind)
	}
	return d.formats[use], err
}

// Stats converts to oclrun.Stats.
type Stats struct {
	LiveBytes, PooledBytes, PinnedBytes, Allocations, Builds    int64
	Running, Waiting, Calls, Failures, BytesSent, BytesReceived int64
}

// Stats returns the present figures.
func (rt *Runtime) Stats() Stats {
	pool := rt.device.memory.Pool.Stats()
	running, waiting := rt.scheduler.Load()
	// A call that waits for memory has been admitted, and has not reached the device.
	running -= min(max(pool.Waiting-int(rt.device.memory.Making.Load()), 0), running)
	s := Stats{
		LiveBytes: int64(pool.Live) + rt.device.memory.Images.Load(), PooledBytes: int64(pool.Idle), Allocations: int64(pool.Allocations),
		Running: int64(running), Waiting: int64(waiting + pool.Waiting),
		Builds: rt.builds.Load(), Failures: rt.failures.Load(), Calls: rt.calls.Load(),
	}
	s.PinnedBytes, s.BytesSent, s.BytesReceived = rt.device.mover.Stats()
	return s
}

// count notes that a call, a job or an operation has ended.
func (rt *Runtime) count(failure error) {
	if rt.calls.Add(1); failure != nil {
		rt.failures.Add(1)
	}
}
