package num

import (
	"context"
	_ "embed"
	"sync/atomic"

	"github.com/oclrun/oclrun"
	"github.com/oclrun/oclrun/internal/move"
	"github.com/oclrun/oclrun/ocl"
	"github.com/oclrun/oclrun/spec"
)

//go:embed groupscan.cl
var groupScanCL string

// A scheme says which kernels a device gets for running sums, sorts and histograms.
type scheme struct {
	tiled bool // work-groups share tiles in local memory; otherwise each work-item takes a long run alone
	ptx   bool // NVIDIA's warp instructions are there
	relay bool // a work-group may wait for one that has begun; on Apple's GPUs, for one, that can hang
	wide  bool // places take 64 bits however few the elements are
}

// forcedScheme is the tests' way to run any of the kernels on any device.
var forcedScheme atomic.Pointer[scheme]

func schemeOf(rt *oclrun.Runtime) scheme {
	if forced := forcedScheme.Load(); forced != nil {
		return *forced
	}
	device := hardware(rt)
	tiled := takesTiles(rt) && device.LocalMemory >= 32<<10
	nvidia := tiled && device.Platform.Name == "NVIDIA CUDA"
	return scheme{tiled: tiled, ptx: nvidia, relay: nvidia}
}

// tileBytes is the most that a tile holds. With the rest of a kernel's local memory, it must fit in NVIDIA's 48 KiB, or in
// the 32 KiB that any other device has.
func (s scheme) tileBytes() int {
	if s.ptx {
		return 32 << 10
	}
	return 16 << 10
}

// placeKind returns a type that holds any place among n elements, with room to spare for a tile's padding.
func (s scheme) placeKind(n int) spec.Kind {
	if s.wide || uint64(n) > 1<<31 {
		return spec.Uint64
	}
	return spec.Uint32
}

// groups returns the range for n tiles or runs.
func (s scheme) groups(n int) ocl.Range {
	if s.tiled {
		return ocl.Dim(n * largestGroup).Group(largestGroup)
	}
	return ocl.Dim(n).Group(1)
}

// A pipeline is an algorithm of several kernels, with its scratch memory. After the first failure, its methods do nothing.
type pipeline struct {
	scheme
	rt     *oclrun.Runtime
	memory scratch
	last   *oclrun.Job
	err    error
}

// newPipeline takes a checked runtime. The caller must finish the pipeline.
func newPipeline(rt *oclrun.Runtime) *pipeline { return &pipeline{rt: rt, scheme: schemeOf(rt)} }

// take returns scratch memory that lasts until finish.
func (p *pipeline) take(kind spec.Kind, n int) array {
	return p.takeLike(array{shape: shape{n: n}, kind: kind})
}

// takeLike is take for memory that deliver can copy to a.
func (p *pipeline) takeLike(a array) (like array) {
	if p.err == nil {
		like, p.err = p.memory.takeLike(p.rt, a)
	}
	return like
}

// reaches reports whether kernels can work on a where it is, with no copy for each launch.
func (p *pipeline) reaches(a array) bool {
	return a.onDevice() || a.flat.IsValid() && moverOf(p.rt).Strategy == move.Sharing
}

// resident returns a, or a copy on the device if the kernels cannot reach it.
func (p *pipeline) resident(a array) array {
	if p.reaches(a) {
		return a
	}
	c := p.takeLike(a)
	if p.err == nil {
		p.err = c.buffer.Initialize(a.view())
	}
	return c
}

// residentSource is resident for the arrays of a source.
func (p *pipeline) residentSource(s source) source {
	s, _ = s.mapArrays(s.shape, s.base, func(a array) (array, error) { return p.resident(a), nil })
	return s
}

// deliver copies src, which is dst itself or from takeLike, to dst.
func (p *pipeline) deliver(dst, src array) {
	switch {
	case p.wait() != nil || dst.same(src):
	case !dst.onDevice():
		p.err = src.buffer.Read(dst.view())
	default:
		p.err = dst.buffer.CopyFrom(src.buffer)
	}
}

// kernel is build, with what groupscan.cl needs to know.
func (p *pipeline) kernel(name string, macros defines, texts ...string) (k *oclrun.Kernel) {
	if p.err == nil {
		macros["PTX"] = p.ptx
		k, p.err = build(p.rt, name, unaligned(macros), texts...)
	}
	return k
}

// start does not wait. The kernel must share a Buffer with the one before, since nothing else orders them.
func (p *pipeline) start(k *oclrun.Kernel, size ocl.Range, args ...any) {
	if p.err != nil {
		return
	}
	job, err := oclrun.Start(k, size, args...)
	if p.err = err; err == nil {
		p.last = job
	}
}

// run waits for the kernels before it, and for its own.
func (p *pipeline) run(k *oclrun.Kernel, size ocl.Range, args ...any) {
	if p.wait() == nil {
		p.err = oclrun.Run(k, size, args...)
	}
}

// wait returns the pipeline's failure, once its kernels have ended.
func (p *pipeline) wait() error {
	if p.last != nil {
		if err := p.last.Wait(context.Background()); p.err == nil {
			p.err = err
		}
		p.last = nil
	}
	return p.err
}

// finish waits, frees the scratch memory, and returns the pipeline's failure.
func (p *pipeline) finish() error {
	err := p.wait()
	p.memory.free(&err)
	return err
}
