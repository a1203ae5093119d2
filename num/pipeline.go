package num

import (
	_ "embed"
	"slices"

	"github.com/oclrun/oclrun/internal/engine"
	"github.com/oclrun/oclrun/internal/trait"
	"github.com/oclrun/oclrun/ocl"
	"github.com/oclrun/oclrun/spec"
)

//go:embed groupscan.cl
var groupScanCL string

// A scheme says which kernels a device gets for running sums, sorts and histograms.
type scheme struct {
	tiled    bool // work-groups share tiles in local memory; otherwise each work-item takes a long run alone
	ptx      bool // NVIDIA's warp instructions are there
	lookback bool // a work-group may wait for one that has begun
	wide     bool // places take 64 bits however few the elements are
}

func (d device) scheme() scheme {
	tiled := d.takesTiles() && d.LocalMemory >= 32<<10
	lookback := tiled && d.Traits.Has(trait.ForwardProgress) && slices.Contains(d.Extensions, "cl_khr_int64_base_atomics")
	return scheme{tiled, tiled && d.Traits.Has(trait.PTX), lookback, d.Traits.Has(trait.WideIndices)}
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

// A pipeline is an admitted operation of several kernels. After the first failure, its methods do nothing.
type pipeline struct {
	scheme
	op  operation
	err error
}

// pipeline admits the operation, which works on n elements. It takes so many bytes of scratch memory, besides its tables
// and a copy of each operand.
func (op operation) pipeline(n, scratch int) *pipeline {
	const tableBytes = 2 // for each element; a sort's table is the largest
	return &pipeline{op.scheme(), op, op.admit(scratch + tableBytes*n)}
}

// scratch is operation.scratch.
func (p *pipeline) scratch(kind spec.Kind, n int) array {
	return p.scratchLike(array{shape: shape{n: n}, kind: kind})
}

// scratchLike returns scratch memory that deliver can copy to a.
func (p *pipeline) scratchLike(a array) (like array) {
	if p.err == nil {
		like, p.err = p.op.scratchLike(a)
	}
	return like
}

// reaches reports whether kernels can work on a where it is, with no copy for each launch.
func (d device) reaches(a array) bool {
	host, unit := a.data.Host, d.SharingUnit()
	return a.onDevice() || host.RowBytes() == 0 && d.Traits.Has(trait.SharedMemory) && host.Aligned(unit) && host.Size()%unit == 0
}

// resident returns a, or a copy on the device if the kernels cannot reach it.
func (p *pipeline) resident(a array) array {
	if p.op.reaches(a) {
		return a
	}
	c := p.scratchLike(a)
	if p.err == nil {
		p.err = p.op.Initialize(c.data, a.data.Host)
	}
	return c
}

// deliver copies src, which is dst itself or from scratchLike, to dst.
func (p *pipeline) deliver(dst, src array) {
	switch {
	case p.err != nil || dst.same(src):
	case dst.onDevice():
		p.err = p.op.Copy(dst.data, src.data)
	default:
		p.err = p.op.Read(dst.data.Host, src.data)
	}
}

// kernel is operation.build, with what groupscan.cl needs to know.
func (p *pipeline) kernel(name string, macros defines, texts ...string) (k *engine.Kernel) {
	if p.err == nil {
		macros["PTX"] = p.ptx
		k, p.err = p.op.build(name, unaligned(macros), texts...)
	}
	return k
}

// launch runs a kernel, to which args gives its arguments.
func (p *pipeline) launch(k *engine.Kernel, size ocl.Range, args func(call) call) {
	if p.err == nil {
		p.err = args(p.op.call(k)).Launch(size)
	}
}
